package memory

import (
	"sort"

	"github.com/nsysq/nsysq/internal/base/interval"
)

// levels is the bytes in use over time. Every range and call asks for its peak, so that must not take a pass over
// the changes: they are the leaves of a segment tree, in which node i is the larger of nodes 2i and 2i+1.
//
//	node 1                  70
//	nodes 2, 3        70          50
//	nodes 4 to 7   30    70    40    50      the bytes in use after each change
//	times          10    20    30    40
//
// The changes from 20 on are nodes 5, 6 and 7. Node 3 stands for the last two, so their peak is max(70, 50).
type levels struct {
	times []int64
	// after is the bytes in use after each time. Once sealed, it is the second half of tree.
	after []int64
	tree  []int64
	// cursor is the position in times of the last look-up.
	cursor int
}

// change takes times in order, and bytes that are negative for a free.
func (l *levels) change(time, bytes int64) {
	level := l.before(len(l.times)) + bytes
	l.times = append(l.times, time)
	l.after = append(l.after, level)
}

// seal builds the tree. It comes after the last change, and before the first look-up.
func (l *levels) seal() {
	n := len(l.times)
	l.tree = make([]int64, 2*n)
	copy(l.tree[n:], l.after)
	l.after = l.tree[n:]
	for node := n - 1; node > 0; node-- {
		l.tree[node] = max(l.tree[2*node], l.tree[2*node+1])
	}
}

// before is the bytes in use until the change at that position.
func (l *levels) before(position int) int64 {
	if position == 0 {
		return 0
	}
	return l.after[position-1]
}

// in gives the bytes in use as a span begins, and the most at any time in it.
func (l *levels) in(s interval.Span) (initial, peak int64) {
	first := interval.Seek(l.times, l.cursor, s.Start)
	end := interval.Seek(l.times, first, s.End)
	l.cursor = first
	initial = l.before(first)
	peak = l.highest(first, end)
	// A change at the span's very start ends the initial level before it counts.
	changesAtStart := first < end && l.times[first] == s.Start
	if !changesAtStart {
		peak = max(peak, initial)
	}
	return initial, peak
}

// highest is the most bytes after any of the changes from first up to end, or 0 if there are none.
func (l *levels) highest(first, end int) int64 {
	var most int64
	low := len(l.times) + first
	high := len(l.times) + end
	for low < high {
		// A node at an edge counts now if its parent reaches outside.
		if low%2 == 1 {
			most = max(most, l.tree[low])
			low++
		}
		if high%2 == 1 {
			high--
			most = max(most, l.tree[high])
		}
		low /= 2
		high /= 2
	}
	return most
}

// reached is the time of the first change to a level, starting with the change that is in force at from.
// If there is none, it is from.
func (l *levels) reached(bytes, from int64) int64 {
	later := sort.Search(len(l.times), func(i int) bool { return l.times[i] > from })
	for i := max(later-1, 0); i < len(l.times); i++ {
		if l.after[i] == bytes {
			return l.times[i]
		}
	}
	return from
}
