// Package huge makes the large slices of events. On small pages, the faults of first touching them
// are a fifth of a whole run.
package huge

import "unsafe"

// leastBytes is two huge pages, so that at least one lies wholly inside the slice.
const leastBytes = 4 << 20

// Make is make for a slice that will be filled. It is for the largest ones. A virtual machine that gives free memory
// back to its host gives huge pages first, so for slices of some ten megabytes they can be the slower choice.
//
// On such a machine, a benchmark that repeats a command favours small pages even for the largest slices. But Linux
// keeps only for some seconds the small pages that the last run freed, and after a pause most of their lead is gone.
func Make[T any](length, capacity int) []T {
	items := make([]T, length, capacity)
	size := capacity * int(unsafe.Sizeof(*new(T)))
	if size >= leastBytes {
		advise(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), size))
	}
	return items
}
