package interval

// Cover is a set stored as prefix sums, so that its length inside any span takes two look-ups.
// The zero value is empty.
type Cover struct {
	starts []int64
	sums   []int64 // sums[i] is the length of spans 0..i
	end    int64
}

// NewCover returns an empty cover with room for n spans.
func NewCover(n int) *Cover { return &Cover{starts: make([]int64, 0, n), sums: make([]int64, 0, n)} }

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
	if t >= c.end {
		return c.sums[i-1]
	}
	return min(c.sums[i-1], c.sumBefore(i-1)+t-c.starts[i-1])
}

// Within is the length covered inside s. The cursor, 0 at first, makes nearby look-ups quick.
func (c *Cover) Within(s Span, cursor *int) int64 {
	if s.Empty() || len(c.starts) == 0 {
		return 0
	}
	first := Seek(c.starts, *cursor, s.Start)
	*cursor = first
	return c.upTo(Seek(c.starts, first, s.End), s.End) - c.upTo(first, s.Start)
}

// WithinSet is the length covered inside a set.
func (c *Cover) WithinSet(set Set) (total int64) {
	cursor := 0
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
