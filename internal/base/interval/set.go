package interval

import "github.com/nsysq/nsysq/internal/base/order"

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
	set := Set(spans[:0]) // it grows no faster than spans is read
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
		return hint // as it mostly is in a sweep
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
//
//	set    [0            10)
//	other     [2  4)   [8     12)
//	rest   [0 2)  [4   8)          removed: 2 + 2
func (set Set) Subtract(other Set, cursor *int, rest Set) (_ Set, removed int64) {
	for _, s := range set {
		*cursor = other.Seek(*cursor, s.Start)
		for i := *cursor; i < len(other) && other[i].Start < s.End; i++ {
			cut := s.Clip(other[i])
			if cut.Start > s.Start {
				rest = append(rest, Span{s.Start, cut.Start})
			}
			removed += cut.End - cut.Start
			s.Start = cut.End // what is left of s
		}
		if !s.Empty() {
			rest = append(rest, s)
		}
	}
	return rest, removed
}

// Minus is the time of the set that is not in other.
func (set Set) Minus(other Set) Set {
	rest, _ := set.Subtract(other, new(int), nil)
	return rest
}
