package check

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/analysis/transfers"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/internal/model/waits"
	"github.com/nsysq/nsysq/trace"
)

func (c *checker) transferBound() []Finding {
	t := c.Trace
	crosses := make([]bool, len(t.Shapes))
	for i := range t.Shapes {
		crosses[i] = transfers.RouteOf(&t.Shapes[i]).CrossesBus()
	}
	var exposed, compute, hideable int64
	for _, gpu := range c.GPUs() {
		var copying interval.Set
		for _, i := range c.OpsOn(gpu) {
			if op := &t.Ops[i]; crosses[op.Shape] && c.OpSelected(int(i)) {
				copying = copying.Add(model.OpSpan(op))
			}
		}
		if len(copying) == 0 && len(t.GPUs) == 1 {
			return nil
		}
		computing := c.CoverOf(gpu, transfers.IsCompute)
		hidden := computing.WithinSet(copying)
		computed := computing.WithinSet(c.Observed(gpu))
		exposed += copying.Len() - hidden
		compute += computed
		// A copy can only hide behind kernels that hide none yet.
		hideable += max(min(copying.Len(), computed)-hidden, 0)
	}
	if exposed <= compute {
		return nil
	}
	cure := "Keep data on the GPU between kernels, or move less of it."
	if c.matters(hideable, c.observed) {
		cure += fmt.Sprintf(" Overlapping copies and kernels on separate streams could save up to %s.", human.Duration(hideable))
	}
	verb := "cost"
	if quality.BlindSpotsOf(c.Model, c.GPUs()...).MayHideWork() {
		verb = "seem to cost"
	}
	return c.ifMatters(exposed, c.observed, cure,
		"Transfers %s more than compute: %s of copies between host and device with no kernel beside them, against %s of kernels.",
		verb, human.Duration(exposed), human.Duration(compute))
}

// smallCopy is the size below which a copy costs its latency, whatever its memory.
const smallCopy = 64_000

func (c *checker) pageableCopies() []Finding {
	var copies, bytes, time int64
	for _, i := range c.SelectedOps(trace.Memcpy) {
		op := &c.Trace.Ops[i]
		if shape := &c.Trace.Shapes[op.Shape]; model.Pageable(shape) && shape.Bytes/shape.Copies >= smallCopy && transfers.RouteOf(shape).CrossesBus() {
			copies += shape.Copies
			bytes += shape.Bytes
			time += op.End - op.Start
		}
	}
	return c.ifMatters(min(time, c.observed), c.observed, "Use pinned memory (cudaMallocHost, pin_memory=True): it is faster, and lets copies overlap other work.",
		"Pageable memory slows %s and blocks the CPU: %s in %s (%s/s).", human.Plural(copies, "copy"), human.Bytes(bytes), human.Duration(time),
		human.Bytes(int64(min(float64(bytes)/float64(max(time, 1))*1e9, 1<<62))))
}

// eachGap visits the selected ops that end a gap and have a launch, unless lost launches may have filled the gap.
func (c *checker) eachGap(visit func(gap interval.Span, next *trace.Op, launch *trace.Call)) {
	t := c.Trace
	losses := quality.AllLosses(c.Facts)
	ends, begun := make([]int64, len(t.GPUs)), make([]bool, len(t.GPUs))
	for i := range t.Ops {
		op := &t.Ops[i]
		if begun[op.GPU] && op.Start > ends[op.GPU] && op.Launch != model.None && c.OpSelected(i) {
			if _, lost := losses.FirstBefore(op.Launch); !lost {
				visit(interval.Span{Start: ends[op.GPU], End: op.Start}, op, &t.Calls[op.Launch])
			}
		}
		if !begun[op.GPU] || op.End > ends[op.GPU] {
			ends[op.GPU], begun[op.GPU] = op.End, true
		}
	}
}

func (c *checker) syncLoop() []Finding {
	var dry int
	var lost int64
	threads := waits.ByThread(c.Facts)
	cursors := make([][2]int, len(c.Trace.Threads))
	c.eachGap(func(gap interval.Span, _ *trace.Op, launch *trace.Call) {
		own := &threads[launch.Thread]
		for k, set := range [...]interval.Set{own.Sync, own.Copy} {
			at := &cursors[launch.Thread][k]
			if *at = set.Seek(*at, gap.Start-1); *at < len(set) && set[*at].Start < gap.Start && set[*at].End <= launch.Start {
				// Without the wait, the CPU would have been ahead by at most its length.
				dry, lost = dry+1, lost+min(gap.Len(), set[*at].Len())
				return
			}
		}
	})
	if dry < c.Repeats {
		return nil
	}
	return c.ifMatters(lost, c.observed, "Synchronise less often: read results (.item(), .cpu(), cudaMemcpy) later or less, and let the CPU run ahead.",
		"Synchronising in a loop let the GPU run dry %s times; running ahead could have filled up to %s of those gaps.", human.Count(dry), human.Duration(lost))
}

func (c *checker) tinyKernels() []Finding {
	var count int
	var lost, work, launching int64
	c.eachGap(func(gap interval.Span, op *trace.Op, launch *trace.Call) {
		cost := launch.End - launch.Start
		// A long launch is waiting or loading, and one that returned before the gap did not cause it.
		if op.Kind == trace.Kernel && op.End-op.Start < cost && cost < c.BlockedAfter && launch.End > gap.Start {
			count, lost, work, launching = count+1, lost+min(gap.Len(), cost), work+op.End-op.Start, launching+cost
		}
	})
	if count < c.Repeats {
		return nil
	}
	return c.ifMatters(lost, c.observed, "Fuse kernels, work on larger batches, or replay them as a CUDA graph.",
		"%s kernels are shorter than their launches while the GPU waits for them: %s of work took %s to launch.", human.Count(count), human.Duration(work), human.Duration(launching))
}
