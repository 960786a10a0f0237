package meter

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
)

// layout is a model's selected ops in lanes. All meters of the model share it, and none changes it.
type layout struct {
	lanes   []*lane
	sources []source
	// admits has, for each thread, the sources whose launches its ranges own. Its own is the first.
	admits  [][]*source
	overlap []overlapKind // per op
	// allThreads has each process's launches from any thread. It is nil where every range admits them all anyway.
	allThreads [][]*launchSums
	// summed counts those.
	summed int
	// skew is the most by which an op starts before its launch.
	skew int64
}

// source is what a range admits launches from: a thread or, under scope Process, a process.
type source struct {
	id    int32
	lanes []*lane
	// lost has the times of its launches that left no op.
	lost []int64
}

var layoutOf = model.PerSelection(layOut)

func layOut(m *model.Model) *layout {
	t := m.Trace
	l := &layout{}
	l.findSources(m)
	l.reserveLanes(m)
	l.fillLanes(m)
	l.numberLanes()
	parallel.Each(len(l.lanes), func(i int) { l.lanes[i].sortByTime() })
	parallel.Each(len(l.lanes), func(i int) { l.lanes[i].summarise(m.Facts, l.overlap) })
	l.sumAllThreads(m)
	for _, call := range quality.SelectedLosses(m).Lost {
		s := l.sourceOf(t.Calls[call].Thread)
		s.lost = append(s.lost, t.Calls[call].Start)
	}
	return l
}

func (l *layout) sourceOf(thread int32) *source { return l.admits[thread][0] }

// findSources makes the sources, and finds which of them each thread admits.
func (l *layout) findSources(m *model.Model) {
	t := m.Trace
	l.sources = make([]source, max(len(t.Threads), len(t.Processes)))
	for id := range l.sources {
		l.sources[id].id = int32(id)
	}
	l.admits = make([][]*source, len(t.Threads))
	for thread := range int32(len(t.Threads)) {
		own := thread
		if m.Scope == model.Process {
			own = m.ProcessOf(thread)
		}
		l.admits[thread] = []*source{&l.sources[own]}
	}
	for thread := range int32(len(t.Threads)) {
		if host := m.Lender(thread); host != model.None && m.Scope == model.Auto {
			l.admits[host] = append(l.admits[host], l.sourceOf(thread))
		}
	}
}

// reserveLanes makes the larger lanes, with about the room that they need. Growing them would take most of the
// layout's time, and counting all ops a third of it, since each has to fetch its call.
func (l *layout) reserveLanes(m *model.Model) {
	const slack = 8 // an eighth more than the sample suggests
	for i := 0; i < len(m.Trace.Ops); i += sampleStride {
		if lane, _ := l.laneOf(m, i); lane != nil {
			lane.size += sampleStride
		}
	}
	for _, lane := range l.lanes {
		room := lane.size + lane.size/slack
		lane.times = make([]int64, 0, room)
		lane.ops = make([]int32, 0, room)
	}
}

// fillLanes puts each op in its lane, and finds which ops overlap.
func (l *layout) fillLanes(m *model.Model) {
	ops := m.Trace.Ops
	overlaps := newOverlapFinder(m.Trace)
	for i := range ops {
		if lane, launched := l.laneOf(m, i); lane != nil {
			lane.times = append(lane.times, launched)
			lane.ops = append(lane.ops, int32(i))
			l.skew = max(l.skew, launched-ops[i].Start)
			overlaps.add(int32(i), &ops[i], lane, launched)
		}
	}
	l.overlap = overlaps.finish()
}

// numberLanes puts them in the order of their first ops. Lists of ops and projections follow it, and must not depend
// on what the sample met.
func (l *layout) numberLanes() {
	byFirstOp := func(a, b *lane) int { return cmp.Compare(a.ops[0], b.ops[0]) }
	slices.SortFunc(l.lanes, byFirstOp)
	for i := range l.sources {
		slices.SortFunc(l.sources[i].lanes, byFirstOp)
	}
	offset := 0
	for id, lane := range l.lanes {
		lane.id = int32(id)
		lane.offset = int32(offset)
		offset += len(lane.ops)
	}
}

// laneOf gives an op's lane, which it adds if that is new. It is nil for an op that no range can own.
func (l *layout) laneOf(m *model.Model, op int) (_ *lane, launched int64) {
	at := m.Launch(op)
	if at.Thread == model.None || !m.OpSelected(op) {
		return nil, 0
	}
	gpu := m.Trace.Ops[op].GPU
	s := l.sourceOf(at.Thread)
	for _, lane := range s.lanes {
		if lane.gpu == gpu {
			return lane, at.Time
		}
	}
	added := &lane{source: s.id, gpu: gpu}
	s.lanes = append(s.lanes, added)
	l.lanes = append(l.lanes, added)
	return added, at.Time
}
