package compare

import (
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/sample"
)

// Change is a row's verdict. Its values are released.
type Change string

// The verdicts.
const (
	Slower    Change = "slower"
	Faster    Change = "faster"
	NoneShown Change = "~"
	Untested  Change = "untested"
	OnlyBase  Change = "only in base"
	OnlyNew   Change = "only in new"
	Unknown   Change = "unknown"
)

// Test sets a new sample against a base. What cannot be computed is NaN.
type Test struct {
	Base, New Side
	Outcome
}

// Outcome is what a test shows.
type Outcome struct {
	// Ratio is the median of all ratios, new over base. Its interval excludes 1 just if there is a change.
	Ratio, RatioLow, RatioHigh float64
	Shift, ShiftLow, ShiftHigh float64
	// Adjusted is P after Holm's correction.
	P, Adjusted float64
	Change      Change
	// Tested is set if some outcome could have been significant.
	Tested    bool
	direction int
}

// measure fills in all that does not depend on the other tests.
func (t *Test) measure() {
	nan := math.NaN()
	t.Outcome = Outcome{
		Ratio: nan, RatioLow: nan, RatioHigh: nan,
		Shift: nan, ShiftLow: nan, ShiftHigh: nan,
		P: nan, Adjusted: nan,
	}
	switch {
	case t.New.Count == 0:
		t.Change = OnlyBase
	case t.Base.Count == 0:
		t.Change = OnlyNew
	case t.Base.Unknown || t.New.Unknown:
		t.Change = Unknown
	case slices.Equal(t.Base.Values, t.New.Values):
		t.Change = NoneShown
		t.estimate()
	default:
		t.Change = Untested
		t.estimate()
	}
}

func (t *Test) estimate() {
	t.Ratio = medianRatio(t.Base.Values, t.New.Values)
	t.Shift, t.ShiftLow, t.ShiftHigh = Shift(t.Base.Values, t.New.Values)
	t.P, t.direction = UTest(t.Base.Values, t.New.Values)
	if t.P > Alpha {
		// Ties can make the test accept a shift of 0 that the interval, which assumes none, just misses.
		t.ShiftLow = min(t.ShiftLow, 0)
		t.ShiftHigh = max(t.ShiftHigh, 0)
	}
}

// bound gives a tested ratio its interval. Only ties can set that against the verdict, and then the more cautious of
// the two wins. If most values are 0 on both sides, say, a few others may be significant and yet move no ratio.
func (t *Test) bound(level float64) {
	t.RatioLow, t.RatioHigh = ratioInterval(t.Base.Values, t.New.Values, level)
	if shown := t.RatioLow > 1 || t.RatioHigh < 1; !shown {
		t.Change = NoneShown
	}
	if t.Change == NoneShown {
		t.RatioLow = min(t.RatioLow, 1)
		t.RatioHigh = max(t.RatioHigh, 1)
	}
}

// Speedup is the inverse of the ratio. Above 1 is faster.
func (o *Outcome) Speedup() float64 { return 1 / o.Ratio }

// Changed reports whether it is slower or faster.
func (o *Outcome) Changed() bool { return o.Change == Slower || o.Change == Faster }

// Settled reports whether it was tested, or needs no test because the samples are equal.
func (o *Outcome) Settled() bool { return o.Tested || o.Change == NoneShown }

// SlowerBy reports whether even the lower end of the interval is a slowdown of more than that fraction.
func (o *Outcome) SlowerBy(fraction float64) bool { return o.RatioLow > 1+fraction }

// Side is a sample over the runs of one side. Count and Total are means over the runs that have it.
type Side struct {
	Costs
	Median float64
	// Unknown is set if some run lacks the metric.
	Unknown bool
	// UsesGPU is set if any of the runs does, whether it has this name or not.
	UsesGPU bool
}

// sampler makes the samples of a comparison. With byRuns, each run's median is one value.
type sampler struct{ byRuns bool }

// gather takes a function that gives nil for a run without the thing compared.
func (s sampler) gather(runs []Run, costsOf func(*Run) *Costs) Side {
	var side Side
	var present int64
	for i := range runs {
		side.UsesGPU = side.UsesGPU || runs[i].UsesGPU
		costs := costsOf(&runs[i])
		if costs == nil {
			continue
		}
		present++
		values := costs.Values
		if s.byRuns {
			values = onlyMedian(values)
		}
		side.Values = append(side.Values, values...)
		side.Count += costs.Count
		side.Total += costs.Total
		side.All.add(costs.All)
		side.Lost = side.Lost || costs.Lost
		side.Unknown = side.Unknown || costs.Values == nil
	}
	if side.Unknown {
		side.Values = nil
		side.All = Sum{}
	}
	side.Median = sample.Of(side.Values).Median() // which sorts them
	if present > 0 {
		side.Count = (side.Count + present/2) / present
		side.Total /= present
	}
	return side
}

func onlyMedian(values []int64) []int64 {
	if values == nil {
		return nil
	}
	return []int64{int64(math.Round(sample.Of(values).Median()))}
}

// pair is the runs of the base, and those of one new side.
type pair struct {
	sampler
	base, changed []Run
}

func (p pair) test(costsOf func(*Run) *Costs) Test {
	return Test{Base: p.gather(p.base, costsOf), New: p.gather(p.changed, costsOf)}
}

func (p pair) all() []Run { return slices.Concat(p.base, p.changed) }
