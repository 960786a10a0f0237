package loop

import (
	"slices"

	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// lane is the kernels and graphs that one thread launches on one GPU.
type lane struct {
	thread, gpu int32
	kernels     int32
	work        int64
	byCode      map[int32]*series
	series      []*series
}

// leastLaneShare is of the work of its GPU's busiest lane. A thread that launches a small kernel now and
// then, beside the others, does not set the program's pace.
const leastLaneShare = 0.1

// kernelSeries lists the launches of each kernel and graph, for each lane of a process that has work of note.
func kernelSeries(m *model.Model, process int32) []*series {
	lanes := findLanes(m, process)
	workOn := map[int32]int64{}
	for _, l := range lanes {
		workOn[l.gpu] = max(workOn[l.gpu], l.work)
	}
	var all []*series
	for _, l := range lanes {
		if float64(l.work) >= leastLaneShare*float64(workOn[l.gpu]) {
			all = append(all, l.series...)
		}
	}
	return all
}

func findLanes(m *model.Model, process int32) []*lane {
	type place struct{ thread, gpu int32 }
	launches := m.Launches(process)
	codes := codesOf(m.Facts)
	var lanes []*lane
	byPlace := map[place]*lane{}
	// A graph that is traced by node launches many kernels in one call. They all start at the first one's position.
	call := int32(model.None)
	var first start
	var l *lane // the latest, which most kernels share
	for position, index := range launches.Ops {
		op := launches.Op(position)
		if op.Launch != call {
			call = op.Launch
			first = start{position: int32(position), index: model.None}
		}
		if !model.Computes(op) || !m.OpSelected(int(index)) {
			continue
		}
		here := place{launches.Call(position).Thread, op.GPU}
		if l == nil || here != (place{l.thread, l.gpu}) {
			l = byPlace[here]
		}
		if l == nil {
			l = &lane{thread: here.thread, gpu: here.gpu, byCode: map[int32]*series{}}
			byPlace[here] = l
			lanes = append(lanes, l)
		}
		if first.index == model.None {
			first.index = l.kernels
		}
		l.add(m, op, codes[op.Shape], first)
	}
	for _, l := range lanes {
		l.addAnyGrid()
	}
	return lanes
}

func (l *lane) add(m *model.Model, op *trace.Op, code int32, at start) {
	l.kernels++
	l.work += op.End - op.Start
	s := l.byCode[code]
	if s == nil {
		shape := &m.Trace.Shapes[op.Shape]
		s = &series{
			Mark:    Mark{Kind: OfKernel, Label: trace.Label{Name: shape.Name}, FullName: shape.FullName},
			process: m.ProcessOf(l.thread),
			thread:  l.thread,
			gpu:     l.gpu,
			code:    codeOf(shape),
		}
		if op.Kind == trace.Graph {
			s.Kind = OfGraph
		}
		l.byCode[code] = s
		l.series = append(l.series, s)
	}
	s.work += op.End - op.Start
	if len(s.starts) == 0 || s.starts[len(s.starts)-1].position != at.position {
		s.starts = append(s.starts, at)
	}
}

// addAnyGrid adds a series for each kernel that has several grids, with the starts of them all.
func (l *lane) addAnyGrid() {
	byName := map[string][]*series{}
	var names []string
	for _, s := range l.series {
		if s.Kind != OfKernel {
			continue
		}
		if byName[s.code.fullName] == nil {
			names = append(names, s.code.fullName)
		}
		byName[s.code.fullName] = append(byName[s.code.fullName], s)
	}
	for _, name := range names {
		if len(byName[name]) == 1 {
			continue
		}
		var starts []start
		for _, s := range byName[name] {
			starts = append(starts, s.starts...)
		}
		order.Stable(starts, func(a, b *start) bool { return a.position < b.position })
		all := byName[name][0].with(slices.Compact(starts))
		all.code.grid = anyGrid
		all.work = 0 // the others have it
		l.series = append(l.series, all)
	}
}

// codesOf numbers the codes, and gives each shape's number.
var codesOf = model.PerTrace(func(f *model.Facts) []int32 {
	numbers := make([]int32, len(f.Trace.Shapes))
	known := map[code]int32{}
	for i := range f.Trace.Shapes {
		c := codeOf(&f.Trace.Shapes[i])
		if _, found := known[c]; !found {
			known[c] = int32(len(known))
		}
		numbers[i] = known[c]
	}
	return numbers
})

// rhythm is the commonest number of its lane's kernels from one start to the next, and the share of the rounds that
// have it. Only a share of over a half is right; a lower one means that there is no rhythm.
func (s *series) rhythm() (kernels int32, share float64) {
	rounds := make([]int32, 0, len(s.starts))
	for i := 1; i < len(s.starts); i++ {
		rounds = append(rounds, s.starts[i].index-s.starts[i-1].index)
	}
	return majority(rounds)
}

// majority finds the value that over half of some values have, if there is one, by Boyer and Moore's vote:
// each value that differs from the leader cancels one of its votes, and a majority outlasts all the others.
func majority(values []int32) (leader int32, share float64) {
	votes := 0
	for _, value := range values {
		if votes == 0 {
			leader = value
		}
		if value == leader {
			votes++
		} else {
			votes--
		}
	}
	count := 0
	for _, value := range values {
		if value == leader {
			count++
		}
	}
	return leader, float64(count) / float64(max(len(values), 1))
}
