package truegreen

import (
	"math"
	"time"
)

// Seq reads records from the library as they are needed. An error ends it. From Go 1.23:
//
//	for test, err := range report.Tests() {
type Seq[T any] func(yield func(T, error) bool)

// Collect reads all of the records.
func (seq Seq[T]) Collect() (all []T, err error) {
	seq(func(item T, failure error) bool {
		if err = failure; err == nil {
			all = append(all, item)
		}
		return true
	})
	return all, err
}

// batches makes a Seq of one of the library's getters. Most lists are short, so the batches start small.
func batches[Raw, T any](get func(first int, out []Raw) (int, error), convert func(int, *Raw) T) Seq[T] {
	return func(yield func(T, error) bool) {
		batch := make([]Raw, 2)
		for first := 0; ; {
			count, err := get(first, batch)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for i := range count {
				if !yield(convert(first+i, &batch[i]), nil) {
					return
				}
			}
			if count < len(batch) {
				return
			}
			first += count
			if len(batch) < 512 {
				batch = make([]Raw, 4*len(batch))
			}
		}
	}
}

// records is batches for a getter that takes only a handle.
func records[Handle, Raw, T any](handle Handle, get func(Handle, int, []Raw) (int, error),
	convert func(int, *Raw) T) Seq[T] {
	return batches(func(first int, out []Raw) (int, error) { return get(handle, first, out) }, convert)
}

func fromSeconds(seconds float64) time.Duration {
	return time.Duration(math.Round(seconds * float64(time.Second)))
}

// The library's zero is no time, as Go's is.
func fromUnix(seconds int64) time.Time {
	if seconds == 0 {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
}

func toUnix(moment time.Time) int64 {
	if moment.IsZero() {
		return 0
	}
	return moment.Unix()
}
