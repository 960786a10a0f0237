package model

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/trace"
)

// block is how many ops are summarised together. Shorter runs are simply added up.
const block = 32

// A source is what a range admits launches from: a thread, or under scope Process a process.
type source struct {
	lanes []*lane
	lost  []int64 // times of its lost launches
}

// A lane is the selected ops of one source on one GPU in launch order, so a range owns a run of it.
type lane struct {
	id, gpu int32
	offset  int32 // the ops of the lanes before it
	times   []int64
	ops     []int32

	// A mark stands where no group of overlapping ops is split, so unions can be subtracted there like sums.
	markAt  []int64
	marks   []Volume
	mixed   []int64         // positions of ops that overlap those of another lane
	extents []interval.Span // a segment tree over blocks
	groups  []group
}

// group is a set of ops in one lane that overlap each other.
type group struct {
	first, last int32 // positions
	excess      int64 // sum less union
}

// How an op relates to the other ops on its GPU.
const (
	alone uint8 = iota
	overlapsOwnLane
	overlapsOtherLane
)

// Volume is what adds up over ops.
type Volume struct {
	ByKind                          [4]int64
	MemcpyBytes, Backward, Autograd int64
	Busy                            int64
}

// Sum is the duration of all ops.
func (v *Volume) Sum() int64 { return v.ByKind[0] + v.ByKind[1] + v.ByKind[2] + v.ByKind[3] }

func (v *Volume) add(o *Volume, sign int64) {
	for kind := range v.ByKind {
		v.ByKind[kind] += sign * o.ByKind[kind]
	}
	v.MemcpyBytes += sign * o.MemcpyBytes
	v.Backward += sign * o.Backward
	v.Busy += sign * o.Busy
}

// count adds an op to all but Busy.
func (m *Model) count(v *Volume, index int32, op *trace.Op) {
	v.ByKind[op.Kind&3] += op.End - op.Start
	if op.Kind == trace.Memcpy {
		v.MemcpyBytes += max(m.Trace.Shapes[op.Shape].Bytes, 0)
	}
	if m.Linked(int(index)) {
		v.Backward += op.End - op.Start
	}
}

type lanes struct {
	all     []*lane
	sources []source
	admits  [][]int32 // per thread, the sources of its ranges, its own first
	overlap []uint8   // per op
	// reach holds a process's launches from all threads, where a range of some thread does not admit them all.
	reach   []*prefix
	partial []bool // per thread
	// skew is the most by which an op starts before its launch.
	skew int64
}

// prefix sums durations by launch time.
type prefix struct{ times, sums []int64 }

func (m *Model) buildLanes() *lanes {
	t := m.Trace
	ls := &lanes{sources: make([]source, max(len(t.Threads), len(t.Processes))), admits: make([][]int32, len(t.Threads))}
	sourceOf := make([]int32, len(t.Threads))
	for thread := range int32(len(t.Threads)) {
		if sourceOf[thread] = thread; m.Scope == Process {
			sourceOf[thread] = m.ProcessOf(thread)
		}
		ls.admits[thread] = []int32{sourceOf[thread]}
	}
	for thread := range int32(len(t.Threads)) {
		if host := m.lender(thread); host != None && m.Scope == Auto {
			ls.admits[host] = append(ls.admits[host], thread)
		}
	}
	laneOf := ls.assign(m, sourceOf)
	parallel.Each(len(ls.all), func(i int) { ls.all[i].sortByLaunch() })
	ls.findOverlaps(m, laneOf)
	parallel.Each(len(ls.all), func(i int) { ls.all[i].summarise(m, ls.overlap) })
	for _, i := range m.Losses().Lost {
		s := &ls.sources[sourceOf[t.Calls[i].Thread]]
		s.lost = append(s.lost, t.Calls[i].Start)
	}
	ls.findReach(m)
	return ls
}

// assign puts each selected op with a launch into its lane.
func (ls *lanes) assign(m *Model, sourceOf []int32) (laneOf []int32) {
	ops := m.Trace.Ops
	laneOf = huge.Make[int32](len(ops), len(ops))
	var sizes []int
	for i := range ops {
		at := m.Launch(i)
		if laneOf[i] = None; at.Thread == None || !m.OpSelected(i) {
			continue
		}
		s := &ls.sources[sourceOf[at.Thread]]
		k := slices.IndexFunc(s.lanes, func(l *lane) bool { return l.gpu == ops[i].GPU })
		if k < 0 {
			l := &lane{id: int32(len(ls.all)), gpu: ops[i].GPU}
			k, s.lanes, ls.all, sizes = len(s.lanes), append(s.lanes, l), append(ls.all, l), append(sizes, 0)
		}
		laneOf[i] = s.lanes[k].id
		sizes[laneOf[i]]++
		ls.skew = max(ls.skew, at.Time-ops[i].Start)
	}
	for i, l := range ls.all {
		if i > 0 {
			l.offset = ls.all[i-1].offset + int32(sizes[i-1])
		}
		l.times, l.ops = huge.Make[int64](0, sizes[i]), huge.Make[int32](0, sizes[i])
	}
	for i, id := range laneOf {
		if id != None {
			l := ls.all[id]
			l.times, l.ops = append(l.times, m.Launch(i).Time), append(l.ops, int32(i))
		}
	}
	return laneOf
}

func (l *lane) sortByLaunch() {
	if slices.IsSorted(l.times) {
		return
	}
	places := make([]int32, len(l.times))
	for i := range places {
		places[i] = int32(i)
	}
	order.Stable(places, func(a, b *int32) bool { return l.times[*a] < l.times[*b] })
	// Apply the permutation cycle by cycle: a second copy of the lane would only be garbage.
	for start := range int32(len(places)) {
		time, op, at := l.times[start], l.ops[start], start
		for places[at] != start {
			from := places[at]
			l.times[at], l.ops[at], places[at] = l.times[from], l.ops[from], at
			at = from
		}
		l.times[at], l.ops[at], places[at] = time, op, at
	}
}

