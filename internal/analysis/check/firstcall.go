package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/trace"
)

var slowFirstCall = Rule{
	Code: "slow-first-call",
	Doc: "The first call of a function, or launch of a kernel, takes --slow-first times the later ones. " +
		"At stake: the excess, while no op ran.",
	needs: needsCalls,
	onCPU: true,
	when:  onlyAtStart,
	find:  findSlowFirstCalls,
}

func findSlowFirstCalls(c *checker) []Finding {
	slow := c.slowFirstCalls()
	if len(slow) == 0 {
		return nil
	}
	worst := slices.MaxFunc(slow, func(a, b slowCall) int { return cmp.Compare(a.excess, b.excess) })
	total := totalExcess(slow, len(c.Trace.Threads))
	return c.ifMatters(Finding{
		AtStake: min(total, c.life),
		Of:      c.life,
		Evidence: fmt.Sprintf("The first %s took %s, against %s for later ones; %s cost %s in all.",
			c.describeKind(worst.kind), human.Duration(worst.call.End-worst.call.Start), human.Duration(worst.usual),
			human.Plural(len(slow), "slow first call"), human.Duration(total)),
		Cure: "That is start-up (creating a context, loading code): warm up before timing, " +
			"or leave it out with --skip or --from.",
	})
}

// slowCall is a first call that took far longer than the later ones of its kind.
type slowCall struct {
	call *trace.Call
	kind callKind
	// usual is the mean of the later ones, and excess what the first took beyond that while no op ran.
	usual, excess int64
}

// slowFirstCalls lists the selected ones, by process and kind.
func (c *checker) slowFirstCalls() []slowCall {
	running := c.Running()
	var slow []slowCall
	for process, kinds := range c.findFirstCalls().byProcess {
		for kind, first := range kinds {
			if first.laterCalls == 0 || !c.CallSelected(first.call) {
				continue
			}
			span := model.CallSpan(first.call)
			alone := span.Len() - running[process].Within(span, new(interval.Cursor))
			usual := first.laterTime / first.laterCalls
			excess := alone - usual
			if excess < c.BlockedAfter || float64(alone) < c.SlowFirst*float64(usual) {
				continue
			}
			slow = append(slow, slowCall{call: first.call, kind: callKind(kind), usual: usual, excess: excess})
		}
	}
	return slow
}

// totalExcess is a union on each thread, since one call can be inside another, as a driver's is inside the runtime's.
func totalExcess(slow []slowCall, threads int) int64 {
	byThread := make([][]interval.Span, threads)
	for _, s := range slow {
		excess := interval.Span{Start: s.call.Start, End: s.call.Start + s.excess}
		byThread[s.call.Thread] = append(byThread[s.call.Thread], excess)
	}
	var total int64
	for _, spans := range byThread {
		total += interval.Union(spans).Len()
	}
	return total
}

// callKind numbers what can be called for the first time: the names of calls, and after those the shapes.
// A kernel's code is loaded at its own first launch, so each kernel is a kind.
type callKind int

func (c *checker) describeKind(kind callKind) string {
	if int(kind) < len(c.Classes) {
		return c.Classes[kind].Name
	}
	shape := int(kind) - len(c.Classes)
	return "launch of " + symbol.Names(c.Trace, symbol.Distinct)[shape]
}

// kindsOfShapes gives all shapes of one kernel the kind of the first of them.
func (c *checker) kindsOfShapes() []callKind {
	kinds := make([]callKind, len(c.Trace.Shapes))
	byName := map[string]callKind{}
	for i, shape := range c.Trace.Shapes {
		if _, known := byName[shape.FullName]; !known {
			byName[shape.FullName] = callKind(len(c.Classes) + i)
		}
		kinds[i] = byName[shape.FullName]
	}
	return kinds
}

// firstCall is the first call of one kind in one process, and what the later ones took.
type firstCall struct {
	call                  *trace.Call
	laterCalls, laterTime int64
}

// firstCalls has an entry per kind for each process that made a call.
type firstCalls struct {
	kinds     int
	byProcess [][]firstCall
}

func (f *firstCalls) note(call *trace.Call, process int32, kind callKind) {
	if f.byProcess[process] == nil {
		f.byProcess[process] = make([]firstCall, f.kinds)
	}
	first := &f.byProcess[process][kind]
	switch {
	case first.call == nil:
		first.call = call
	case first.call != call: // one call can launch a kernel many times, as a graph's does
		first.laterCalls++
		first.laterTime += call.End - call.Start
	}
}

func (c *checker) findFirstCalls() *firstCalls {
	t := c.Trace
	firsts := &firstCalls{kinds: len(c.Classes) + len(t.Shapes), byProcess: make([][]firstCall, len(t.Processes))}
	for i := range t.Calls {
		call := &t.Calls[i]
		class := &c.Classes[call.Name]
		// The others take as long as the work that they ask or wait for.
		if !class.AsksForWork() && !class.Sync {
			firsts.note(call, c.ProcessOf(call.Thread), callKind(call.Name))
		}
	}
	kindOfShape := c.kindsOfShapes()
	for i := range t.Ops {
		op := &t.Ops[i]
		if op.Kind == trace.Kernel && op.Launch != model.None {
			launch := &t.Calls[op.Launch]
			firsts.note(launch, c.ProcessOf(launch.Thread), kindOfShape[op.Shape])
		}
	}
	return firsts
}
