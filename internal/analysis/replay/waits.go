package replay

import (
	"strings"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// linkWait joins the end of a stop to the ops that it waited for.
func (f *streamFollower) linkWait(s *stop, call *trace.Call, use *trace.StreamUse) {
	waitFor := func(op int32, kind edgeKind, doubt doubt) {
		f.link(edge{from: f.endOf(op), to: s.leave, kind: kind, doubt: doubt})
	}
	switch {
	case s.kind == copying:
		waitFor(s.culprit, returns, 0)
	case s.kind == polling && s.culprit != model.None:
		waitFor(s.culprit, returns, inferred)
	case s.kind == launching && s.culprit != model.None:
		waitFor(s.culprit, unblocks, 0)
	case s.kind == blocked:
		waitFor(s.culprit, unblocks, inferred)
	case s.kind == synchronising || s.kind == freeing:
		kind := returns
		if s.kind == freeing {
			kind = unblocks
		}
		ops, doubt := f.awaitedBy(call, use)
		for _, op := range ops {
			// An op that ends well after the call was not waited for, whatever the call's name says.
			if f.Trace.Ops[op].End <= s.End+max(slack, s.Len()/10) {
				waitFor(op, kind, doubt)
			}
		}
		if op := f.unnamedCause(s); op != model.None {
			waitFor(op, kind, inferred)
		}
	}
}

// awaitedBy lists the ops that a call waits for, by its name and by the export's row on it, which may be nil.
func (f *streamFollower) awaitedBy(call *trace.Call, use *trace.StreamUse) ([]int32, doubt) {
	process := f.ProcessOf(call.Thread)
	switch name := f.Classes[call.Name].Name; {
	case strings.Contains(name, "EventSync"):
		if use == nil {
			return nil, 0
		}
		ops, _ := f.recorded(process, use)
		return ops, 0
	case strings.Contains(name, "StreamSync"):
		if use != nil && use.Stream >= 0 {
			s := f.named(process, use)
			return f.withBarriers(process, s, s.pending()), 0
		}
		s := f.lastUsed[call.Thread]
		switch {
		case s == nil:
			return nil, 0
		case len(f.recent[process]) == 1:
			return s.pending(), 0
		}
		return s.pending(), inferred
	}
	var ops []int32
	hasSeveral := len(f.gpusOf[process]) > 1
	for _, s := range f.recent[process] {
		if !hasSeveral || f.isCurrent(s.gpu, call.Thread, use) {
			ops = append(ops, s.pending()...)
		}
	}
	return ops, 0
}

// isCurrent reports whether a GPU is the one that a call on the whole device was about.
func (f *streamFollower) isCurrent(gpu, thread int32, use *trace.StreamUse) bool {
	if use != nil && use.Device >= 0 {
		return f.Trace.GPUs[gpu].Device == use.Device
	}
	return f.lastUsed[thread] != nil && f.lastUsed[thread].gpu == gpu
}

// unnamedCause is the last op to end during a long wait that no known edge explains, or model.None.
func (f *streamFollower) unnamedCause(s *stop) int32 {
	if s.Len() < longCall || f.explainedUntil(s.leave) > s.Start {
		return model.None
	}
	gpus := f.gpusOf[f.ProcessOf(s.thread)]
	op := f.lastToEnd(gpus, s.End+slack, func(op *trace.Op) bool { return op.Start < s.End && f.launched(op) < s.End })
	if op == model.None || f.Trace.Ops[op].End <= s.Start {
		return model.None
	}
	return op
}
