package model

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/trace"
)

// openRange is a range on a stack.
type openRange struct {
	end   int64
	index int32
}

// stack holds ranges in the order of Model.Ranges, so the innermost open one is on top.
// Ranges may cross, so a closed one may lie under an open one. It stays until it surfaces.
type stack []openRange

// innermost drops from the top what has closed by a time, and gives the range that is then there, or None.
func (s *stack) innermost(time int64) int32 {
	open := *s
	for len(open) > 0 && open[len(open)-1].end <= time {
		open = open[:len(open)-1]
	}
	*s = open
	if len(open) == 0 {
		return None
	}
	return open[len(open)-1].index
}

func (s *stack) push(time int64, r openRange) {
	s.innermost(time)
	*s = append(*s, r)
}

// Sweep answers "which range would own a launch made here?" for times that never go back.
// It passes over the ranges once, however often it is asked.
type Sweep struct {
	model *Model
	// ranges are those to pass, and indices their places in the model's, or nil if those are the same.
	ranges  *trace.RangeList
	indices []int32
	// next is the first of them that has not been passed. None of the rest starts before nextStart.
	next      int
	nextStart int64
	// processes is used only under scope Process.
	threads, processes []stack
	// places is nil, unless there are stacks for one process alone. It then has each thread's index in threads.
	places []int32
}

// NewSweep starts before the first range.
func NewSweep(m *Model) *Sweep {
	return &Sweep{
		model:     m,
		ranges:    m.Ranges,
		nextStart: interval.Always.Start,
		threads:   make([]stack, len(m.Trace.Threads)),
		processes: make([]stack, len(m.Trace.Processes)),
	}
}

// fewProcesses is how many may each pass over the ranges of all, which spares a copy of those.
const fewProcesses = 4

// NewSweepOf is a sweep that is asked only about one process. Plain ones for each of a thousand processes would each
// pass the ranges of all.
func NewSweepOf(m *Model, process int32) *Sweep {
	if len(m.Trace.Processes) <= fewProcesses {
		return NewSweep(m)
	}
	own := rangesByProcess(m)[process]
	return &Sweep{
		model:     m,
		ranges:    trace.NewRangeList(own.ranges),
		indices:   own.indices,
		nextStart: interval.Always.Start,
		threads:   make([]stack, len(m.ThreadsOf(process))),
		processes: make([]stack, 1),
		places:    threadsByProcess(m.Facts).places,
	}
}

func (s *Sweep) ofThread(thread int32) *stack {
	if s.places != nil {
		thread = s.places[thread]
	}
	return &s.threads[thread]
}

func (s *Sweep) ofProcessOf(thread int32) *stack {
	if s.places != nil {
		return &s.processes[0]
	}
	return &s.processes[s.model.ProcessOf(thread)]
}

type ownRanges struct {
	ranges  []trace.Range
	indices []int32
}

var rangesByProcess = PerSelection(func(m *Model) []ownRanges {
	all := make([]ownRanges, len(m.Trace.Processes))
	for i := range m.Ranges.Len() {
		own := &all[m.ProcessOf(m.Ranges.At(i).Thread())]
		own.ranges = append(own.ranges, m.Ranges.At(i))
		own.indices = append(own.indices, int32(i))
	}
	return all
})

// Owner is the innermost owner of a launch at that point, or None.
// The thread's own ranges come first, then its lender's, then those of its process.
func (s *Sweep) Owner(at Point) int32 {
	m := s.model
	if at.Time >= s.nextStart {
		s.advance(at.Time)
	}
	owner := s.ofThread(at.Thread).innermost(at.Time)
	if owner != None {
		return owner
	}
	if host := m.Lender(at.Thread); host != None {
		owner = s.ofThread(host).innermost(at.Time)
	}
	if owner == None && m.Scope == Process {
		owner = s.ofProcessOf(at.Thread).innermost(at.Time)
	}
	return owner
}

// advance passes the ranges that have started by a time, and stacks those that are still open.
func (s *Sweep) advance(time int64) {
	m := s.model
	ranges := s.ranges
	next := s.next
	s.nextStart = interval.Always.End
	for ; next < ranges.Len(); next++ {
		r := ranges.At(next)
		if r.Start > time {
			s.nextStart = r.Start
			break
		}
		if r.End <= time {
			continue
		}
		open := openRange{r.End, int32(next)}
		if s.indices != nil {
			open.index = s.indices[next]
		}
		s.ofThread(r.Thread()).push(time, open)
		if m.Scope == Process {
			s.ofProcessOf(r.Thread()).push(time, open)
		}
	}
	s.next = next
}

// Divide splits a span of a thread's time among its innermost owners, in order.
func (s *Sweep) Divide(thread int32, span interval.Span, visit func(part interval.Span, owner int32)) {
	part := interval.Span{Start: span.Start, End: span.Start}
	current := int32(None)
	for part.End < span.End {
		owner := s.Owner(Point{part.End, thread})
		if owner != current && !part.Empty() {
			visit(part, current)
			part.Start = part.End
		}
		current = owner
		// The owner can change only where it ends, or where another range starts.
		part.End = min(span.End, s.nextStart)
		if owner != None {
			part.End = min(part.End, s.model.Ranges.At(int(owner)).End)
		}
	}
	if !part.Empty() {
		visit(part, current)
	}
}
