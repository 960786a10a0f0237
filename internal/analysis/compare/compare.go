// Package compare tells whether something costs more in one capture, or set of runs, than in another.
package compare

import (
	"cmp"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/trace"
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

// Row compares one name. What cannot be computed is NaN.
type Row struct {
	trace.Label
	// Against says which of the new sides it is.
	Against   int
	Base, New Side
	// Ratio is the new median over the base's.
	Ratio                      float64
	Shift, ShiftLow, ShiftHigh float64
	// Adjusted is P after Holm's correction.
	P, Adjusted float64
	Change      Change
	// Tested is set if some outcome could have been significant.
	Tested    bool
	direction int
}

// Compare sets each new side against the base, the costliest names first.
func Compare(base []Run, news [][]Run) []Row {
	var rows []Row
	for against, runs := range news {
		for label := range labelsOf(slices.Concat(base, runs)) {
			row := Row{Label: label, Against: against, Base: gather(base, label), New: gather(runs, label)}
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b Row) int {
		return cmp.Or(
			cmp.Compare(a.Against, b.Against),
			cmp.Compare(max(b.Base.Total, b.New.Total), max(a.Base.Total, a.New.Total)),
			cmp.Compare(a.Domain, b.Domain),
			cmp.Compare(a.Name, b.Name),
		)
	})
	parallel.Each(len(rows), func(i int) { rows[i].measure() })
	holm(testable(rows))
	return rows
}

func labelsOf(runs []Run) map[trace.Label]bool {
	labels := map[trace.Label]bool{}
	for _, run := range runs {
		for label := range run.costs {
			labels[label] = true
		}
	}
	return labels
}

// measure fills in all that does not depend on the other rows.
func (r *Row) measure() {
	for _, number := range []*float64{&r.Ratio, &r.Shift, &r.ShiftLow, &r.ShiftHigh, &r.P, &r.Adjusted} {
		*number = math.NaN()
	}
	switch {
	case r.New.Count == 0:
		r.Change = OnlyBase
	case r.Base.Count == 0:
		r.Change = OnlyNew
	case r.Base.Unknown || r.New.Unknown:
		r.Change = Unknown
	case slices.Equal(r.Base.Values, r.New.Values):
		r.Change = NoneShown
		r.test()
	default:
		r.Change = Untested
		r.test()
	}
}

func (r *Row) test() {
	r.Ratio = r.New.Median / r.Base.Median
	r.Shift, r.ShiftLow, r.ShiftHigh = Shift(r.Base.Values, r.New.Values)
	r.P, r.direction = UTest(r.Base.Values, r.New.Values)
	if r.P > Alpha {
		// Ties can make the test accept a shift of 0 that the interval, which assumes none, just misses.
		r.ShiftLow = min(r.ShiftLow, 0)
		r.ShiftHigh = max(r.ShiftHigh, 0)
	}
}

// Speedup is the base's median over the new one. Above 1 is faster.
func (r *Row) Speedup() float64 { return r.Base.Median / r.New.Median }

// Incomplete reports whether launches left no record on either side.
func (r *Row) Incomplete() bool { return r.Base.Lost || r.New.Lost }

// Recounted reports whether both sides have the name, and not equally often.
func (r *Row) Recounted() bool {
	return r.Base.Count != r.New.Count && min(r.Base.Count, r.New.Count) > 0
}

// SlowerBy reports whether the row is a significant slowdown of more than that fraction.
func (r *Row) SlowerBy(fraction float64) bool {
	return r.Change == Slower && r.New.Median > r.Base.Median*(1+fraction)
}

// Inconclusive reports whether nothing could be tested, and the samples are not simply equal.
func Inconclusive(rows []Row) bool {
	if slices.ContainsFunc(rows, func(r Row) bool { return r.Tested }) {
		return false
	}
	has := func(change Change) bool {
		return slices.ContainsFunc(rows, func(r Row) bool { return r.Change == change })
	}
	return has(Untested) || has(Unknown) || !has(NoneShown)
}

// Placement answers "keep it on the GPU?". Its values are released.
type Placement string

// The answers.
const (
	// NotAsked is for a row in which both sides used the GPU, or neither, or one has no cost.
	NotAsked    Placement = ""
	NoClearGain Placement = "no clear gain"
	OnGPU       Placement = "keep it on the GPU"
	OnCPU       Placement = "keep it on the CPU"
)

// Placement says where the work is better off, if only one side used the GPU.
func (r *Row) Placement() Placement {
	gain := r.Base.Median - r.New.Median
	if r.Base.UsesGPU {
		gain = -gain
	}
	switch {
	case r.Base.UsesGPU == r.New.UsesGPU || math.IsNaN(gain):
		return NotAsked
	case r.Change == NoneShown || gain == 0:
		return NoClearGain
	case gain > 0:
		return OnGPU
	}
	return OnCPU
}

// GPUSpeedup is how many times as fast the side with the GPU is, for a row that has a Placement.
func (r *Row) GPUSpeedup() float64 {
	if r.Base.UsesGPU {
		return r.Ratio
	}
	return 1 / r.Ratio
}
