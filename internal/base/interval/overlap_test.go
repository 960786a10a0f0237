package interval

import (
	"math/rand/v2"
	"testing"
)

func TestOverlapOfTheWorkedExample(t *testing.T) {
	both := OverlapOf(CoverOf(Set{{10, 30}, {50, 60}}), CoverOf(Set{{12, 15}, {20, 40}, {55, 70}}))
	for span, want := range map[Span]int64{{0, 57}: 15, {14, 22}: 3, {30, 55}: 0, Always: 18} {
		if got := both.Within(span, new(OverlapCursor)); got != want {
			t.Errorf("%v holds %d, want %d", span, got, want)
		}
	}
}

func TestOverlapEqualsTheIntersection(t *testing.T) {
	forSeeds(t, func(r *rand.Rand) {
		coarse := Union(randomSpans(r))
		fine := Union(randomSpans(r))
		both := OverlapOf(CoverOf(coarse), CoverOf(fine))
		var cursor OverlapCursor
		for _, s := range Union(randomSpans(r)) {
			want := coarse.Intersect(fine).Intersect(Set{s}).Len()
			if got := both.Within(s, &cursor); got != want {
				t.Fatalf("%v and %v share %d in %v, want %d", coarse, fine, got, s, want)
			}
		}
	})
}

// BenchmarkOverlap is for a thread that waits while nearly all ops run. A cover would store those a second time.
func BenchmarkOverlap(b *testing.B) {
	ops := comb(100_000, 0)
	waits := Set{ops[10].Hull(ops[len(ops)-10])}
	waiting := CoverOf(waits)
	running := CoverOf(ops)
	b.Run("overlap", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			OverlapOf(waiting, running)
		}
	})
	b.Run("cover", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			CoverOf(waits.Intersect(ops))
		}
	})
}
