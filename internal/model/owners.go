package model

import (
	"math"

	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/trace"
)

type openRange struct {
	end   int64
	index int32
}

// stack holds ranges in the order of Model.Ranges, so the innermost open one is on top.
// A closed range under an open one stays until it surfaces.
type stack []openRange

func (s *stack) top(t int64) int32 {
	open := *s
	for len(open) > 0 && open[len(open)-1].end <= t {
		open = open[:len(open)-1]
	}
	if *s = open; len(open) == 0 {
		return None
	}
	return open[len(open)-1].index
}

func (s *stack) push(start int64, r openRange) {
	s.top(start)
	*s = append(*s, r)
}

// Sweep answers "which range would own a launch made here?" for times that never go back.
type Sweep struct {
	model              *Model
	next               int
	threads, processes []stack
}

// NewSweep starts before the first range.
func (m *Model) NewSweep() *Sweep {
	return &Sweep{model: m, threads: make([]stack, len(m.Trace.Threads)), processes: make([]stack, len(m.Trace.Processes))}
}

// Owner is the innermost owner of a launch at that point, or None.
func (s *Sweep) Owner(at Point) int32 {
	m := s.model
	ranges, next := m.Ranges, s.next
	for ; next < len(ranges) && ranges[next].Start <= at.Time; next++ {
		if r := &ranges[next]; r.End > at.Time {
			s.threads[r.Thread()].push(at.Time, openRange{r.End, int32(next)})
			if m.Scope == Process {
				s.processes[m.ProcessOf(r.Thread())].push(at.Time, openRange{r.End, int32(next)})
			}
		}
	}
	s.next = next
	owner := s.threads[at.Thread].top(at.Time)
	if owner != None {
		return owner
	}
	if host := m.lender(at.Thread); host != None {
		owner = s.threads[host].top(at.Time)
	}
	if owner == None && m.Scope == Process {
		owner = s.processes[m.ProcessOf(at.Thread)].top(at.Time)
	}
	return owner
}

// Divide splits a span of a thread's time among its innermost owners, in order.
func (s *Sweep) Divide(thread int32, span interval.Span, visit func(part interval.Span, owner int32)) {
	ranges := s.model.Ranges
	part, current := interval.Span{Start: span.Start, End: span.Start}, int32(None)
	for part.End < span.End {
		owner := s.Owner(Point{part.End, thread})
		if owner != current && !part.Empty() {
			visit(part, current)
			part.Start = part.End
		}
		current, part.End = owner, span.End
		if owner != None {
			part.End = min(part.End, ranges[owner].End)
		}
		if s.next < len(ranges) {
			part.End = min(part.End, ranges[s.next].Start)
		}
	}
	if !part.Empty() {
		visit(part, current)
	}
}

type owners struct {
	calls  []int32
	linked []int32 // per op; nil without linking
}

// CallOwners gives, for each call, the range that owns or would own what it launches.
func (m *Model) CallOwners() []int32 { return m.owners().calls }

// Owners returns a function that gives a selected op's innermost owner, or None.
func (m *Model) Owners() func(op int) int32 {
	o, ops := m.owners(), m.Trace.Ops
	return func(op int) int32 {
		switch {
		case m.Linked(op):
			return o.linked[op]
		case ops[op].Launch == None:
			return None
		}
		return o.calls[ops[op].Launch]
	}
}

func (m *Model) findOwners() *owners {
	t := m.Trace
	o := &owners{calls: huge.Make[int32](len(t.Calls), len(t.Calls))}
	sweep := m.NewSweep()
	for i := range t.Calls {
		o.calls[i] = sweep.Owner(Point{t.Calls[i].Start, t.Calls[i].Thread})
	}
	if m.moved == nil {
		return o
	}
	var linked []int
	for op := range t.Ops {
		if m.Linked(op) {
			linked = append(linked, op)
		}
	}
	order.Stable(linked, func(a, b *int) bool { return m.moved[*a].Time < m.moved[*b].Time })
	o.linked, sweep = make([]int32, len(t.Ops)), m.NewSweep()
	for _, op := range linked {
		o.linked[op] = sweep.Owner(m.moved[op])
	}
	return o
}

// OpenAnywhere is, per process, the time in which any of its ranges is open.
func (m *Model) OpenAnywhere() []interval.Set {
	open := make([]interval.Set, len(m.Trace.Processes))
	for i := range m.Ranges {
		r := &m.Ranges[i]
		process := m.ProcessOf(r.Thread())
		open[process] = open[process].Add(RangeSpan(r))
	}
	return open
}

// Parents gives, for each range, the innermost one that holds it whole, or None. With lend, that
// may be a range of the host thread, if the scope admits the range's own thread.
func (m *Model) Parents(lend bool) []int32 {
	parents := make([]int32, len(m.Ranges))
	stacks := make([]stack, len(m.Trace.Threads))
	holder := func(thread int32, start, end int64) int32 {
		stacks[thread].top(start)
		for i := len(stacks[thread]) - 1; i >= 0; i-- {
			if open := stacks[thread][i]; open.end >= end && open.end > start {
				return open.index
			}
		}
		return None
	}
	// Without this bound, ranges that all cross each other would each search the whole stack.
	latest := filled(len(m.Trace.Threads), int64(math.MinInt64))
	for i := range m.Ranges {
		r := &m.Ranges[i]
		parents[i] = None
		if r.End <= latest[r.Thread()] {
			parents[i] = holder(r.Thread(), r.Start, r.End)
		}
		if host := m.lender(r.Thread()); lend && parents[i] == None && host != None {
			parents[i] = holder(host, r.Start, r.End)
		}
		stacks[r.Thread()].push(r.Start, openRange{r.End, int32(i)})
		latest[r.Thread()] = max(latest[r.Thread()], r.End)
	}
	return parents
}

// Path is a name under a chain of other names.
type Path struct {
	Parent int32 // index of a path, always an earlier one, or None
	Name   int32
	Depth  int32
}

// Paths finds the distinct call paths, and the one of each range.
func (m *Model) Paths() (paths []Path, pathOf []int32) {
	pathOf = m.Parents(true) // a parent comes before its children, so it can be overwritten in order
	index := map[[2]int32]int32{}
	for i, parent := range pathOf {
		path := Path{Parent: None, Name: m.NameID(&m.Ranges[i])}
		if parent != None {
			path.Parent = pathOf[parent]
			path.Depth = paths[path.Parent].Depth + 1
		}
		key := [2]int32{path.Parent, path.Name}
		id, known := index[key]
		if !known {
			id = int32(len(paths))
			index[key], paths = id, append(paths, path)
		}
		pathOf[i] = id
	}
	return paths, pathOf
}

// DeeperThan reports whether more than limit ranges nest on some thread.
func DeeperThan(t *trace.Trace, limit int) bool {
	// Nesting that deep needs a range that is still open when the limit-th after it starts.
	possible := false
	for i := 0; i+limit < len(t.Ranges) && !possible; i++ {
		possible = t.Ranges[i].End > t.Ranges[i+limit].Start
	}
	stacks := make([]stack, len(t.Threads))
	for i := 0; possible && i < len(t.Ranges); i++ {
		r := &t.Ranges[i]
		open := &stacks[r.Thread()]
		for len(*open) > 0 && (*open)[len(*open)-1].end < r.End { // one that r outlasts does not hold it
			*open = (*open)[:len(*open)-1]
		}
		if open.push(r.Start, openRange{end: r.End}); len(*open) > limit {
			return true
		}
	}
	return false
}
