package meter

import (
	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
)

// layout is a model's selected ops in lanes. All meters of the model share it, and none changes it.
type layout struct {
	lanes   []*lane
	sources []source
	// admits has, for each thread, the sources whose launches its ranges own. Its own is the first.
	admits  [][]int32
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
	lanes []*lane
	// lost has the times of its launches that left no op.
	lost []int64
}

var layoutOf = model.PerSelection(layOut)

func layOut(m *model.Model) *layout {
	t := m.Trace
	l := &layout{
		sources: make([]source, max(len(t.Threads), len(t.Processes))),
		admits:  findAdmitted(m),
	}
	// The numbers in launch order take the memory of the lanes' ids, and None stays.
	numbers := l.assignLanes(m)
	parallel.Each(len(l.lanes), func(i int) {
		l.lanes[i].sortByTime()
		l.lanes[i].number(numbers)
	})
	overlap, clusters := findOverlaps(t, l.lanes, numbers)
	l.overlap = overlap
	parallel.Each(len(l.lanes), func(i int) { l.lanes[i].summarise(m.Facts, overlap, clusters[i]) })
	for _, call := range quality.SelectedLosses(m).Lost {
		s := l.sourceOf(t.Calls[call].Thread)
		s.lost = append(s.lost, t.Calls[call].Start)
	}
	l.sumAllThreads(m)
	return l
}

func (l *layout) sourceOf(thread int32) *source { return &l.sources[l.admits[thread][0]] }

func findAdmitted(m *model.Model) [][]int32 {
	admits := make([][]int32, len(m.Trace.Threads))
	for thread := range int32(len(admits)) {
		if m.Scope == model.Process {
			admits[thread] = []int32{m.ProcessOf(thread)}
		} else {
			admits[thread] = []int32{thread}
		}
	}
	for thread := range int32(len(admits)) {
		if host := m.Lender(thread); host != model.None && m.Scope == model.Auto {
			admits[host] = append(admits[host], thread)
		}
	}
	return admits
}

// assignLanes puts each selected op with a launch into its lane, and gives each op's lane, or None.
// It counts first, since growing the lanes would take most of the time.
func (l *layout) assignLanes(m *model.Model) (laneOf []int32) {
	ops := m.Trace.Ops
	laneOf = huge.Make[int32](len(ops), len(ops))
	var sizes []int
	for i := range ops {
		at := m.Launch(i)
		if at.Thread == model.None || !m.OpSelected(i) {
			laneOf[i] = model.None
			continue
		}
		id := l.laneFor(l.sourceOf(at.Thread), ops[i].GPU)
		if int(id) == len(sizes) {
			sizes = append(sizes, 0)
		}
		sizes[id]++
		laneOf[i] = id
		l.skew = max(l.skew, at.Time-ops[i].Start)
	}

	offset := 0
	for id, lane := range l.lanes {
		lane.offset = int32(offset)
		lane.times = huge.Make[int64](0, sizes[id])
		lane.ops = huge.Make[int32](0, sizes[id])
		offset += sizes[id]
	}
	for i, id := range laneOf {
		if id != model.None {
			lane := l.lanes[id]
			lane.times = append(lane.times, m.Launch(i).Time)
			lane.ops = append(lane.ops, int32(i))
		}
	}
	return laneOf
}

// laneFor gives the id of a source's lane on a GPU, which it adds if there is none.
func (l *layout) laneFor(s *source, gpu int32) int32 {
	for _, lane := range s.lanes {
		if lane.gpu == gpu {
			return lane.id
		}
	}
	added := &lane{id: int32(len(l.lanes)), gpu: gpu}
	s.lanes = append(s.lanes, added)
	l.lanes = append(l.lanes, added)
	return added.id
}
