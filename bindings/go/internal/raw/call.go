//go:build linux && cgo && !notruegreen

package raw

// #cgo pkg-config: truegreen
// #include <stdlib.h>
// #include <truegreen/core.h>
import "C"

import (
	"runtime"
	"slices"
	"sync"
	"unsafe"
)

// A call holds the locks and the C memory of one call into the library.
type call struct {
	handles []*handle
	locks   []sync.Locker
	blocks  []unsafe.Pointer
	spare   []byte // the rest of the last block of text
	err     error
}

func (c *call) end() {
	for _, lock := range c.locks {
		lock.Unlock()
	}
	for _, block := range c.blocks {
		C.free(block)
	}
}

func shared(h *handle) sync.Locker    { return h.lock.RLocker() }
func exclusive(h *handle) sync.Locker { return &h.lock }

func (c *call) hold(h *handle, access func(*handle) sync.Locker) unsafe.Pointer {
	if h == nil {
		return nil
	}
	if !slices.Contains(c.handles, h) {
		lock := access(h)
		lock.Lock()
		c.handles, c.locks = append(c.handles, h), append(c.locks, lock)
	}
	c.hold(h.lender, shared)
	if h.pointer == nil {
		c.err = ErrClosed
	}
	return h.pointer
}

// adopt wraps an object that the call gave. With no free, it is borrowed from the call's first handle.
func (c *call) adopt(pointer unsafe.Pointer, free func(unsafe.Pointer)) *handle {
	if pointer == nil {
		return nil
	}
	if free == nil {
		return &handle{pointer: pointer, lender: c.handles[0]}
	}
	h := &handle{pointer: pointer, free: free, sources: c.handles}
	runtime.SetFinalizer(h, (*handle).close)
	return h
}

// allocate gives C memory. Pinning each string of a batch in Go's memory would cost more than copying it.
func allocate[T any](c *call, count int) []T {
	if count == 0 {
		return nil
	}
	block := C.calloc(C.size_t(count), C.size_t(unsafe.Sizeof(*new(T))))
	if block == nil {
		panic("truegreen: out of memory")
	}
	c.blocks = append(c.blocks, block)
	return unsafe.Slice((*T)(block), count)
}

// borrow is for text that is an argument by itself, which cgo pins.
func borrow(text string) C.tg_str {
	return C.tg_str{data: (*C.char)(unsafe.Pointer(unsafe.StringData(text))), size: C.size_t(len(text))}
}

func encodeStr(c *call, text string) C.tg_str {
	if text == "" {
		return C.tg_str{}
	}
	if len(text) > len(c.spare) {
		c.spare = allocate[byte](c, max(len(text), 512<<min(len(c.blocks), 7)))
	}
	copied := C.tg_str{data: (*C.char)(unsafe.Pointer(&c.spare[0])), size: C.size_t(len(text))}
	c.spare = c.spare[copy(c.spare, text):]
	return copied
}

func decodeStr(text *C.tg_str) string {
	return string(unsafe.Slice((*byte)(unsafe.Pointer(text.data)), text.size))
}

func encodeAll[Ours, Theirs any](c *call, items []Ours, encode func(*call, Ours) Theirs) *Theirs {
	encoded := allocate[Theirs](c, len(items))
	for i := range items {
		encoded[i] = encode(c, items[i])
	}
	return unsafe.SliceData(encoded)
}

func decodeAll[Ours, Theirs any](first *Theirs, count, stride C.size_t, decode func(*Theirs) Ours) []Ours {
	var items []Ours
	for i := range count {
		items = append(items, decode((*Theirs)(unsafe.Add(unsafe.Pointer(first), i*stride))))
	}
	return items
}

func takeError(status C.tg_status, failure *C.tg_error) error {
	if failure == nil {
		return Status(status)
	}
	defer C.tg_error_free(failure)
	return &Error{Status(status), C.GoString(C.tg_error_message(failure))}
}

func takeText(text *C.tg_text) string {
	defer C.tg_text_free(text)
	view := C.tg_text_view(text)
	return decodeStr(&view)
}
