package idle

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/trace"
)

// Reach is the time whose events [Analyse] depends on beyond the selection, for a trace that has only a window.
func (o Options) Reach(m *model.Model) interval.Span {
	reach := reachOfWaits(m)
	for _, gpus := range m.Groups(model.MergeIf(o.MergeProcesses)) {
		reach = reach.Hull(reachOfGaps(m, gpus))
	}
	return reach
}

// reachOfWaits holds the calls that may be listed as waits. The op that one waited for is sought in all of it.
func reachOfWaits(m *model.Model) interval.Span {
	t := m.Trace
	reach := interval.Nothing
	add := func(call *trace.Call) {
		if span := model.CallSpan(call); lengthIn(interval.Set{}.Add(span), m.Launching(call.Thread)) > 0 {
			reach = reach.Hull(span)
		}
	}
	for i := range t.Calls {
		add(&t.Calls[i])
	}
	isBetween := betweenLaunches(t)
	for _, calls := range [][]trace.Call{t.MPICalls, t.OSCalls} {
		for i := range calls {
			if isBetween(&calls[i]) {
				add(&calls[i])
			}
		}
	}
	return reach
}

// reachOfGaps holds the launches that seem to follow lost ones, since others may have come between.
// It is all time if a gap ends with what seems a kernel's first launch, and may be slow: all later ones decide that.
func reachOfGaps(m *model.Model, gpus []int32) interval.Span {
	t := m.Trace
	losses := quality.AllLosses(m.Facts)
	mayBeSlow := map[int32]bool{}
	for _, gpu := range gpus {
		for _, first := range firstLaunches(m, gpu) {
			mayBeSlow[first.op] = first.duration > slowLaunch
		}
	}
	reach := interval.Nothing
	l := newLocator(m, gpus)
	l.eachPart(m.OpsOnAll(gpus), func(_ interval.Span, of model.Gap) {
		next := l.firstLaunched(of.Following)
		launch := t.Ops[next].Launch
		if launch == model.None {
			return
		}
		if mayBeSlow[next] {
			reach = interval.Always
		}
		if _, lost := losses.FirstBefore(launch); lost {
			reach = reach.Hull(model.CallSpan(&t.Calls[launch]))
		}
	})
	return reach
}
