package interval

// Stream forms the union of spans that arrive roughly in order, holding only the recent ones.
//
//	Add [0, 4) [10, 12) [3, 6)   holds all three, since Add joins a span only to the last
//	Drain at 8                   hands over [0, 6), and keeps [10, 12), which may still grow
type Stream struct {
	spans []Span
	kept  int // how many the last Drain could not hand over
	// shuffled is set if the spans are no Set as they stand. Mostly they are one, and need no sort.
	shuffled bool
}

// leastBatch is the fewest new spans that are worth a sort.
const leastBatch = 32

// Add takes a non-empty span.
func (u *Stream) Add(s Span) {
	last := len(u.spans) - 1
	if last < 0 || s.Start > u.spans[last].End {
		u.spans = append(u.spans, s)
		return
	}
	u.shuffled = u.shuffled || s.Start < u.spans[last].Start
	if s.End < u.spans[last].Start {
		u.spans = append(u.spans, s)
		return
	}
	u.spans[last] = u.spans[last].Hull(s)
}

// Full reports whether enough has arrived for Drain to be worth its cost. Waiting for the spans to double
// keeps those that stay from being sorted again and again.
func (u *Stream) Full() bool { return len(u.spans) >= 2*u.kept+leastBatch }

// Drain hands over and forgets each part of the union that ends by horizon.
// No span added later may start before horizon.
func (u *Stream) Drain(horizon int64, take func(Span)) {
	set := Set(u.spans)
	if u.shuffled {
		set = Union(set)
		u.shuffled = false
	}
	done := 0
	for done < len(set) && set[done].End <= horizon {
		take(set[done])
		done++
	}
	u.spans = append(u.spans[:0], set[done:]...)
	u.kept = len(u.spans)
}
