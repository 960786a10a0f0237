// Package order sorts events. They arrive almost in order, where the standard stable sort is
// many times slower than a merge sort that leaves alone what is already in place.
package order

import (
	"sort"

	"github.com/nsysq/nsysq/internal/huge"
	"github.com/nsysq/nsysq/internal/parallel"
)

const (
	insertionLimit = 24
	parallelLimit  = 1 << 18
)

// Stable sorts items by less and keeps the order of equal ones.
func Stable[T any](items []T, less func(a, b *T) bool) {
	var spare []T
	mergeSort(items, less, &spare)
}

func mergeSort[T any](items []T, less func(a, b *T) bool, spare *[]T) {
	if len(items) <= insertionLimit {
		for i := 1; i < len(items); i++ {
			for j := i; j > 0 && less(&items[j], &items[j-1]); j-- {
				items[j], items[j-1] = items[j-1], items[j]
			}
		}
		return
	}
	mid := len(items) / 2
	if len(items) > parallelLimit {
		var left parallel.Group
		left.Go(func() { Stable(items[:mid], less) })
		mergeSort(items[mid:], less, spare)
		left.Wait()
	} else {
		mergeSort(items[:mid], less, spare)
		mergeSort(items[mid:], less, spare)
	}
	merge(items, mid, less, spare)
}

// Merge joins the sorted runs items[:mid] and items[mid:].
func Merge[T any](items []T, mid int, less func(a, b *T) bool) {
	var spare []T
	merge(items, mid, less, &spare)
}

func merge[T any](items []T, mid int, less func(a, b *T) bool, spare *[]T) {
	if mid == 0 || mid == len(items) || !less(&items[mid], &items[mid-1]) {
		return
	}
	first := sort.Search(mid, func(i int) bool { return less(&items[mid], &items[i]) })
	moved := sort.Search(len(items)-mid, func(i int) bool { return !less(&items[mid+i], &items[mid-1]) })
	if cap(*spare) < moved {
		*spare = huge.Make[T](0, moved+moved/8)
	}
	right := append((*spare)[:0], items[mid:mid+moved]...)
	left, out := mid-1, mid+moved-1
	for r := moved - 1; r >= 0; out-- {
		if left >= first && less(&right[r], &items[left]) {
			items[out] = items[left]
			left--
		} else {
			items[out] = right[r]
			r--
		}
	}
}

// ByKey is Stable for large items, each of which it moves only once.
func ByKey[T, K any](items []T, key func(*T) K, less func(a, b *K) bool) {
	type place struct {
		key  K
		from int
	}
	places := make([]place, len(items))
	for i := range places {
		places[i] = place{key(&items[i]), i}
	}
	Stable(places, func(a, b *place) bool { return less(&a.key, &b.key) })
	for start := range places {
		first, at := items[start], start
		for places[at].from != start {
			from := places[at].from
			items[at], places[at].from, at = items[from], at, from
		}
		items[at], places[at].from = first, at
	}
}