// findOverlaps walks each GPU's ops by start, and closes a group whenever the GPU has run dry.
func (ls *lanes) findOverlaps(m *Model, laneOf []int32) {
	ops := m.Trace.Ops
	ls.overlap = make([]uint8, len(ops))
	type growing struct {
		members []int32
		hull    interval.Span
		sum     int64
	}
	var position []int32
	finish := func(g *growing) {
		if len(g.members) < 2 {
			return
		}
		if position == nil {
			position = ls.positions(len(ops))
		}
		id, kind := laneOf[g.members[0]], overlapsOwnLane
		found := group{first: position[g.members[0]], excess: g.sum - g.hull.Len()}
		for _, i := range g.members {
			found.first, found.last = min(found.first, position[i]), max(found.last, position[i])
			if laneOf[i] != id {
				kind = overlapsOtherLane
			}
		}
		for _, i := range g.members {
			ls.overlap[i] = kind
		}
		if kind == overlapsOwnLane {
			ls.all[id].groups = append(ls.all[id].groups, found)
		}
	}
	current := filled(len(m.Trace.GPUs), growing{hull: interval.Nothing})
	for i := range ops {
		if op := &ops[i]; laneOf[i] != None {
			g := &current[op.GPU]
			if op.Start >= g.hull.End {
				finish(g)
				g.members, g.hull, g.sum = g.members[:0], OpSpan(op), 0
			}
			g.members, g.hull.End, g.sum = append(g.members, int32(i)), max(g.hull.End, op.End), g.sum+op.End-op.Start
		}
	}
	for gpu := range current {
		finish(&current[gpu])
	}
}

func (ls *lanes) positions(ops int) []int32 {
	position := make([]int32, ops)
	for _, l := range ls.all {
		for at, op := range l.ops {
			position[op] = int32(at)
		}
	}
	return position
}

func (l *lane) summarise(m *Model, overlap []uint8) {
	slices.SortFunc(l.groups, func(a, b group) int { return cmp.Compare(a.first, b.first) })
	blocks := (len(l.ops) + block - 1) / block
	l.extents = filled(2*blocks, interval.Nothing)
	l.markAt, l.marks = make([]int64, 0, blocks), make([]Volume, 0, blocks)
	var total Volume
	groups, nextMark := l.groups, 0
	for at, index := range l.ops {
		if at >= nextMark {
			l.markAt, l.marks, nextMark = append(l.markAt, int64(at)), append(l.marks, total), at+block
		}
		for ; len(groups) > 0 && int(groups[0].first) == at; groups = groups[1:] {
			total.Busy -= groups[0].excess
			nextMark = max(nextMark, int(groups[0].last)+1)
		}
		op := &m.Trace.Ops[index]
		if m.count(&total, index, op); overlap[index] == overlapsOtherLane {
			l.mixed = append(l.mixed, int64(at))
		} else {
			total.Busy += op.End - op.Start
		}
		leaf := &l.extents[blocks+at/block]
		*leaf = leaf.Hull(OpSpan(op))
	}
	for i := blocks - 1; i > 0; i-- {
		l.extents[i] = l.extents[2*i].Hull(l.extents[2*i+1])
	}
	l.groups = nil
}

// extent runs from the first start to the last end of the ops at positions [from, to).
func (l *lane) extent(ops []trace.Op, from, to int) interval.Span {
	hull := interval.Nothing
	if to-from > 2*block {
		first, last, leaves := (from+block-1)/block, to/block, len(l.extents)/2
		hull = l.extent(ops, from, first*block).Hull(l.extent(ops, last*block, to))
		for low, high := first+leaves, last+leaves; low < high; low, high = (low+1)/2, high/2 {
			if low&1 == 1 {
				hull = hull.Hull(l.extents[low])
			}
			if high&1 == 1 {
				hull = hull.Hull(l.extents[high-1])
			}
		}
		return hull
	}
	for _, i := range l.ops[from:to] {
		hull = hull.Hull(OpSpan(&ops[i]))
	}
	return hull
}

func (ls *lanes) findReach(m *Model) {
	t := m.Trace
	byProcess := make([][]*lane, len(t.Processes))
	for _, l := range ls.all {
		process := t.GPUs[l.gpu].Process
		byProcess[process] = append(byProcess[process], l)
	}
	ls.partial, ls.reach = make([]bool, len(t.Threads)), make([]*prefix, len(t.Processes))
	candidates := false
	for thread, admitted := range ls.admits {
		own := 0
		for _, s := range admitted {
			own += len(ls.sources[s].lanes)
		}
		ls.partial[thread] = own < len(byProcess[t.Threads[thread].Process])
		candidates = candidates || ls.partial[thread]
	}
	for i := 0; candidates && i < len(m.Ranges); i++ {
		if thread := m.Ranges[i].Thread(); ls.partial[thread] && ls.reach[m.ProcessOf(thread)] == nil {
			ls.reach[m.ProcessOf(thread)] = newPrefix(t.Ops, byProcess[m.ProcessOf(thread)])
		}
	}
}

func newPrefix(ops []trace.Op, of []*lane) *prefix {
	var all lane
	for _, l := range of {
		all.times, all.ops = append(all.times, l.times...), append(all.ops, l.ops...)
	}
	all.sortByLaunch()
	p := &prefix{all.times, make([]int64, len(all.ops)+1)}
	for at, i := range all.ops {
		p.sums[at+1] = p.sums[at] + ops[i].End - ops[i].Start
	}
	return p
}
