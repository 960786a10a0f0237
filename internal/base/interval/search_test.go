package interval

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestGallopFindsEveryAnswerFromEveryHint(t *testing.T) {
	for n := range 20 {
		for want := range n + 1 {
			for hint := range n + 1 {
				reached := func(i int) bool {
					if i < 0 || i >= n {
						t.Fatalf("index %d of %d is probed", i, n)
					}
					return i >= want
				}
				if got := Gallop(n, hint, reached); got != want {
					t.Errorf("among %d from %d: got %d, want %d", n, hint, got, want)
				}
			}
		}
	}
}

func TestSeekAgreesWithBinarySearch(t *testing.T) {
	forSeeds(t, func(r *rand.Rand) {
		var times []int64
		for _, s := range randomSpans(r) {
			times = append(times, s.Start)
		}
		slices.Sort(times)
		time := r.Int64N(universe)
		want, _ := slices.BinarySearch(times, time)
		for hint := range len(times) + 1 {
			if got := Seek(times, hint, time); got != want {
				t.Errorf("%d in %v from %d: got %d, want %d", time, times, hint, got, want)
			}
		}
	})
}

func TestSeekGoesAnyDistance(t *testing.T) {
	var evens []int64
	for i := range int64(300) {
		evens = append(evens, 2*i)
	}
	for time := range int64(601) {
		for _, hint := range []int{0, 1, 150, 300} {
			if got, want := Seek(evens, hint, time), int(time+1)/2; got != want {
				t.Errorf("%d from %d: got %d, want %d", time, hint, got, want)
			}
		}
	}
}

func BenchmarkSeek(b *testing.B) {
	var times []int64
	for _, s := range comb(100_000, 0) {
		times = append(times, s.Start)
	}
	sweep := func(stride int64) func(*testing.B) {
		return func(b *testing.B) {
			for b.Loop() {
				at := 0
				for i := range int64(1000) {
					at = Seek(times, at, i*stride)
				}
			}
		}
	}
	b.Run("near", sweep(15))
	b.Run("far", sweep(900))
}
