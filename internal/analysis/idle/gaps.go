package idle

import (
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// gapWalk finds and explains the gaps of one GPU, or of several that were merged.
type gapWalk struct {
	model   *model.Model
	options Options
	blamer  blamer
	sweep   *model.Sweep

	index        int // in Report.GPUs
	members, ops []int32
	watched      interval.Set

	shares  []share
	shareOf map[*trace.Label]int
	// witness is nil unless Options.Evidence is set.
	witness *witness

	gpu    GPU
	gaps   []Gap
	places places
}

// share is the part of one gap that lies in one range.
type share struct {
	label *trace.Label
	ns    int64
}

// places is idle time by where the program was.
type places map[*trace.Label]*Causes

func (p places) at(label *trace.Label) *Causes {
	if p[label] == nil {
		p[label] = new(Causes)
	}
	return p[label]
}

func newGapWalk(m *model.Model, options Options, index int, gpus []int32, threadLayers []*layers) *gapWalk {
	w := &gapWalk{
		model:   m,
		options: options,
		blamer:  newBlamer(m, threadLayers),
		sweep:   model.NewSweep(m),
		index:   index,
		members: gpus,
		ops:     m.OpsOn(gpus[0]),
		watched: m.Watching(gpus[0]),
		shareOf: map[*trace.Label]int{},
		places:  places{},
	}
	for _, gpu := range gpus[1:] {
		w.ops = slices.Concat(w.ops, m.OpsOn(gpu))
		slices.Sort(w.ops)
		w.watched = interval.Merge(w.watched, m.Watching(gpu))
	}
	if options.Evidence {
		w.witness = newWitness(m, gpus)
	}
	return w
}

// eachGap visits the selected parts of the gaps, with the op before each and the ops from its end on.
func (w *gapWalk) eachGap(visit func(gap interval.Span, previous int32, following []int32)) {
	all := w.model.Trace.Ops
	previous := w.ops[0]
	cursor := 0
	for k, index := range w.ops {
		op := &all[index]
		gap := interval.Span{Start: all[previous].End, End: op.Start}
		if !gap.Empty() {
			cursor = w.watched.Seek(cursor, gap.Start)
			for i := cursor; i < len(w.watched) && w.watched[i].Start < gap.End; i++ {
				visit(gap.Clip(w.watched[i]), previous, w.ops[k:])
			}
		}
		if op.End > all[previous].End {
			previous = index
		}
	}
}

func (w *gapWalk) countListed() (n int) {
	w.eachGap(func(gap interval.Span, _ int32, _ []int32) {
		if gap.Len() >= w.options.MinGap {
			n++
		}
	})
	return n
}

// walk explains every gap, and appends the listed ones to gaps, which has room for them.
func (w *gapWalk) walk(gaps []Gap) {
	w.gaps = gaps
	w.eachGap(func(gap interval.Span, previous int32, following []int32) {
		w.explain(gap, previous, w.firstLaunched(following))
	})
	w.describeGPU()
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

// firstLaunched picks, of the ops that start together with the first, the one with the earliest launch.
func (w *gapWalk) firstLaunched(ops []int32) int32 {
	all := w.model.Trace.Ops
	best := ops[0]
	for _, i := range ops[1:] {
		if all[i].Start != all[best].Start {
			break
		}
		// Calls are in order, and None comes last as an unsigned number.
		if uint32(all[i].Launch) < uint32(all[best].Launch) {
			best = i
		}
	}
	return best
}

func (w *gapWalk) explain(span interval.Span, previous, next int32) {
	gap := Gap{GPU: w.index, Start: span.Start, Duration: span.Len(), Previous: previous, Next: next}
	launch := w.model.Trace.Ops[next].Launch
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

// locate divides a gap by where the program was, and returns the range with most of it.
func (w *gapWalk) locate(gap interval.Span, launch int32) *trace.Label {
	visit := func(part interval.Span, owner int32) {
		label := w.model.Label(owner)
		w.addShare(label, part.Len())
		if w.options.ByRange {
			w.blamer.blame(part, launch, w.places.at(label), nil)
		}
	}
	w.shares = w.shares[:0]
	if launch == model.None {
		visit(gap, model.None)
		return nil
	}
	call := &w.model.Trace.Calls[launch]
	w.sweep.Divide(call.Thread, interval.Span{Start: gap.Start, End: min(gap.End, call.Start)}, visit)
	after := interval.Span{Start: max(gap.Start, call.Start), End: gap.End}
	switch {
	case after.Empty():
	case call.Start >= gap.Start: // the sweep is there already, which spares finding every call's owner
		visit(after, w.sweep.Owner(model.Point{Time: call.Start, Thread: call.Thread}))
	default:
		visit(after, w.model.CallOwners()[launch])
	}
	most := w.shares[0]
	for _, s := range w.shares {
		if s.ns > most.ns {
			most = s
		}
	}
	return most.label
}

func (w *gapWalk) addShare(label *trace.Label, ns int64) {
	// shareOf is never cleared, so an entry counts only if it still points at its own label.
	if i := w.shareOf[label]; i < len(w.shares) && w.shares[i].label == label {
		w.shares[i].ns += ns
		return
	}
	w.shareOf[label] = len(w.shares)
	w.shares = append(w.shares, share{label, ns})
}
