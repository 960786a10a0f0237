// Package huge makes the large slices of events. On small pages, the faults of first touching them
// are a fifth of a whole run.
package huge

import "unsafe"

// Make is make for a slice that will be filled.
func Make[T any](length, capacity int) []T {
	items := make([]T, length, capacity)
	if size := capacity * int(unsafe.Sizeof(*new(T))); size >= 4<<20 {
		advise(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), size))
	}
	return items
}
