package check

import (
	"fmt"
	"math"

	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/analysis/transfers"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/trace"
)

var transferBound = Rule{
	Code:  "transfer-bound",
	Doc:   "Copies between host and device that no kernel hides take longer than all kernels. At stake: those copies.",
	needs: needsOps,
	when:  onlyIfSteady,
	find:  findTransferBound,
	remedy: &remedy{
		assumes: "no copy between host and device were left",
		change:  func(*pricer, *Finding) replay.Change { return fasterCopies(math.Inf(1), crossesBus) },
	},
}

func crossesBus(shape *trace.Shape) bool { return transfers.RouteOf(shape).CrossesBus() }

// balance holds the copies between host and device against the kernels, in unions that are added over GPUs.
type balance struct {
	// exposed is the time of copies with no kernel beside them, and hideable the part that overlap could save.
	exposed, hideable int64
	compute           int64
}

func findTransferBound(c *checker) []Finding {
	b := c.weighTransfers()
	if b.exposed <= b.compute {
		return nil
	}
	cure := "Keep data on the GPU between kernels, or move less of it."
	if c.matters(b.hideable, c.observed) {
		cure += fmt.Sprintf(" Overlapping copies and kernels on separate streams could save up to %s.",
			human.Duration(b.hideable))
	}
	verb := "cost"
	if quality.BlindSpotsOf(c.Model, c.GPUs()...).MayHideWork() {
		verb = "seem to cost"
	}
	return c.ifMatters(Finding{
		AtStake: b.exposed,
		Of:      c.observed,
		Evidence: fmt.Sprintf("Transfers %s more than compute: "+
			"%s of copies between host and device with no kernel beside them, against %s of kernels.",
			verb, human.Duration(b.exposed), human.Duration(b.compute)),
		Cure: cure,
	})
}

func (c *checker) weighTransfers() balance {
	crossing := make([]bool, len(c.Trace.Shapes))
	for i := range c.Trace.Shapes {
		crossing[i] = crossesBus(&c.Trace.Shapes[i])
	}
	gpus := c.GPUs()
	copyingOn := make([]interval.Set, len(gpus))
	var copied int64
	for i, gpu := range gpus {
		copyingOn[i] = c.timeOfShapes(gpu, crossing)
		copied += copyingOn[i].Len()
	}
	var b balance
	if !c.matters(copied, c.observed) { // even if all were exposed, so the kernels need no measuring
		return b
	}
	for i, gpu := range gpus {
		copying := copyingOn[i]
		computing := c.CoverOf(gpu, transfers.IsCompute)
		hidden := computing.WithinSet(copying)
		computed := computing.WithinSet(c.Observed(gpu))
		b.exposed += copying.Len() - hidden
		b.compute += computed
		// A copy can only hide behind kernels that hide none yet.
		b.hideable += max(min(copying.Len(), computed)-hidden, 0)
	}
	return b
}

// timeOfShapes is when a GPU ran selected ops of the shapes that are marked.
func (c *checker) timeOfShapes(gpu int32, marked []bool) interval.Set {
	var set interval.Set
	for _, i := range c.OpsOn(gpu) {
		op := &c.Trace.Ops[i]
		if marked[op.Shape] && c.OpSelected(int(i)) {
			set = set.Add(model.OpSpan(op))
		}
	}
	return set
}
