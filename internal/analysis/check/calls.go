package check

import (
	"strings"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// pollPause is the longest pause between two polls of one loop.
const pollPause = 1_000_000

func (c *checker) polling() []Finding {
	t := c.Trace
	type run struct {
		interval.Span
		name  uint16
		polls int
	}
	isPoll := make([]bool, len(c.Classes))
	for i, class := range c.Classes {
		isPoll[i] = strings.Contains(class.Name, "Query")
	}
	var total, longest run
	var time int64
	finish := func(r *run) {
		if r.polls >= c.Repeats {
			if total.polls, time = total.polls+r.polls, time+r.Len(); r.Len() > longest.Len() {
				longest = *r
			}
		}
		r.polls = 0
	}
	runs := make([]run, len(t.Threads))
	for i := range t.Calls {
		call := &t.Calls[i]
		r := &runs[call.Thread]
		if r.polls > 0 && (!isPoll[call.Name] || call.Start-r.End > pollPause) {
			finish(r)
		}
		if isPoll[call.Name] && c.CallSelected(call) {
			if r.polls == 0 {
				r.Start, r.name = call.Start, call.Name
			}
			r.End, r.polls = call.End, r.polls+1
		}
	}
	for i := range runs {
		finish(&runs[i])
	}
	if total.polls == 0 {
		return nil
	}
	return c.ifMatters(min(time, c.life), c.life, "Wait with cudaEventSynchronize or cudaStreamSynchronize, or do other work between polls.",
		"Polling in a loop (%s calls, such as %s) took %s of CPU time, which other commands count as work.", human.Count(total.polls), c.Classes[longest.name].Name, human.Duration(time))
}

// firstCall is the first call of one kind in one process, and what the later ones took.
type firstCall struct {
	call         *trace.Call
	later, count int64
}

func (c *checker) slowFirstCalls() []Finding {
	t := c.Trace
	// A kernel's code is loaded at its own first launch, so each kernel is a kind of call.
	kinds := len(c.Classes) + len(t.Shapes)
	firsts := make([][]firstCall, len(t.Processes))
	note := func(call *trace.Call, kind int) {
		process := c.ProcessOf(call.Thread)
		if firsts[process] == nil {
			firsts[process] = make([]firstCall, kinds)
		}
		if f := &firsts[process][kind]; f.call == nil {
			f.call = call
		} else if f.call != call {
			f.later, f.count = f.later+call.End-call.Start, f.count+1
		}
	}
	for i := range t.Calls {
		if call := &t.Calls[i]; !c.Classes[call.Name].LaunchesCode && !c.Classes[call.Name].Sync && !c.Classes[call.Name].MovesBytes {
			note(call, int(call.Name))
		}
	}
	kindOf := map[string]int{}
	kindOfShape := make([]int, len(t.Shapes))
	for i, shape := range t.Shapes {
		if _, known := kindOf[shape.FullName]; !known {
			kindOf[shape.FullName] = len(c.Classes) + i
		}
		kindOfShape[i] = kindOf[shape.FullName]
	}
	for i := range t.Ops {
		if op := &t.Ops[i]; op.Kind == trace.Kernel && op.Launch != model.None {
			note(&t.Calls[op.Launch], kindOfShape[op.Shape])
		}
	}
	slow := make([][]interval.Span, len(t.Threads))
	var worst *firstCall
	var what string
	var worstExcess, count, total int64
	for process := range firsts {
		for kind := range firsts[process] {
			f := &firsts[process][kind]
			if f.count == 0 || !c.CallSelected(f.call) {
				continue
			}
			span, usual := model.CallSpan(f.call), f.later/f.count
			excess := span.Len() - c.Running()[int32(process)].Within(span, new(interval.Cursor)) - usual
			if excess < c.BlockedAfter || float64(excess+usual) < c.SlowFirst*float64(usual) {
				continue
			}
			// One call can be inside another, as a driver's is inside the runtime's.
			slow[f.call.Thread], count = append(slow[f.call.Thread], interval.Span{Start: span.Start, End: span.Start + excess}), count+1
			if excess > worstExcess {
				if worst, worstExcess, what = f, excess, c.Classes[f.call.Name].Name; kind >= len(c.Classes) {
					what = "launch of " + human.Clip(t.Shapes[kind-len(c.Classes)].Name)
				}
			}
		}
	}
	if worst == nil {
		return nil
	}
	for _, spans := range slow {
		total += interval.Union(spans).Len()
	}
	return c.ifMatters(min(total, c.life), c.life, "That is start-up (creating a context, loading code): warm up before timing, or leave it out with --from.",
		"The first %s took %s, against %s for later ones; %s cost %s in all.", what,
		human.Duration(worst.call.End-worst.call.Start), human.Duration(worst.later/worst.count), human.Plural(count, "slow first call"), human.Duration(total))
}
