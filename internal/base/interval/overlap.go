package interval

// Overlap is the time that two covers share. It keeps a sum for each span of the coarse one, and no span of its own:
// a thread that waits for the GPU shares nearly all of the GPU's millions.
//
//	coarse   [10,          30)    [50,   60)
//	fine       [12, 15) [20,   40)  [55,    70)
//	sums      3 + 10 = 13          13 + 5 = 18
//
// Before time 57 they share 13, and the 2 that the fine one has from 50 on.
type Overlap struct {
	coarse, fine *Cover
	sums         []int64 // sums[i] is what the first i spans of coarse share
}

// OverlapOf takes covers that no longer change.
func OverlapOf(coarse, fine *Cover) *Overlap {
	o := &Overlap{coarse: coarse, fine: fine, sums: make([]int64, coarse.Count()+1)}
	var cursor Cursor
	for i := range coarse.Count() {
		o.sums[i+1] = o.sums[i] + fine.Within(coarse.Span(i), &cursor)
	}
	return o
}

// OverlapCursor makes look-ups near the last one quick. Its zero value is ready.
type OverlapCursor struct {
	coarse int
	fine   Cursor
}

// Within is the shared length inside s, which must not end before it starts.
func (o *Overlap) Within(s Span, cursor *OverlapCursor) int64 {
	cursor.coarse = Seek(o.coarse.starts, cursor.coarse, s.Start)
	first := cursor.coarse
	end := Seek(o.coarse.starts, first, s.End)
	partOf := func(i int) int64 {
		if part := o.coarse.Span(i).Clip(s); !part.Empty() {
			return o.fine.Within(part, &cursor.fine)
		}
		return 0
	}
	var shared int64
	if first > 0 { // the span that starts before s may reach into it
		shared = partOf(first - 1)
	}
	if end > first { // of those that start inside, only the last may reach out
		shared += o.sums[end-1] - o.sums[first] + partOf(end-1)
	}
	return shared
}
