// Package compare tells whether one capture, or set of runs, is faster than another, and what in it changed.
//
// [Measure] reads each export by itself, so that only one need be in memory. [Join] makes one run of a job's exports.
// [Compare] then gives a [Verdict] on each new side as a whole, and a [Row] for each range or kernel.
package compare

import (
	"cmp"
	"slices"
	"sort"

	"github.com/nsysq/nsysq/trace"
)

// Comparison sets some new sides against a base.
type Comparison struct {
	// Verdicts has one for each new side.
	Verdicts []Verdict
	// Rows has the costliest first, side by side.
	Rows []Row
	// ByRuns is set if a side has several runs. Each run's median is then one value of a sample.
	ByRuns bool
}

// Row compares one name.
type Row struct {
	trace.Label
	// Against says which of the new sides it is.
	Against int
	Test
	// Shapes are set for a kernel whose shapes are tested one by one. The Outcome is then that of the Deciding one.
	Shapes   []Shape
	Deciding *Shape
}

// Compare takes the runs of the base, and those of each new side.
func Compare(base []Run, news [][]Run) *Comparison {
	c := &Comparison{ByRuns: len(base) > 1 || slices.ContainsFunc(news, func(runs []Run) bool { return len(runs) > 1 })}
	nameKernels(append([][]Run{base}, news...))
	var pairs []pair
	for against, runs := range news {
		p := pair{sampler{c.ByRuns}, base, runs}
		pairs = append(pairs, p)
		c.Rows = append(c.Rows, p.rows(against)...)
		c.Verdicts = append(c.Verdicts, p.verdict())
	}

	var ofRows, ofRuns, ofMeans, ofSeconds []*Test
	for i := range c.Rows {
		ofRows = append(ofRows, c.Rows[i].tests()...)
	}
	judge(ofRows)
	for i := range c.Rows {
		c.Rows[i].decide()
	}
	for against, p := range pairs {
		v := &c.Verdicts[against]
		v.BaseCompared, v.NewCompared = p.compared(c.RowsAgainst(against))
		ofRuns = append(ofRuns, &v.Test)
		ofMeans = append(ofMeans, v.Mean)
		ofSeconds = append(ofSeconds, v.Second)
	}
	for _, family := range [][]*Test{ofRuns, ofMeans, ofSeconds} {
		judge(slices.DeleteFunc(family, func(t *Test) bool { return t == nil }))
	}
	return c
}

// RowsAgainst is the rows of one new side.
func (c *Comparison) RowsAgainst(side int) []Row {
	first := func(against int) int {
		return sort.Search(len(c.Rows), func(i int) bool { return c.Rows[i].Against >= against })
	}
	return c.Rows[first(side):first(side+1)]
}

func (p pair) rows(against int) []Row {
	var rows []Row
	for label := range labelsOf(p.all()) {
		rows = append(rows, Row{
			Label:   label,
			Against: against,
			Test:    p.test(func(r *Run) *Costs { return r.costs[label] }),
			Shapes:  p.shapes(label),
		})
	}
	slices.SortFunc(rows, func(a, b Row) int {
		return cmp.Or(
			cmp.Compare(max(b.Base.Total, b.New.Total), max(a.Base.Total, a.New.Total)),
			cmp.Compare(a.Domain, b.Domain),
			cmp.Compare(a.Name, b.Name),
		)
	})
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

// tests are the row's own, or those of its shapes.
func (r *Row) tests() []*Test {
	if r.Shapes == nil {
		return []*Test{&r.Test}
	}
	var tests []*Test
	for i := range r.Shapes {
		tests = append(tests, &r.Shapes[i].Test)
	}
	return tests
}

// Incomplete reports whether launches left no record on either side.
func (r *Row) Incomplete() bool { return r.Base.Lost || r.New.Lost }

// Recounted reports whether both sides have the name, and not equally often.
func (r *Row) Recounted() bool {
	return r.Base.Count != r.New.Count && min(r.Base.Count, r.New.Count) > 0
}
