// Package ranges says what NVTX ranges cost: by name, by call path, or instance by instance.
package ranges

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Report is what the three views of ranges have in common.
type Report struct {
	// Totals is nil if the export has no op.
	Totals   *Totals
	Warnings diag.List
}

// ByName gives a row per domain and name that the filter keeps, by GPU time and then wall time, largest first.
func ByName(m *model.Model, filter Filter) ([]Range, Report) {
	byName := meter.Rows{Count: len(m.Names)}
	rows, report := measure(m, byName, func(row int) trace.Label { return m.Names[row] })
	rows = slices.DeleteFunc(rows, func(r Range) bool { return r.Count == 0 || !filter.Keeps(r.Label) })
	order.ByKey(rows, costOf, func(a, b *cost) bool { return compareCost(*a, *b) < 0 })
	return rows, report
}

// cost is what rows are ordered by. It is small, so that sorting millions of them is quick.
type cost struct {
	busy, wall int64
	label      *trace.Label
}

func costOf(r *Range) cost {
	c := cost{wall: r.Wall, label: &r.Label}
	if r.Work != nil {
		c.busy = r.Work.Busy
	}
	return c
}

// compareCost puts the costlier first.
func compareCost(a, b cost) int {
	if byTime := cmp.Or(cmp.Compare(b.busy, a.busy), cmp.Compare(b.wall, a.wall)); byTime != 0 {
		return byTime
	}
	return cmp.Or(strings.Compare(a.label.Domain, b.label.Domain), strings.Compare(a.label.Name, b.label.Name))
}

// measure gives a Range for each of the rows.
func measure(m *model.Model, rows meter.Rows, label func(row int) trace.Label) ([]Range, Report) {
	var usages []meter.Usage
	var report Report
	var self, caused []int64
	measureUsages := func() {
		if rows.Of == nil {
			usages = meter.ByName(m) // other analyses of the same model want it too
		} else {
			usages = meter.Measure(m, rows)
		}
	}
	sumSelf := func() {
		times := newTally(m, rows)
		report = account(m, times.add)
		self = times.totals()
	}
	sumCaused := func() {
		times := newTally(m, rows)
		idle.Caused(m, times.add)
		caused = times.totals()
	}
	parallel.Do(measureUsages, sumSelf, sumCaused)

	measured := make([]Range, rows.Count)
	works := make([]Work, rows.Count) // one allocation for all
	for i := range measured {
		measured[i].set(m.Trace, label(i), &usages[i])
		if m.HasOps() && !usages[i].AllUntraced() {
			works[i].set(&usages[i], self[i])
			measured[i].Work = &works[i]
			measured[i].CausedIdle = caused[i]
		}
	}
	return measured, report
}

// account finds the totals and warnings, and calls owned for each op that has an owner.
func account(m *model.Model, owned func(owner int32, duration int64)) Report {
	var totals Totals
	ownerOf := m.Owners()
	for i := range m.Trace.Ops {
		if !m.OpSelected(i) {
			continue
		}
		op := &m.Trace.Ops[i]
		duration := op.End - op.Start
		totals.Ops++
		totals.OpTime += duration
		switch owner := ownerOf(i); {
		case op.Launch == model.None:
			totals.NoLaunch += duration
		case owner == model.None:
			totals.OutsideRanges += duration
		default:
			totals.Attributed += duration
			owned(owner, duration)
		}
	}
	report := Report{Warnings: diag.AllWarnings(m)}
	if m.HasOps() {
		report.Totals = &totals
	}
	return report
}

// Linked counts the selected ops that were moved to their forward operators, and adds up their durations.
func Linked(m *model.Model) (ops int, time int64) {
	for i := range m.Trace.Ops {
		if m.Moved(i) && m.OpSelected(i) {
			ops++
			time += model.OpSpan(&m.Trace.Ops[i]).Len()
		}
	}
	return ops, time
}
