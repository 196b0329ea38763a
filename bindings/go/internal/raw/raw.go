// Package raw is the C API in plain Go types. bindings/generate/go.py writes most of it, and says how each
// C signature maps to Go. Nothing that it returns points into the library's memory, except handles.
package raw

import (
	"errors"
	"io/fs"
	"runtime"
	"strconv"
	"sync"
	"unsafe"
)

var (
	ErrClosed      = errors.New("truegreen: used after Close")
	ErrUnavailable = errors.New("truegreen: the library is not in this build, which needs Linux and cgo")
)

// Names gives the word for each value of an enum.
type Names map[int]string

func (names Names) Of(value int) string {
	if name, known := names[value]; known {
		return name
	}
	return strconv.Itoa(value)
}

// Status is the kind of a failure.
type Status int

func (status Status) Error() string { return "truegreen: " + StatusNames.Of(int(status)) }

// Error is a failed call.
type Error struct {
	Status  Status
	Message string
}

func (e *Error) Error() string { return "truegreen: " + e.Message }

func (e *Error) Is(target error) bool {
	return target == e.Status ||
		target == fs.ErrNotExist && e.Status == TG_ERROR_NOT_FOUND ||
		target == errors.ErrUnsupported && e.Status == TG_ERROR_UNSUPPORTED
}

// A handle owns an object of the library's. Its lock makes it safe in any goroutine, also against close.
type handle struct {
	lock    sync.RWMutex
	pointer unsafe.Pointer // nil once closed
	free    func(unsafe.Pointer)
	lender  *handle   // of a borrowed object, which has no free
	sources []*handle // what it was made from and may still use, so that they are collected after it
}

func (h *handle) close() {
	if h == nil {
		return
	}
	h.lock.Lock()
	defer h.lock.Unlock()
	if h.pointer != nil && h.free != nil {
		h.free(h.pointer)
	}
	h.pointer, h.sources = nil, nil
	runtime.SetFinalizer(h, nil)
}
