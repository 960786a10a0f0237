// Package order sorts events. They arrive almost in order, where the standard stable sort is
// many times slower than a merge sort that leaves alone what is already in place.
package order

import (
	"sort"

	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/parallel"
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
		from int32
	}
	places := make([]place, len(items))
	for i := range places {
		places[i] = place{key(&items[i]), int32(i)}
	}
	Stable(places, func(a, b *place) bool { return less(&a.key, &b.key) })
	from := make([]int32, len(items))
	for i := range from {
		from[i] = places[i].from
	}
	Permute(items, from)
}

// Permute moves items[from[i]] to position i, for every i, without a second copy of the items.
//
// It follows each cycle of the permutation. With from = [2 0 1] and items a b c, it holds a aside, moves c to 0
// and b to 2, and puts a at 1: c a b. A position that is done has its entry of from complemented, until the end.
func Permute[T any](items []T, from []int32) {
	for start := range int32(len(from)) {
		if from[start] < 0 {
			continue
		}
		held := items[start]
		at := start
		for from[at] != start {
			next := from[at]
			items[at] = items[next]
			from[at] = ^next
			at = next
		}
		items[at] = held
		from[at] = ^start
	}
	for i := range from {
		from[i] = ^from[i]
	}
}
