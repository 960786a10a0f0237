package check

import (
	"fmt"
	"math"

	"github.com/nsysq/nsysq/internal/analysis/classes"
	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

var smallGrids = Rule{
	Code: "small-grids",
	Doc: "Kernels have blocks for at most half of the GPU's multiprocessors, and no other runs beside them. " +
		"At stake: the unused share of their time beyond the first 10 µs.",
	needs: needsHardware,
	find:  findSmallGrids,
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

func findSmallGrids(c *checker) []Finding {
	t := c.Trace
	tally := &gridTally{
		wasted:   make([]int64, len(t.Shapes)),
		gpuOf:    make([]int32, len(t.Shapes)),
		readings: readingsOf(c.Facts),
	}
	if c.CommKernels != nil {
		tally.readings = classes.OfShapes(t, classes.WithComm(nil, c.CommKernels))
	}
	for _, sharers := range c.Groups(model.MergeCertain) {
		if isDescribed(t.GPUs[sharers[0]]) {
			c.eachAlone(sharers, func(op *trace.Op, alone int64) { tally.add(t, op, alone) })
		}
	}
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

// eachAlone visits the selected kernels of a physical GPU, with the time from when all earlier ones have ended until
// the next starts.
func (c *checker) eachAlone(sharers []int32, visit func(op *trace.Op, alone int64)) {
	var last *trace.Op
	var from int64
	busyUntil := int64(math.MinInt64)
	finishLast := func(next int64) {
		if last != nil {
			visit(last, min(last.End, next)-from)
		}
	}
	for _, i := range c.OpsOnAll(sharers) {
		op := &c.Trace.Ops[i]
		if !model.Computes(op) {
			continue
		}
		finishLast(op.Start)
		last = nil
		if op.Kind == trace.Kernel && c.OpSelected(int(i)) {
			last = op
			from = max(op.Start, busyUntil)
		}
		busyUntil = max(busyUntil, op.End)
	}
	finishLast(math.MaxInt64)
}
