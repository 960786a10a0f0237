// Package calls summarises CUDA, OS and MPI calls by name.
package calls

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/waits"
	"github.com/nsysq/nsysq/trace"
)

// Function is the selected calls of one name.
type Function struct {
	Name      string
	Durations sample.Sample
	Failed    int64
	// Ops and Launched are the count and the summed durations of what the calls launched.
	Ops, Launched int64
	// Running is the part of the calls' time in which an op of the process ran, and Waiting the part that is a wait.
	Running, Waiting int64
	// Sync is set if the calls are waits by their name alone.
	Sync bool
}

// Options choose the calls. The zero value takes CUDA's.
type Options struct {
	// OS takes the OS calls instead, which needs trace.OSCalls.
	OS bool
}

// Summarise groups the selected calls by name, the largest total first.
func Summarise(m *model.Model, options Options) []Function {
	g := newGrouper(m)
	if options.OS {
		g.addCalls(m.Trace.OSCalls, nil)
	} else {
		g.addCalls(m.Trace.Calls, waits.InCalls(m.Facts))
		g.addOps()
	}
	return g.ranked()
}

// SummariseMPI does the same for MPI's calls, and needs trace.MPICalls.
func SummariseMPI(m *model.Model) []Function {
	// A call with several requests or messages has a row for each.
	var calls []trace.Call
	lastOn := map[int32]trace.Call{}
	for _, call := range m.Trace.MPICalls {
		if last, follows := lastOn[call.Thread]; !follows || call != last {
			calls = append(calls, call)
		}
		lastOn[call.Thread] = call
	}
	g := newGrouper(m)
	g.addCalls(calls, nil)
	return g.ranked()
}

// Reach runs over all the selected calls. Each counts whole, and so do the ops that ran during it.
func Reach(m *model.Model) interval.Span {
	reach := interval.Nothing
	for _, calls := range [][]trace.Call{m.Trace.Calls, m.Trace.OSCalls, m.Trace.MPICalls} {
		for i := range calls {
			if m.CallSelected(&calls[i]) {
				reach = reach.Hull(model.CallSpan(&calls[i]))
			}
		}
	}
	return reach
}

// grouper has a function for every name in the trace. Versions of one function share it.
type grouper struct {
	model     *model.Model
	groupOf   []int // per name of a call
	durations sample.Groups[string]
	functions []Function // per group
}

func newGrouper(m *model.Model) *grouper {
	g := &grouper{model: m, groupOf: make([]int, len(m.Classes))}
	for name, class := range m.Classes {
		g.groupOf[name] = g.durations.Index(class.Name)
	}
	g.functions = make([]Function, len(g.durations.Keys))
	for name, class := range m.Classes {
		f := &g.functions[g.groupOf[name]]
		f.Name = class.Name
		f.Sync = class.Sync
	}
	return g
}

// addCalls counts those that are selected. If kinds is nil, none of them is a wait.
func (g *grouper) addCalls(calls []trace.Call, kinds *waits.Calls) {
	m := g.model
	covers := m.Running()
	cursors := make([]interval.Cursor, len(covers))
	for i := range calls {
		call := &calls[i]
		if !m.CallSelected(call) {
			continue
		}
		group := g.groupOf[call.Name]
		duration := call.End - call.Start
		g.durations.Values[group] = append(g.durations.Values[group], duration)

		process := m.ProcessOf(call.Thread)
		running := covers[process].Within(model.CallSpan(call), &cursors[process])
		f := &g.functions[group]
		f.Running += running
		if call.Failed() {
			f.Failed++
		}
		if kinds != nil {
			f.Waiting += timeWaited(kinds.Kind(i), duration, running)
		}
	}
}

// timeWaited is the part of a call that is a wait, given the part in which an op ran.
func timeWaited(kind waits.Kind, duration, running int64) int64 {
	switch kind {
	case waits.Sync, waits.Copy:
		return duration
	case waits.Blocked:
		return running
	}
	return 0
}

// addOps gives each selected op to the function that launched it.
func (g *grouper) addOps() {
	t := g.model.Trace
	for i := range t.Ops {
		op := &t.Ops[i]
		if op.Launch == model.None || !g.model.OpSelected(i) {
			continue
		}
		f := &g.functions[g.groupOf[t.Calls[op.Launch].Name]]
		f.Ops++
		f.Launched += op.End - op.Start
	}
}

// ranked lists the functions that were called.
func (g *grouper) ranked() []Function {
	parallel.Each(len(g.functions), func(i int) { g.functions[i].Durations = sample.Of(g.durations.Values[i]) })
	called := slices.DeleteFunc(g.functions, func(f Function) bool { return f.Durations.N == 0 })
	slices.SortFunc(called, func(a, b Function) int {
		return cmp.Or(cmp.Compare(b.Durations.Sum, a.Durations.Sum), cmp.Compare(a.Name, b.Name))
	})
	return called
}
