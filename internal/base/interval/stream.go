package interval

// Stream forms the union of spans that arrive roughly in order, holding only the recent ones.
type Stream struct {
	spans []Span
	kept  int
}

// Add takes a non-empty span.
func (u *Stream) Add(s Span) {
	if last := len(u.spans) - 1; last >= 0 && s.Start <= u.spans[last].End && s.End >= u.spans[last].Start {
		u.spans[last] = u.spans[last].Hull(s)
		return
	}
	u.spans = append(u.spans, s)
}

// Full reports whether enough has arrived for Drain to be worth its cost.
func (u *Stream) Full() bool { return len(u.spans) >= 2*u.kept+32 }

// Drain hands over and forgets each part of the union that ends by horizon.
// No span added later may start before horizon.
func (u *Stream) Drain(horizon int64, take func(Span)) {
	set := Set(u.spans)
	if len(set) > 1 {
		set = Union(set)
	}
	done := 0
	for ; done < len(set) && set[done].End <= horizon; done++ {
		take(set[done])
	}
	u.spans = append(u.spans[:0], set[done:]...)
	u.kept = len(u.spans)
}
