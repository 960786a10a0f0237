package stats

import (
	"slices"

	"github.com/nsysq/nsysq/internal/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// gapWalk finds and explains the gaps of one GPU, or of several that were merged.
type gapWalk struct {
	*model.Model
	blamer
	options      IdleOptions
	index        int
	members, ops []int32
	watched      interval.Set
	sweep        *model.Sweep
	shares       []share
	shareOf      map[*trace.Label]int

	gpu    GPU
	gaps   []Gap
	places map[*trace.Label]*Causes
}

// share is the part of one gap that lies in one range.
type share struct {
	label *trace.Label
	ns    int64
}

func newGapWalk(m *model.Model, options IdleOptions, index int, gpus []int32, threadLayers []*layers) *gapWalk {
	w := &gapWalk{Model: m, options: options, index: index, members: gpus, ops: m.OpsOn(gpus[0]), watched: m.Watching(gpus[0]),
		sweep: m.NewSweep(), shareOf: map[*trace.Label]int{}, places: map[*trace.Label]*Causes{},
		blamer: blamer{layers: threadLayers, cursors: make([]*threadCursors, len(threadLayers))}}
	for _, gpu := range gpus[1:] {
		w.ops, w.watched = slices.Concat(w.ops, m.OpsOn(gpu)), interval.Merge(w.watched, m.Watching(gpu))
		slices.Sort(w.ops)
	}
	return w
}

// eachGap visits the selected parts of the gaps, with the op before each and the ops from its end on.
func (w *gapWalk) eachGap(visit func(gap interval.Span, previous int32, following []int32)) {
	all, previous, cursor := w.Trace.Ops, w.ops[0], 0
	for k, index := range w.ops {
		op := &all[index]
		if gap := (interval.Span{Start: all[previous].End, End: op.Start}); !gap.Empty() {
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
func (w *gapWalk) walk(gaps []Gap, lives []interval.Span) {
	t, gpus, watched := w.Trace, w.members, w.watched
	extent, life := interval.Nothing, interval.Nothing
	for _, gpu := range gpus {
		process := t.GPUs[gpu].Process
		w.gpu.PIDs = append(w.gpu.PIDs, w.PID(process))
		extent, life = extent.Hull(w.Busy(gpu).Extent()), life.Hull(lives[process])
	}
	w.gaps = gaps
	w.eachGap(func(gap interval.Span, previous int32, following []int32) {
		w.explain(gap, previous, w.firstLaunched(following))
	})
	watchedIn := func(start, end int64) interval.Set {
		return interval.Set{}.Add(interval.Span{Start: start, End: end}).Intersect(watched)
	}
	observed := watchedIn(extent.Start, extent.End)
	g := &w.gpu
	g.Members, g.Device, g.Model = gpus, t.GPUs[gpus[0]].Device, t.GPUs[gpus[0]].Model
	g.Start, g.End, g.Busy = observed[0].Start, observed[len(observed)-1].End, observed.Len()-g.Idle
	g.Before, g.After = watchedIn(life.Start, extent.Start).Len(), watchedIn(extent.End, life.End).Len()
}

// firstLaunched picks, of the ops that start together with the first, the one with the earliest launch.
func (w *gapWalk) firstLaunched(ops []int32) int32 {
	all, best := w.Trace.Ops, ops[0]
	for _, i := range ops[1:] {
		if all[i].Start != all[best].Start {
			break
		}
		if uint32(all[i].Launch) < uint32(all[best].Launch) { // calls are in order, and None comes last
			best = i
		}
	}
	return best
}

func (w *gapWalk) explain(gap interval.Span, previous, next int32) {
	var launch *trace.Call
	if i := w.Trace.Ops[next].Launch; i != model.None {
		launch = &w.Trace.Calls[i]
	}
	g := &w.gpu
	g.Gaps, g.Idle = g.Gaps+1, g.Idle+gap.Len()
	listed := gap.Len() >= w.options.MinGap
	if !listed && !w.options.ByRange {
		w.blame(gap, launch, &g.Causes)
		return
	}
	found := Gap{GPU: w.index, Start: gap.Start, Duration: gap.Len(), Previous: previous, Next: next}
	w.blame(gap, launch, &found.Causes)
	g.Causes.add(&found.Causes)
	found.Range = w.locate(gap, launch, w.Trace.Ops[next].Launch)
	if listed {
		g.ListedGaps, g.Listed, w.gaps = g.ListedGaps+1, g.Listed+gap.Len(), append(w.gaps, found)
	}
}

// locate divides a gap by where the program was, and returns the range with most of it.
func (w *gapWalk) locate(gap interval.Span, launch *trace.Call, call int32) *trace.Label {
	visit := func(part interval.Span, owner int32) {
		label := w.Label(owner)
		w.addShare(label, part.Len())
		if w.options.ByRange {
			if w.places[label] == nil {
				w.places[label] = new(Causes)
			}
			w.blame(part, launch, w.places[label])
		}
	}
	w.shares = w.shares[:0]
	if launch == nil {
		visit(gap, model.None)
		return nil
	}
	w.sweep.Divide(launch.Thread, interval.Span{Start: gap.Start, End: min(gap.End, launch.Start)}, visit)
	if after := (interval.Span{Start: max(gap.Start, launch.Start), End: gap.End}); !after.Empty() {
		if launch.Start >= gap.Start { // the sweep is there already, which spares finding every call's owner
			visit(after, w.sweep.Owner(model.Point{Time: launch.Start, Thread: launch.Thread}))
		} else {
			visit(after, w.CallOwners()[call])
		}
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
	w.shareOf[label], w.shares = len(w.shares), append(w.shares, share{label, ns})
}
