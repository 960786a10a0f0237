package compare

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestTwoClustersDoNotMoveTheRatio(t *testing.T) {
	testkit.Equal(t, 1, medianRatio([]int64{1, 1, 1, 9, 9}, []int64{1, 1, 9, 9, 9}))
	testkit.Equal(t, 2.5, medianRatio([]int64{2}, []int64{4, 6}))
	testkit.Equal(t, math.Inf(1), medianRatio([]int64{0}, []int64{5}))
}

func TestRatiosAgainstAListOfAll(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 13))
	sorted := func() []int64 {
		values := make([]int64, 1+r.IntN(7))
		for i := range values {
			values[i] = r.Int64N(9)
		}
		slices.Sort(values)
		return values
	}
	for range 300 {
		a := sorted()
		b := sorted()
		var all []float64
		for _, x := range a {
			for _, y := range b {
				all = append(all, ratioOf(x, y))
			}
		}
		slices.Sort(all)
		for position, want := range all {
			if got := ratiosOf(a, b).at(position); got != want {
				t.Fatalf("%v against %v: ratio %d is %g, want %g", b, a, position, got, want)
			}
		}
	}
}

func TestZeroAgainstZeroIsNotSlower(t *testing.T) {
	// A third of the new values are above 0, which is significant. But most pairs are 0 against 0.
	row := compareValues(make([]int64, 90), append(make([]int64, 60), slices.Repeat([]int64{5}, 30)...))
	testkit.Equal(t, true, row.P < Alpha)
	testkit.Equal(t, NoneShown, row.Change)
	testkit.Equal(t, []float64{1, 1}, []float64{row.Ratio, row.RatioLow})
}

func TestRatioIntervalAndVerdictAgree(t *testing.T) {
	r := rand.New(rand.NewPCG(14, 14))
	changes := 0
	for range 150 {
		var tests []*Test
		for range 1 + r.IntN(6) {
			side := func(shift int64) Side {
				values := make([]int64, 4+r.IntN(12))
				for i := range values {
					values[i] = shift + r.Int64N(12)
				}
				return Side{Costs: *costsOf(values)}
			}
			tests = append(tests, &Test{Base: side(4), New: side(r.Int64N(12))})
		}
		judge(tests)
		for _, test := range tests {
			slower := test.RatioLow > 1
			faster := test.RatioHigh < 1
			outside := test.Ratio < test.RatioLow || test.Ratio > test.RatioHigh
			if slower != (test.Change == Slower) || faster != (test.Change == Faster) || outside {
				t.Fatalf("%+v", test)
			}
			if test.Changed() {
				changes++
			}
		}
	}
	testkit.Equal(t, true, changes > 50)
}
