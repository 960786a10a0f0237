package interval

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func nonEmptyByStart(spans []Span) []Span {
	spans = slices.DeleteFunc(spans, Span.Empty)
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	return spans
}

func TestCoverOfTheWorkedExample(t *testing.T) {
	cover := CoverOf(Set{{10, 20}, {30, 35}, {50, 70}})
	if got := cover.Within(Span{15, 60}, new(Cursor)); got != 20 {
		t.Errorf("[15, 60) holds %d, want 20", got)
	}
	if got := cover.Within(Always, new(Cursor)); got != 35 {
		t.Errorf("all time holds %d, want 35", got)
	}
	if got := cover.Extent(); got != (Span{10, 70}) {
		t.Errorf("the extent is %v", got)
	}
	if got := new(Cover).Extent(); got != Nothing {
		t.Errorf("the extent of an empty cover is %v", got)
	}
}

func TestCoverJoinsWhatOverlaps(t *testing.T) {
	forSeeds(t, func(r *rand.Rand) {
		spans := nonEmptyByStart(randomSpans(r))
		var cover Cover
		for _, s := range spans {
			cover.Add(s)
		}
		var got Set
		for i := range cover.Count() {
			got = append(got, cover.Span(i))
		}
		want := ticksOf(spans...)
		expectSet(t, "the cover", got, want)
		if cover.Len() != want.count() {
			t.Errorf("its length is %d, want %d", cover.Len(), want.count())
		}
	})
}

func TestCoverLookUpsAgreeWithTicksInAnyOrder(t *testing.T) {
	forSeeds(t, func(r *rand.Rand) {
		covered := ticksOf(randomSpans(r)...)
		cover := CoverOf(covered.set())
		var cursor Cursor
		partsCursor := 0
		for range 50 {
			s := randomSpan(r, 1+r.Int64N(60))
			want := covered.and(ticksOf(s))
			if got := cover.Within(s, &cursor); got != want.count() {
				t.Errorf("%v holds %d, want %d", s, got, want.count())
			}
			expectSet(t, "Parts", cover.Parts(s, &partsCursor, nil), want)
		}
		other := ticksOf(randomSpans(r)...)
		if got, want := cover.WithinSet(other.set()), covered.and(other).count(); got != want {
			t.Errorf("WithinSet is %d, want %d", got, want)
		}
	})
}

func BenchmarkCoverWithin(b *testing.B) {
	cover := CoverOf(comb(100_000, 0))
	sweep := func(length int64) func(*testing.B) {
		return func(b *testing.B) {
			for b.Loop() {
				var cursor Cursor
				for i := range int64(1000) {
					cover.Within(Span{i * length, (i + 1) * length}, &cursor)
				}
			}
		}
	}
	b.Run("steady", sweep(1))
	b.Run("crossing", sweep(25))
}
