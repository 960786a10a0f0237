package idle

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
)

// Caused divides the idle time of all GPUs by where the program was, as Options.ByRange does, and needs no cause.
// It calls visit for each part that lies in a range, with the innermost instance.
func Caused(m *model.Model, visit func(owner int32, ns int64)) {
	if m.Ranges.Len() == 0 {
		return
	}
	inRange := func(part interval.Span, owner int32) {
		if owner != model.None {
			visit(owner, part.Len())
		}
	}
	eachPartOnEachGPU(m, func(l *locator, part interval.Span, launch int32) { l.divide(part, launch, inRange) })
}

// AfterLost is [Evidence.AfterLost] added over the GPUs, which takes a fraction of the time of all the causes.
func AfterLost(m *model.Model) (total int64) {
	losses := quality.AllLosses(m.Facts)
	eachPartOnEachGPU(m, func(_ *locator, part interval.Span, launch int32) {
		if launch == model.None {
			return
		}
		if lostAt, lost := losses.FirstBefore(launch); lost {
			total += cutFrom(&part, lostAt)
		}
	})
	return total
}

// eachPartOnEachGPU visits the selected parts of all gaps, each with its GPU's locator and the launch that ended it.
func eachPartOnEachGPU(m *model.Model, visit func(l *locator, part interval.Span, launch int32)) {
	locators := make([]*locator, len(m.Trace.GPUs))
	for _, gpu := range m.GPUs() {
		locators[gpu] = newLocator(m, []int32{gpu})
	}
	for gpu, gap := range m.GapsOfEachGPU {
		l := locators[gpu]
		if l == nil {
			continue
		}
		launch := m.Trace.Ops[l.firstLaunched(gap.Following)].Launch
		for _, watched := range l.watchedIn(gap.Span) {
			visit(l, gap.Clip(watched), launch)
		}
	}
}

// locator finds the gaps of one GPU, or of several that were merged, and where the program was in each.
type locator struct {
	model     *model.Model
	sweep     *model.Sweep
	watched   interval.Set
	watchedAt int
	// callOwners is nil until a gap needs it.
	callOwners []int32
}

func newLocator(m *model.Model, gpus []int32) *locator {
	l := &locator{model: m, watched: m.Watching(gpus[0])}
	if len(gpus) == 1 {
		l.sweep = model.NewSweepOf(m, m.Trace.GPUs[gpus[0]].Process)
		return l
	}
	l.sweep = model.NewSweep(m)
	for _, gpu := range gpus[1:] {
		l.watched = interval.Merge(l.watched, m.Watching(gpu))
	}
	return l
}

// eachPart visits the selected parts of the gaps between some ops. Each counts as a gap of its own.
func (l *locator) eachPart(ops []int32, visit func(part interval.Span, of model.Gap)) {
	for gap := range l.model.Gaps(ops) {
		for _, watched := range l.watchedIn(gap.Span) {
			visit(gap.Clip(watched), gap)
		}
	}
}

// watchedIn gives the spans of the selected time that reach into a gap.
func (l *locator) watchedIn(gap interval.Span) interval.Set {
	l.watchedAt = l.watched.Seek(l.watchedAt, gap.Start)
	end := l.watchedAt
	for end < len(l.watched) && l.watched[end].Start < gap.End {
		end++
	}
	return l.watched[l.watchedAt:end]
}

// firstLaunched picks, of the ops that start together with the first, the one with the earliest launch.
func (l *locator) firstLaunched(ops []int32) int32 {
	all := l.model.Trace.Ops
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

// divide splits a gap by where the program was. Until the launch, that is the launching thread's innermost range at
// each moment, and from then on the op's innermost owner. Gaps must come in order.
func (l *locator) divide(gap interval.Span, launch int32, visit func(part interval.Span, owner int32)) {
	if launch == model.None {
		visit(gap, model.None)
		return
	}
	call := &l.model.Trace.Calls[launch]
	before := interval.Span{Start: gap.Start, End: min(gap.End, call.Start)}
	l.sweep.Divide(call.Thread, before, visit)
	after := interval.Span{Start: max(gap.Start, call.Start), End: gap.End}
	if !after.Empty() {
		visit(after, l.ownerOf(launch, gap))
	}
}

// ownerOf is the innermost owner of a launch that began before a gap's end.
func (l *locator) ownerOf(launch int32, gap interval.Span) int32 {
	call := &l.model.Trace.Calls[launch]
	if call.Start >= gap.Start { // the sweep is there already, which spares finding every call's owner
		return l.sweep.Owner(model.Point{Time: call.Start, Thread: call.Thread})
	}
	if l.callOwners == nil {
		l.callOwners = l.model.CallOwners()
	}
	return l.callOwners[launch]
}
