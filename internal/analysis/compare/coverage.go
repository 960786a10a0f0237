package compare

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// This file says how much of a run's time lies in the rows that were tested.

// coverage is what a run keeps for that, where the rows are all its ranges. Their totals will not do,
// since ranges nest.
type coverage struct {
	paths []path
	// time is the processes' time from first to last range or op, and work the sum of the ops.
	time, work int64
}

// path is a name under a chain of others, with the elapsed time of its instances and the sum of their own ops.
type path struct {
	parent     int32
	label      trace.Label
	time, work int64
}

// newCoverage takes the elapsed time of each range. Processes without an op, such as loaders, count only if all are so.
func newCoverage(m *model.Model, elapsed []int64) *coverage {
	paths, pathOf := m.Paths()
	c := &coverage{}
	for _, p := range paths {
		c.paths = append(c.paths, path{parent: p.Parent, label: m.Names[p.Name]})
	}
	extents := model.Filled(len(m.Trace.Processes), interval.Nothing)
	running := m.Running()
	for i := range m.Ranges.Len() {
		process := m.ProcessOf(m.Ranges.At(i).Thread())
		if running[process].Count() > 0 || !m.HasOps() {
			c.paths[pathOf[i]].time += elapsed[i]
			extents[process] = extents[process].Hull(model.RangeSpan(m.Ranges.At(i)))
		}
	}
	ownerOf := m.Owners()
	for i := range m.Trace.Ops {
		if !m.OpSelected(i) {
			continue
		}
		op := &m.Trace.Ops[i]
		process := m.Trace.GPUs[op.GPU].Process
		extents[process] = extents[process].Hull(model.OpSpan(op))
		c.work += op.End - op.Start
		if owner := ownerOf(i); owner != model.None {
			c.paths[pathOf[owner]].work += op.End - op.Start
		}
	}
	for _, extent := range extents {
		c.time += extent.Len()
	}
	return c
}

// share is the lesser of two: that of the time, and that of the GPU's work. By time alone, a range that polls on
// another thread would cover any run. By work alone, one small kernel would cover a run that is all on the CPU.
func (c *coverage) share(settled map[trace.Label]bool) float64 {
	covered := make([]bool, len(c.paths))
	var time, work int64
	for i, p := range c.paths { // a parent comes before its children
		inCovered := p.parent != model.None && covered[p.parent]
		covered[i] = inCovered || settled[p.label]
		if covered[i] {
			work += p.work
		}
		if covered[i] && !inCovered {
			time += p.time
		}
	}
	share := min(float64(time)/float64(max(c.time, 1)), 1)
	if c.work > 0 {
		share = min(share, float64(work)/float64(c.work))
	}
	return share
}

// compared gives the share of each side's time that lies in the settled ones of some rows.
func (p pair) compared(rows []Row) (base, changed float64) {
	settled := map[trace.Label]bool{}
	for i := range rows {
		settled[rows[i].Label] = rows[i].Settled()
	}
	shareOf := func(runs []Run, sideOf func(*Test) *Side) float64 {
		if runs[0].coverage == nil {
			return shareOfTotals(rows, sideOf)
		}
		var sum float64
		for _, run := range runs {
			sum += run.coverage.share(settled)
		}
		return sum / float64(len(runs))
	}
	base = shareOf(p.base, func(t *Test) *Side { return &t.Base })
	changed = shareOf(p.changed, func(t *Test) *Side { return &t.New })
	return base, changed
}

// shareOfTotals is for kernels, and for the ranges that the user picked. If none takes time, it counts them.
func shareOfTotals(rows []Row, sideOf func(*Test) *Side) float64 {
	var time, settledTime, count, settledCount int64
	for i := range rows {
		for _, t := range rows[i].tests() {
			time += sideOf(t).Total
			count += sideOf(t).Count
			if t.Settled() {
				settledTime += sideOf(t).Total
				settledCount += sideOf(t).Count
			}
		}
	}
	if time == 0 {
		return float64(settledCount) / float64(max(count, 1))
	}
	return float64(settledTime) / float64(time)
}
