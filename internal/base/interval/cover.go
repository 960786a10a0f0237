package interval

import "github.com/nsysq/nsysq/internal/base/huge"

// Cover is a set stored as prefix sums, so that its length inside any span takes two look-ups.
// The zero value is empty.
type Cover struct {
	starts []int64
	sums   []int64 // sums[i] is the length of spans 0..i
	end    int64
}

// NewCover returns an empty cover with room for n spans.
func NewCover(n int) *Cover {
	return &Cover{starts: huge.Make[int64](0, n), sums: huge.Make[int64](0, n)}
}

// CoverOf stores a set as a cover.
func CoverOf(set Set) *Cover {
	c := NewCover(len(set))
	for _, s := range set {
		c.Add(s)
	}
	return c
}

// Add extends the cover by a non-empty span that starts no earlier than any added before.
func (c *Cover) Add(s Span) {
	last := len(c.starts) - 1
	switch {
	case last < 0 || s.Start > c.end:
		c.starts, c.sums, c.end = append(c.starts, s.Start), append(c.sums, c.Len()+s.End-s.Start), s.End
	case s.End > c.end:
		c.sums[last] += s.End - c.end
		c.end = s.End
	}
}

// Len is the number of nanoseconds covered.
func (c *Cover) Len() int64 { return c.sumBefore(len(c.sums)) }

// Count is the number of separate spans.
func (c *Cover) Count() int { return len(c.starts) }

// Span returns the i-th span.
func (c *Cover) Span(i int) Span { return Span{c.starts[i], c.starts[i] + c.sums[i] - c.sumBefore(i)} }

// Extent runs from the first covered time to the last; it is Nothing for an empty cover.
func (c *Cover) Extent() Span {
	if len(c.starts) == 0 {
		return Nothing
	}
	return Span{c.starts[0], c.end}
}

func (c *Cover) sumBefore(i int) int64 {
	if i == 0 {
		return 0
	}
	return c.sums[i-1]
}

// upTo is the length covered before t, given that i spans start before t.
func (c *Cover) upTo(i int, t int64) int64 {
	if i == 0 {
		return 0
	}
	return min(c.sums[i-1], c.sumBefore(i-1)+min(t, c.end)-c.starts[i-1])
}

// Cursor makes look-ups near the last one quick. Its zero value is ready, and it belongs to one cover.
type Cursor struct {
	at int
	// Throughout steady, the cover is either all there (mask -1) or all absent (mask 0).
	steady Span
	mask   int64
}

// Within is the length covered inside s, which must not end before it starts.
func (c *Cover) Within(s Span, cursor *Cursor) int64 {
	if s.Start >= cursor.steady.Start && s.End <= cursor.steady.End {
		return (s.End - s.Start) & cursor.mask
	}
	return c.measure(s, cursor)
}

func (c *Cover) measure(s Span, cursor *Cursor) int64 {
	first := Seek(c.starts, cursor.at, s.Start)
	*cursor = Cursor{at: first, steady: Always}
	if first < len(c.starts) {
		cursor.steady.End = c.starts[first]
	}
	if first > 0 {
		if before := c.Span(first - 1); s.Start < before.End {
			cursor.steady, cursor.mask = before, -1
		} else {
			cursor.steady.Start = before.End
		}
	}
	if s.End <= cursor.steady.End {
		return (s.End - s.Start) & cursor.mask
	}
	return c.upTo(Seek(c.starts, first, s.End), s.End) - c.upTo(first, s.Start)
}

// WithinSet is the length covered inside a set.
func (c *Cover) WithinSet(set Set) (total int64) {
	var cursor Cursor
	for _, s := range set {
		total += c.Within(s, &cursor)
	}
	return total
}

// Parts appends the covered parts of s to spans.
func (c *Cover) Parts(s Span, cursor *int, spans []Span) []Span {
	*cursor = Seek(c.starts, *cursor, s.Start)
	for i := max(*cursor-1, 0); i < len(c.starts) && c.starts[i] < s.End; i++ {
		if part := c.Span(i).Clip(s); !part.Empty() {
			spans = append(spans, part)
		}
	}
	return spans
}
