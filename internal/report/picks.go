package report

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/timeline"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/trace"
)

// pickedLayer has the single events that the rows of tables lead to, so that a jump finds them where detail is
// reduced: those at a row's time, and the first and longest of each name.
func (p painter) pickedLayer() *timeline.Layer {
	starts := map[int64]bool{}
	for _, span := range p.rowEvents {
		starts[span.Start] = true
	}
	m := p.model
	ranges := pickRanges(m)
	ops := pickOps(m, p.Naming)
	calls := map[timeline.Class][]bool{
		timeline.CUDA: pickCalls(m, m.Trace.Calls),
		timeline.MPI:  pickCalls(m, m.Trace.MPICalls),
		timeline.OS:   pickCalls(m, m.Trace.OSCalls),
	}
	picks := func(lane *timeline.Lane, s timeline.Slice) bool {
		switch lane.Class {
		case timeline.Range:
			return ranges[s.Index] || starts[s.Start]
		case timeline.Projection:
			return ranges[s.Index]
		case timeline.Gap:
			return starts[s.Start]
		case timeline.CUDA, timeline.MPI, timeline.OS:
			return calls[lane.Class][s.Index] || s.Len() >= p.MinGap && starts[s.Start]
		}
		return ops[s.Index]
	}
	return &timeline.Layer{Span: p.extent, Picks: picks}
}

func pickRanges(m *model.Model) []bool {
	byName := make(namesakes, len(m.Names))
	for i := range m.Ranges.Len() {
		r := m.Ranges.At(i)
		byName[m.NameID(r)].add(i, r.End-r.Start)
	}
	return byName.picked(m.Ranges.Len())
}

func pickOps(m *model.Model, naming symbol.Naming) []bool {
	ids := map[string]int{}
	var idOfShape []int
	for _, name := range symbol.Names(m.Trace, naming) {
		if _, known := ids[name]; !known {
			ids[name] = len(ids)
		}
		idOfShape = append(idOfShape, ids[name])
	}
	byName := make(namesakes, len(ids))
	for i := range m.Trace.Ops {
		if op := &m.Trace.Ops[i]; m.OpSelected(i) {
			byName[idOfShape[op.Shape]].add(i, op.End-op.Start)
		}
	}
	return byName.picked(len(m.Trace.Ops))
}

func pickCalls(m *model.Model, calls []trace.Call) []bool {
	byName := make(namesakes, len(m.Classes))
	for i := range calls {
		if call := &calls[i]; m.CallSelected(call) {
			byName[call.Name].add(i, call.End-call.Start)
		}
	}
	return byName.picked(len(calls))
}

// namesake is what is known of the events with one name. First and longest are indices of events.
type namesake struct {
	count, first, longest int
	most, total           int64
}

func (n *namesake) add(index int, length int64) {
	if n.count == 0 {
		n.first = index
	}
	if n.count == 0 || length > n.most {
		n.longest = index
		n.most = length
	}
	n.count++
	n.total += length
}

type namesakes []namesake

// picked marks, among so many events, the first and the longest of as many names as a table has rows.
func (all namesakes) picked(events int) []bool {
	all = slices.DeleteFunc(all, func(n namesake) bool { return n.count == 0 })
	slices.SortStableFunc(all, func(a, b namesake) int { return cmp.Compare(b.total, a.total) })
	marked := make([]bool, events)
	for _, n := range all[:min(len(all), mostRows)] {
		marked[n.first] = true
		marked[n.longest] = true
	}
	return marked
}
