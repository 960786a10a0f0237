package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/perf/benchmath"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/trace"
)

// draw gives sorted, skewed values whose true median is the scale.
func draw(r *rand.Rand, n int, scale float64) []int64 {
	values := make([]int64, n)
	for i := range values {
		values[i] = int64(scale * math.Exp(0.1*r.NormFloat64()))
	}
	slices.Sort(values)
	return values
}

func TestIntervalsCoverAbout95Percent(t *testing.T) {
	const trials = 600
	r := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{6, 10, 25, 100} {
		var median, shift float64
		for range trials {
			if low, high := steps.Interval(sample.Of(draw(r, n, 1e6))); low <= 1e6 && 1e6 <= high {
				median += 1.0 / trials
			}
			if _, low, high := Shift(draw(r, n, 1e6), draw(r, n+3, 1e6)); low <= 0 && 0 <= high {
				shift += 1.0 / trials
			}
		}
		if median < 0.93 || median > 0.995 || shift < 0.925 || shift > 0.98 {
			t.Errorf("n = %d: the median's covers %.3f, the shift's %.3f", n, median, shift)
		}
	}
}

func TestGate(t *testing.T) {
	const trials = 200
	r := rand.New(rand.NewPCG(2, 2))
	run := func(n int, first float64) []Run {
		one := Run{costs: map[trace.Label]*Costs{}}
		for row, scale := range []float64{first, 2e6, 3e6, 4e6} {
			one.costs[trace.Label{Name: fmt.Sprint(row)}] = costsOf(draw(r, n, scale))
		}
		return []Run{one}
	}
	for name, c := range map[string]struct {
		n           int
		scale       float64
		least, most int
	}{
		"the same":                    {15, 1e6, 0, trials / 20},
		"more steps of the same cost": {60, 1e6, 0, trials / 20},
		"30% slower":                  {15, 1.3e6, trials - 1, trials},
	} {
		failures := 0
		for range trials {
			rows := Compare(run(15, 1e6), [][]Run{run(c.n, c.scale)}).Rows
			if slices.ContainsFunc(rows, func(row Row) bool { return row.SlowerBy(0.05) }) {
				failures++
			}
		}
		if failures < c.least || failures > c.most {
			t.Errorf("%s fails %d of %d", name, failures, trials)
		}
	}
	// Four a side can show one change, but not survive the correction for four rows.
	for n, want := range map[int]bool{3: true, 4: true, 5: false} {
		if got := Compare(run(n, 1e6), [][]Run{run(n, 9e6)}).Verdicts[0].Inconclusive(); got != want {
			t.Errorf("%d a side: inconclusive is %v", n, got)
		}
	}
}

func TestUTest(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 300 {
		// A scale of 10 leaves a handful of values, and so many ties.
		a, b := draw(r, 1+r.IntN(12), 10), draw(r, 1+r.IntN(12), 11)
		p, direction := UTest(a, b)
		if swapped, back := UTest(b, a); p != swapped || direction != -back || p <= 0 || p > 1 {
			t.Fatalf("%v against %v: %g, swapped %g", a, b, p, swapped)
		}
	}
	for _, n := range []int{4, 9, 20, 300} {
		a, b := draw(r, n, 1e12), draw(r, n+1, 1.02e12)
		of := func(values []int64) *benchmath.Sample {
			return benchmath.NewSample(sample.Of(values).Values(), &benchmath.DefaultThresholds)
		}
		if p, _ := UTest(a, b); math.Abs(p-benchmath.AssumeNothing.Compare(of(a), of(b)).P) > 1e-9 {
			t.Errorf("n = %d without ties: %g differs from benchmath", n, p)
		}
	}
	if p, _ := UTest(slices.Repeat([]int64{5}, 500), slices.Repeat([]int64{5}, 400)); p != 1 {
		t.Errorf("equal samples: %g", p)
	}
	if shift, _, _ := Shift([]int64{1, 2, 10}, []int64{4, 20}); shift != 6.5 {
		t.Errorf("shift %g", shift)
	}
}
