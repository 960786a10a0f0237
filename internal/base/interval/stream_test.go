package interval

import (
	"math/rand/v2"
	"testing"
)

func TestStreamHandsOverTheUnionOnce(t *testing.T) {
	const batch = 4
	forSeeds(t, func(r *rand.Rand) {
		spans := nonEmptyByStart(randomSpans(r))
		var stream Stream
		var got Set
		take := func(s Span) { got = append(got, s) }
		for from := 0; from < len(spans); from += batch {
			// One short of the next start, so that no part is handed over which a later one touches.
			stream.Drain(spans[from].Start-1, take)
			for _, i := range r.Perm(min(batch, len(spans)-from)) {
				stream.Add(spans[from+i])
			}
		}
		stream.Drain(Always.End, take)
		expectSet(t, "what was drained", got, ticksOf(spans...))
	})
}

func TestStreamThatCannotDrainWaitsLonger(t *testing.T) {
	var stream Stream
	var fullAt []int
	for i, s := range comb(100, 0) {
		stream.Add(s)
		if stream.Full() {
			fullAt = append(fullAt, i+1)
			stream.Drain(0, func(s Span) { t.Errorf("%v is past the horizon", s) })
		}
	}
	if len(fullAt) != 2 || fullAt[0] != 32 || fullAt[1] != 96 {
		t.Errorf("it is full at %v spans, want 32 and 96", fullAt)
	}
}
