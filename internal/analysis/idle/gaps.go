package idle

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
)

// gapWalk finds and explains the gaps of one GPU, or of several that were merged.
type gapWalk struct {
	*locator
	options Options
	blamer  blamer

	index   int     // in Report.GPUs
	members []int32 // the GPUs
	ops     []int32 // of them all, by start

	shares shares
	// witness is nil unless Options.Evidence is set.
	witness *witness

	gpu    GPU
	gaps   []Gap
	places places
}

func newGapWalk(m *model.Model, options Options, index int, gpus []int32, threadLayers []*layers) *gapWalk {
	w := &gapWalk{
		locator: newLocator(m, gpus),
		options: options,
		blamer:  newBlamer(m, threadLayers),
		index:   index,
		members: gpus,
		ops:     m.OpsOnAll(gpus),
		shares:  newShares(),
		places:  places{},
	}
	if options.Evidence {
		w.witness = newWitness(m, gpus)
	}
	if options.Functions {
		w.blamer.sampler = newSampler(m.Facts)
	}
	return w
}

// countListed says how much room walk needs.
func (w *gapWalk) countListed() int {
	listed := 0
	w.eachPart(w.ops, func(part interval.Span, _ model.Gap) {
		if part.Len() >= w.options.MinGap {
			listed++
		}
	})
	return listed
}

// walk explains every gap, and appends the listed ones to gaps, which has room for them.
func (w *gapWalk) walk(gaps []Gap) {
	w.gaps = gaps
	w.eachPart(w.ops, func(part interval.Span, of model.Gap) {
		w.explain(part, of.Previous, w.firstLaunched(of.Following))
	})
	w.describeGPU()
	if w.blamer.sampler != nil {
		w.gpu.Functions = w.blamer.sampler.functions(w.options.Callers)
	}
	if w.witness != nil {
		w.gpu.Evidence = w.witness.evidence()
	}
}

// describeGPU fills in all that is not counted gap by gap.
func (w *gapWalk) describeGPU() {
	m := w.model
	g := &w.gpu
	extent := interval.Nothing
	life := interval.Nothing
	for _, gpu := range w.members {
		process := m.Trace.GPUs[gpu].Process
		g.PIDs = append(g.PIDs, m.PID(process))
		extent = extent.Hull(m.Busy(gpu).Extent())
		life = life.Hull(m.Lifetimes()[process])
	}
	watchedIn := func(start, end int64) interval.Set {
		return interval.Set{}.Add(interval.Span{Start: start, End: end}).Intersect(w.watched)
	}
	observed := watchedIn(extent.Start, extent.End)
	first := &m.Trace.GPUs[w.members[0]]
	g.Members = w.members
	g.Device = first.Device
	g.Model = first.Model
	g.Start = observed[0].Start
	g.End = observed[len(observed)-1].End
	g.Busy = observed.Len() - g.Idle
	g.Before = watchedIn(life.Start, extent.Start).Len()
	g.After = watchedIn(extent.End, life.End).Len()
}

func (w *gapWalk) explain(span interval.Span, previous, next int32) {
	gap := Gap{GPU: w.index, Start: span.Start, Duration: span.Len(), Previous: previous, Next: next}
	ops := w.model.Trace.Ops
	gap.PreviousShape = ops[previous].Shape
	gap.NextShape = ops[next].Shape
	launch := ops[next].Launch
	if launch != model.None {
		gap.Held = max(min(span.End, w.model.Trace.Calls[launch].End)-span.Start, 0)
	}
	if w.witness == nil {
		w.blamer.blame(span, launch, &gap.Causes, nil)
	} else {
		w.blamer.blame(span, launch, &gap.Causes, &w.witness.byCall)
		w.witness.observe(&gap)
	}
	g := &w.gpu
	g.Gaps++
	g.Idle += gap.Duration
	g.Causes.Add(&gap.Causes)

	listed := gap.Duration >= w.options.MinGap
	if listed || w.options.ByRange {
		gap.Range = w.locate(span, launch)
	}
	if listed {
		g.ListedGaps++
		g.Listed += gap.Duration
		w.gaps = append(w.gaps, gap)
	}
}
