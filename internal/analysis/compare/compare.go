// Package compare tells whether something costs more in one capture, or set of runs, than in another.
package compare

import (
	"cmp"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Alpha is the chance of any false change in a whole table.
const Alpha = 0.05

// Costs is what the instances of one name cost in one run.
type Costs struct {
	// Values are sorted. They are nil if the metric is unknown there.
	Values       []int64
	Count, Total int64
	Lost         bool
}

// Run is one capture's costs by name.
type Run map[trace.Label]*Costs

func (r Run) add(label trace.Label, values []int64, known, lost bool) {
	if len(values) == 0 {
		return
	}
	c := &Costs{Count: int64(len(values)), Lost: lost}
	if r[label] = c; known {
		c.Values, c.Total = values, sample.Of(values).Sum
	}
}

// ByRange measures every whole instance of the names that keep accepts.
func ByRange(m *model.Model, metric steps.Metric, keep func(name int32) bool) Run {
	timer := steps.NewTimer(m)
	values, lost, kept := make([][]int64, len(m.Names)), make([]bool, len(m.Names)), make([]bool, len(m.Names))
	for name := range kept {
		kept[name] = keep(int32(name))
	}
	for i := range m.Ranges {
		if name := m.NameID(&m.Ranges[i]); kept[name] && steps.Whole(m, i) {
			s := timer.Measure(int32(i))
			values[name], lost[name] = append(values[name], s.Values[metric]), lost[name] || s.Lost > 0 && metric != steps.Wall
		}
	}
	run := Run{}
	for name, label := range m.Names {
		run.add(label, values[name], timer.Known[metric], lost[name])
	}
	return run
}

// ByKernel takes the kernels' durations, under their shapes' names.
func ByKernel(m *model.Model, names []string, keep func(name string) bool) Run {
	var groups sample.Groups[string]
	for _, i := range m.SelectedOps(trace.Kernel) {
		op := &m.Trace.Ops[i]
		groups.Add(names[op.Shape], op.End-op.Start)
	}
	run := Run{}
	for i, name := range groups.Keys {
		if keep(name) {
			run.add(trace.Label{Name: name}, groups.Values[i], true, false)
		}
	}
	return run
}

// Condense keeps only each name's median, for when the run is the sample.
func (r Run) Condense() {
	for _, c := range r {
		if c.Values != nil {
			c.Values = []int64{int64(math.Round(sample.Of(c.Values).Median()))}
		}
	}
}

// Side is one name's costs over the runs of one side. Count and Total are means over the runs that have it.
type Side struct {
	Costs
	Median  float64
	Unknown bool
}

func gather(runs []Run, label trace.Label) (s Side) {
	var present int64
	for _, run := range runs {
		if c := run[label]; c != nil {
			s.Values, s.Count, s.Total = append(s.Values, c.Values...), s.Count+c.Count, s.Total+c.Total
			s.Lost, s.Unknown, present = s.Lost || c.Lost, s.Unknown || c.Values == nil, present+1
		}
	}
	if s.Unknown {
		s.Values = nil
	}
	if s.Median = sample.Of(s.Values).Median(); present > 0 {
		s.Count, s.Total = (s.Count+present/2)/present, s.Total/present
	}
	return s
}

// Change is a row's verdict.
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
	Against                    int
	Base, New                  Side
	Ratio                      float64
	Shift, ShiftLow, ShiftHigh float64
	P, Adjusted                float64
	Change                     Change
	// Tested is set if some outcome could have been significant.
	Tested    bool
	direction int
}

// Compare sets each new side against the base, the costliest names first.
func Compare(base []Run, news [][]Run) (rows []Row) {
	nan := math.NaN()
	for against, runs := range news {
		labels := map[trace.Label]bool{}
		for _, run := range slices.Concat(base, runs) {
			for label := range run {
				labels[label] = true
			}
		}
		for label := range labels {
			rows = append(rows, Row{Label: label, Against: against, Base: gather(base, label), New: gather(runs, label),
				Ratio: nan, Shift: nan, ShiftLow: nan, ShiftHigh: nan, P: nan, Adjusted: nan})
		}
	}
	slices.SortFunc(rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.Against, b.Against), cmp.Compare(max(b.Base.Total, b.New.Total), max(a.Base.Total, a.New.Total)),
			cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Name, b.Name))
	})
	parallel.Each(len(rows), func(i int) { rows[i].measure() })
	holm(testable(rows))
	return rows
}

func (r *Row) measure() {
	switch {
	case r.New.Count == 0:
		r.Change = OnlyBase
	case r.Base.Count == 0:
		r.Change = OnlyNew
	case r.Base.Unknown || r.New.Unknown:
		r.Change = Unknown
	default:
		if r.Change, r.Ratio = Untested, r.New.Median/r.Base.Median; slices.Equal(r.Base.Values, r.New.Values) {
			r.Change = NoneShown
		}
		r.Shift, r.ShiftLow, r.ShiftHigh = Shift(r.Base.Values, r.New.Values)
		r.P, r.direction = UTest(r.Base.Values, r.New.Values)
		if r.P > Alpha {
			// Ties can make the test accept a shift of 0 that the interval, which assumes none, just misses.
			r.ShiftLow = min(r.ShiftLow, 0)
			r.ShiftHigh = max(r.ShiftHigh, 0)
		}
	}
}

// testable picks the most rows, the largest samples first, that Holm's method could all find significant.
// The choice rests on sample sizes alone, so it does not bias the test.
func testable(rows []Row) (family []*Row) {
	least := map[*Row]float64{}
	for i := range rows {
		if r := &rows[i]; !math.IsNaN(r.P) {
			family, least[r] = append(family, r), leastP(len(r.Base.Values), len(r.New.Values))
		}
	}
	slices.SortStableFunc(family, func(a, b *Row) int { return cmp.Compare(least[a], least[b]) })
	size, most := 0, math.Inf(1) // the row at position i allows a family of at most i + Alpha/least
	for i, r := range family {
		if most = min(most, float64(i)+Alpha/least[r]); float64(i+1) > most {
			break
		}
		if i+1 == len(family) || least[family[i+1]] != least[r] {
			size = i + 1
		}
	}
	return family[:size]
}

func holm(family []*Row) {
	slices.SortStableFunc(family, func(a, b *Row) int { return cmp.Compare(a.P, b.P) })
	adjusted := 0.0
	for i, r := range family {
		adjusted = min(max(adjusted, r.P*float64(len(family)-i)), 1)
		switch r.Adjusted, r.Tested, r.Change = adjusted, true, NoneShown; {
		case adjusted > Alpha:
		case r.direction > 0:
			r.Change = Slower
		default:
			r.Change = Faster
		}
	}
}

// SlowerBy reports whether the row is a significant slowdown of more than that fraction.
func (r *Row) SlowerBy(fraction float64) bool {
	return r.Change == Slower && r.New.Median > r.Base.Median*(1+fraction)
}

// Inconclusive reports whether nothing could be tested, and the samples are not simply equal.
func Inconclusive(rows []Row) bool {
	has := func(changes ...Change) bool {
		return slices.ContainsFunc(rows, func(r Row) bool { return slices.Contains(changes, r.Change) })
	}
	return !slices.ContainsFunc(rows, func(r Row) bool { return r.Tested }) && (has(Untested, Unknown) || !has(NoneShown))
}
