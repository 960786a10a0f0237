package check

import (
	"fmt"
	"math"

	"github.com/nsysq/nsysq/internal/analysis/classes"
	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

var smallGrids = Rule{
	Code: "small-grids",
	Doc: "Kernels have blocks for at most half of the GPU's multiprocessors, and no other runs beside them. " +
		"At stake: the unused share of their time beyond the first 10 µs.",
	needs:  needsHardware,
	find:   findSmallGrids,
	remedy: &remedy{assumes: "their work were spread evenly over the GPU", change: fullerGrids},
}

// fullerGrids takes from each launch of a shape the share that all of them waste.
func fullerGrids(p *pricer, _ *Finding) replay.Change {
	return replay.FasterOps{Of: func(m *model.Model) func(*trace.Op) float64 {
		wasted := tallyGrids(m, p.Options).wasted
		totals := make([]int64, len(wasted))
		for _, i := range m.SelectedOps(trace.Kernel) {
			op := &m.Trace.Ops[i]
			totals[op.Shape] += op.End - op.Start
		}
		return func(op *trace.Op) float64 {
			if op.Kind != trace.Kernel || wasted[op.Shape] == 0 {
				return 0
			}
			return float64(totals[op.Shape]) / float64(totals[op.Shape]-wasted[op.Shape])
		}
	}}
}

const (
	// mostFill is the blocks per multiprocessor up to which a grid is small.
	mostFill = 0.5
	// leastKernel is about what a kernel takes however many blocks share its work.
	leastKernel = 10_000
)

// gridTally is the kernels whose small grid costs time.
type gridTally struct {
	launches, time int64
	// These have an entry per shape.
	wasted   []int64
	gpuOf    []int32
	readings []classes.Reading
}

func tallyGrids(m *model.Model, o Options) *gridTally {
	t := m.Trace
	tally := &gridTally{
		wasted:   make([]int64, len(t.Shapes)),
		gpuOf:    make([]int32, len(t.Shapes)),
		readings: readingsOf(m.Facts),
	}
	if o.CommKernels != nil {
		tally.readings = classes.OfShapes(t, classes.WithComm(nil, o.CommKernels))
	}
	for _, sharers := range m.Groups(model.MergeCertain) {
		if isDescribed(t.GPUs[sharers[0]]) {
			eachAlone(m, sharers, func(op *trace.Op, alone int64) { tally.add(t, op, alone) })
		}
	}
	return tally
}

func findSmallGrids(c *checker) []Finding {
	t := c.Trace
	tally := tallyGrids(c.Model, c.Options)
	var atStake int64
	for _, wasted := range tally.wasted {
		atStake += wasted
	}
	if !c.matters(atStake, c.observed) {
		return nil
	}
	worst := costliest(t, tally.wasted)
	grid := t.Shapes[worst.shape].Grid
	return []Finding{{
		AtStake: min(atStake, c.observed),
		Of:      c.observed,
		Evidence: fmt.Sprintf("In %s, which took %s, most of the GPU had no work. Worst is %s, with %s for %s.",
			human.Plural(tally.launches, "kernel run"), human.Duration(tally.time), worst.name,
			human.Plural(grid[0]*grid[1]*grid[2], "block"),
			human.Plural(t.GPUs[tally.gpuOf[worst.shape]].Multiprocessors.Count, "multiprocessor")),
		Cure: "Divide the work among more blocks, work on larger batches, or run independent kernels on several streams.",
	}}
}

// add passes over communication, which takes few blocks on purpose.
func (g *gridTally) add(t *trace.Trace, op *trace.Op, alone int64) {
	if alone <= leastKernel {
		return
	}
	fill := kernels.SettingOf(t, op).BlocksPerMultiprocessor()
	if math.IsNaN(fill) || fill > mostFill || g.readings[op.Shape].Class == classes.Communication {
		return
	}
	g.launches++
	g.time += alone
	g.wasted[op.Shape] += int64(float64(alone-leastKernel) * (1 - fill))
	g.gpuOf[op.Shape] = op.GPU
}

// eachAlone visits the selected kernels of a physical GPU, with the time in which no other ran.
func eachAlone(m *model.Model, sharers []int32, visit func(op *trace.Op, alone int64)) {
	// Of the kernels so far, only the last to end can still be alone, and only after othersEnd.
	last := int32(model.None)
	var alone int64
	othersEnd := int64(math.MinInt64)
	ops := m.Trace.Ops
	countUntil := func(t int64) { alone += max(min(t, ops[last].End)-max(othersEnd, ops[last].Start), 0) }
	finishLast := func() {
		if ops[last].Kind == trace.Kernel && m.OpSelected(int(last)) {
			visit(&ops[last], alone)
		}
	}
	for _, i := range m.OpsOnAll(sharers) {
		if !model.Computes(&ops[i]) {
			continue
		}
		if last == model.None {
			last = i
			continue
		}
		countUntil(ops[i].Start)
		othersEnd = max(othersEnd, min(ops[i].End, ops[last].End))
		if ops[i].End > ops[last].End {
			finishLast()
			last = i
			alone = 0
		}
	}
	if last != model.None {
		countUntil(math.MaxInt64)
		finishLast()
	}
}
