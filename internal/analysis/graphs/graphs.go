// Package graphs times the replays of CUDA graphs, and says in which ranges their nodes were captured.
package graphs

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Parts is what a trace must be loaded with.
const Parts = trace.OpDetails | trace.GraphNodes

// Graph is the selected replays of one.
type Graph struct {
	// Number counts a trace's graphs from 1, in the order of their first replays. ID is the export's, or below 1.
	Number int
	ID     int64
	// GPU is that of its first op, and OnSeveral is set if some ran on another.
	GPU       int32
	OnSeveral bool
	// Durations run from a replay's first op to the end of its last. Launches are the lengths of the calls.
	Durations, Launches sample.Sample
	// Inside is nil if it was traced whole.
	Inside *Inside
	// Range is the innermost one around its first selected launch, or nil.
	Range *trace.Label
}

// Inside is what tracing by node shows.
type Inside struct {
	// Nodes is the ops in a replay. Idle is the time of all replays in which none of their ops ran.
	Nodes, Idle int64
}

// Report is what a trace shows of graphs.
type Report struct {
	// Graphs has the largest total first.
	Graphs []Graph
	// Cut counts the replays that are left out because the capture holds only a part of them.
	Cut int
	// Busy is the time in which the selected GPUs ran anything, and InGraphs that in which they ran an op of a graph.
	Busy, InGraphs int64
}

// Analyse takes a replay as selected if any of its ops is, and measures the whole of it.
func Analyse(m *model.Model) *Report {
	report := &Report{}
	all, cut := findGraphs(m.Facts)
	selected := func(r *replay) bool {
		return slices.ContainsFunc(r.ops, func(op int32) bool { return m.OpSelected(int(op)) })
	}
	for i, replays := range all {
		replays = slices.DeleteFunc(replays, func(r *replay) bool { return !selected(r) })
		if len(replays) > 0 {
			report.Graphs = append(report.Graphs, measure(m, i+1, replays))
		}
	}
	for _, r := range cut {
		if selected(r) {
			report.Cut++
		}
	}
	slices.SortStableFunc(report.Graphs, func(a, b Graph) int { return cmp.Compare(b.Durations.Sum, a.Durations.Sum) })
	report.addShare(m)
	return report
}

func (r *Report) addShare(m *model.Model) {
	t := m.Trace
	for gpu := range int32(len(t.GPUs)) {
		var busy, inGraphs interval.Set
		for _, i := range m.OpsOn(gpu) {
			op := &t.Ops[i]
			if !m.OpSelected(int(i)) {
				continue
			}
			busy = busy.Add(model.OpSpan(op))
			if op.Kind == trace.Graph || isNode(m.Facts, op) {
				inGraphs = inGraphs.Add(model.OpSpan(op))
			}
		}
		r.Busy += busy.Len()
		r.InGraphs += inGraphs.Len()
	}
}

func measure(m *model.Model, number int, replays []*replay) Graph {
	t := m.Trace
	firstIndex := replays[0].ops[0]
	first := &t.Ops[firstIndex]
	g := Graph{Number: number, GPU: first.GPU, Range: m.Label(m.Owners()(int(firstIndex)))}
	inside := &Inside{Nodes: int64(len(replays[0].ops))}
	var durations, launches []int64
	for _, r := range replays {
		var busy interval.Set
		for _, i := range r.ops {
			busy = busy.Add(model.OpSpan(&t.Ops[i]))
			g.OnSeveral = g.OnSeveral || t.Ops[i].GPU != g.GPU
		}
		duration := busy[len(busy)-1].End - busy[0].Start
		durations = append(durations, duration)
		inside.Idle += duration - busy.Len()
		if launch := t.Ops[r.ops[0]].Launch; launch != model.None {
			launches = append(launches, model.CallSpan(&t.Calls[launch]).Len())
		}
	}
	g.Durations = sample.Of(durations)
	g.Launches = sample.Of(launches)
	if first.Kind == trace.Graph {
		g.ID = t.Shapes[first.Shape].GraphID
	} else {
		g.Inside = inside
	}
	return g
}
