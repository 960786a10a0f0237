// Package interval is the arithmetic of half-open time intervals that every analysis rests on.
package interval

import (
	"math"

	"github.com/nsysq/nsysq/internal/base/order"
)

// Span is the interval [Start, End) in nanoseconds.
type Span struct{ Start, End int64 }

// Always contains every time that an event can have.
var Always = Span{math.MinInt64, math.MaxInt64}

// Nothing is the identity of Hull.
var Nothing = Span{math.MaxInt64, math.MinInt64}

// Empty reports whether s holds no nanosecond.
func (s Span) Empty() bool { return s.End <= s.Start }

// Len is the number of nanoseconds in s.
func (s Span) Len() int64 {
	if s.Empty() {
		return 0
	}
	return s.End - s.Start
}

// Clip is the part of s inside o, which may be empty.
func (s Span) Clip(o Span) Span { return Span{max(s.Start, o.Start), min(s.End, o.End)} }

// Hull is the smallest span around s and o.
func (s Span) Hull(o Span) Span { return Span{min(s.Start, o.Start), max(s.End, o.End)} }

// Set is a list of non-empty spans in order, none touching another.
type Set []Span

// Add extends the set by a span that starts no earlier than any added before.
func (set Set) Add(s Span) Set {
	if s.Empty() {
		return set
	}
	if last := len(set) - 1; last >= 0 && s.Start <= set[last].End {
		set[last].End = max(set[last].End, s.End)
		return set
	}
	return append(set, s)
}

// Union makes a set of spans in any order, reusing their memory.
func Union(spans []Span) Set {
	order.Stable(spans, func(a, b *Span) bool { return a.Start < b.Start })
	set := Set(spans[:0])
	for _, s := range spans {
		set = set.Add(s)
	}
	return set
}

// Merge is the union of sets, which it leaves as they are.
func Merge(sets ...Set) Set {
	var all []Span
	for _, set := range sets {
		all = append(all, set...)
	}
	return Union(all)
}

// Len is the number of nanoseconds in the set.
func (set Set) Len() (total int64) {
	for _, s := range set {
		total += s.End - s.Start
	}
	return total
}

// Seek returns the index of the first span that ends after t. It is quick when hint is near.
func (set Set) Seek(hint int, t int64) int {
	hint = min(hint, len(set))
	if (hint == len(set) || set[hint].End > t) && (hint == 0 || set[hint-1].End <= t) {
		return hint
	}
	return Gallop(len(set), hint, func(i int) bool { return set[i].End > t })
}

// Contains reports whether t lies in the set.
func (set Set) Contains(t int64) bool {
	i := set.Seek(0, t)
	return i < len(set) && set[i].Start <= t
}

// Intersect is the time in both sets.
func (set Set) Intersect(other Set) Set {
	var both Set
	at := 0
	for _, s := range set {
		at = other.Seek(at, s.Start)
		for i := at; i < len(other) && other[i].Start < s.End; i++ {
			both = append(both, s.Clip(other[i]))
		}
	}
	return both
}

// Subtract appends to rest the time of the set that is not in other, and returns how much was in it.
// The cursor carries a position in other from one call to the next.
func (set Set) Subtract(other Set, cursor *int, rest Set) (_ Set, removed int64) {
	for _, s := range set {
		*cursor = other.Seek(*cursor, s.Start)
		for i := *cursor; i < len(other) && other[i].Start < s.End; i++ {
			cut := s.Clip(other[i])
			if cut.Start > s.Start {
				rest = append(rest, Span{s.Start, cut.Start})
			}
			removed += cut.End - cut.Start
			s.Start = cut.End
		}
		if !s.Empty() {
			rest = append(rest, s)
		}
	}
	return rest, removed
}

// Seek returns the index of the first of the sorted times that is at least t. It is quick when hint is near.
func Seek(times []int64, hint int, t int64) int {
	if hint > 0 && times[hint-1] >= t {
		return Gallop(len(times), hint, func(i int) bool { return times[i] >= t })
	}
	for near := min(hint+6, len(times)); hint < near; hint++ {
		if times[hint] >= t {
			return hint
		}
	}
	return Gallop(len(times), hint, func(i int) bool { return times[i] >= t })
}

// Gallop finds the first index in [0, n] where reached holds, in steps that double from hint.
func Gallop(n, hint int, reached func(int) bool) int {
	low, high := hint, hint
	for step := 1; low > 0 && reached(low-1); step *= 2 {
		low, high = max(low-step, 0), low-1
	}
	for step := 1; high < n && !reached(high); step *= 2 {
		low, high = high+1, min(high+step, n)
	}
	for low < high {
		if mid := int(uint(low+high) >> 1); reached(mid) {
			high = mid
		} else {
			low = mid + 1
		}
	}
	return low
}
