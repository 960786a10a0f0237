package interval

// Cover is a set stored as prefix sums, so that its length inside any span takes two look-ups.
// The zero value is empty.
//
//	spans   [10, 20)  [30, 35)  [50, 70)
//	starts   10        30        50
//	sums     10        15        35
//
// Before time 60 it covers 15 + (60 - 50) = 25, and before 15 it covers 5. So [15, 60) holds 25 - 5 = 20.
type Cover struct {
	starts []int64
	sums   []int64 // sums[i] is the length of spans 0..i
	end    int64   // of the last span; those of the others follow from sums
}

// NewCover returns an empty cover with room for n spans.
func NewCover(n int) *Cover {
	return &Cover{starts: make([]int64, 0, n), sums: make([]int64, 0, n)}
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
		c.starts = append(c.starts, s.Start)
		c.sums = append(c.sums, c.Len()+s.End-s.Start)
		c.end = s.End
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

// sumBefore is the length of the first i spans.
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
	// The outer min stops at the end of the last of those spans; the inner one keeps Always.End from overflowing.
	return min(c.sums[i-1], c.sumBefore(i-1)+min(t, c.end)-c.starts[i-1])
}

// Cursor makes look-ups near the last one quick. Its zero value is ready, and it belongs to one cover.
//
// It remembers the span or the hole in which the last look-up began. In the example of Cover, a look-up from 37
// leaves it on the hole [35, 50), so that [40, 45) is known to hold nothing without a search.
type Cursor struct {
	at     int   // how many spans start before the last look-up
	steady Span  // throughout it, the cover is all there or all absent
	mask   int64 // allCovered or noneCovered
}

// A length is masked with one of these, which spares a branch that is hard to predict.
const (
	allCovered  = -1
	noneCovered = 0
)

// Within is the length covered inside s, which must not end before it starts.
func (c *Cover) Within(s Span, cursor *Cursor) int64 {
	if cursor.steady.Holds(s) {
		return (s.End - s.Start) & cursor.mask
	}
	return c.measure(s, cursor)
}

// measure is Within for a span that leaves the cursor's steady stretch. It moves the cursor to the span's start.
func (c *Cover) measure(s Span, cursor *Cursor) int64 {
	first := Seek(c.starts, cursor.at, s.Start)
	*cursor = Cursor{at: first, steady: Always, mask: noneCovered}
	if first < len(c.starts) {
		cursor.steady.End = c.starts[first]
	}
	if first > 0 {
		before := c.Span(first - 1)
		if s.Start < before.End {
			cursor.steady = before
			cursor.mask = allCovered
		} else {
			cursor.steady.Start = before.End
		}
	}
	if s.End <= cursor.steady.End {
		return (s.End - s.Start) & cursor.mask
	}
	last := Seek(c.starts, first, s.End)
	return c.upTo(last, s.End) - c.upTo(first, s.Start)
}

// WithinSet is the length covered inside a set.
func (c *Cover) WithinSet(set Set) (total int64) {
	var cursor Cursor
	for _, s := range set {
		total += c.Within(s, &cursor)
	}
	return total
}

// Parts appends the covered parts of s to spans. The cursor carries a position from one call to the next.
func (c *Cover) Parts(s Span, cursor *int, spans []Span) []Span {
	*cursor = Seek(c.starts, *cursor, s.Start)
	first := max(*cursor-1, 0) // the span that starts before s may reach into it
	for i := first; i < len(c.starts) && c.starts[i] < s.End; i++ {
		if part := c.Span(i).Clip(s); !part.Empty() {
			spans = append(spans, part)
		}
	}
	return spans
}
