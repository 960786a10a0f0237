// Package order sorts events. They arrive almost in order, where the standard stable sort is
// many times slower than a merge sort that leaves alone what is already in place.
package order

import (
	"sort"

	"github.com/nsysq/nsysq/internal/base/parallel"
)

const (
	// insertionLimit is the most items that are sorted without merging.
	insertionLimit = 24
	// parallelLimit is the most items that one goroutine sorts alone.
	parallelLimit = 1 << 18
)

// Stable sorts items by less and keeps the order of equal ones.
func Stable[T any](items []T, less func(a, b *T) bool) {
	var spare []T
	if len(items) <= parallelLimit { // asking for the number of cores takes a lock
		mergeSort(items, less, &spare)
		return
	}
	sortAmong(parallel.Workers(), items, less, &spare)
}

// sortAmong shares a sort among some goroutines. More than the cores would only need more spare buffers.
func sortAmong[T any](workers int, items []T, less func(a, b *T) bool, spare *[]T) {
	if workers == 1 || len(items) <= parallelLimit {
		mergeSort(items, less, spare)
		return
	}
	helpers := workers / 2
	mid := len(items) / workers * helpers
	var left parallel.Group
	left.Go(func() { sortAmong(helpers, items[:mid], less, new([]T)) })
	sortAmong(workers-helpers, items[mid:], less, spare)
	left.Wait()
	merge(items, mid, less, spare)
}

// mergeSort keeps in spare the one buffer that all merges of a goroutine share.
func mergeSort[T any](items []T, less func(a, b *T) bool, spare *[]T) {
	if len(items) <= insertionLimit {
		insertionSort(items, less)
		return
	}
	mid := len(items) / 2
	mergeSort(items[:mid], less, spare)
	mergeSort(items[mid:], less, spare)
	merge(items, mid, less, spare)
}

func insertionSort[T any](items []T, less func(a, b *T) bool) {
	for i := 1; i < len(items); i++ {
		for j := i; j > 0 && less(&items[j], &items[j-1]); j-- {
			items[j], items[j-1] = items[j-1], items[j]
		}
	}
}

// Merge joins the sorted runs items[:mid] and items[mid:].
func Merge[T any](items []T, mid int, less func(a, b *T) bool) {
	var spare []T
	merge(items, mid, less, &spare)
}

// merge touches only the stretch in which the two runs overlap, which for events is short:
//
//	1 2 5 7 | 3 6 8 9
//	    ^first  ^the last that moves
//
// 1 2 and 8 9 are in place. 3 6 are set aside, and the four places from first are filled from the back, each with
// the larger of what is left of 5 7 and 3 6. At a tie the right run's item goes behind, which keeps the sort stable.
func merge[T any](items []T, mid int, less func(a, b *T) bool, spare *[]T) {
	if mid == 0 || mid == len(items) || !less(&items[mid], &items[mid-1]) {
		return
	}
	first := sort.Search(mid, func(i int) bool { return less(&items[mid], &items[i]) })
	moved := sort.Search(len(items)-mid, func(i int) bool { return !less(&items[mid+i], &items[mid-1]) })
	if cap(*spare) < moved {
		*spare = make([]T, 0, max(moved, 2*cap(*spare)))
	}
	aside := append((*spare)[:0], items[mid:mid+moved]...)
	left := mid - 1
	right := moved - 1
	for out := mid + moved - 1; right >= 0; out-- {
		if left >= first && less(&aside[right], &items[left]) {
			items[out] = items[left]
			left--
		} else {
			items[out] = aside[right]
			right--
		}
	}
}
