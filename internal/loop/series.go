package loop

import (
	"cmp"
	"slices"
	"sync"

	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// series is the starts of one range or kernel, in one process.
type series struct {
	Mark
	process, thread, gpu int32
	starts               []start
	// name is a range's index in the model's names, and code is what tells a kernel from the others.
	name int32
	code code
	// work is the time of a kernel's own launches.
	work int64
}

// start is where a round begins. It is small, since every kernel has one.
type start struct {
	// position is that of the round's first op in the process's launches.
	position int32
	// index is a range's in the model. For a kernel, it counts the kernels that its thread launched before on its GPU.
	index int32
}

// code is what the launches of one kernel or graph have in common.
type code struct {
	fullName string
	grid     [3]int64
	graph    int64
}

// anyGrid stands for all the grids of a kernel. Its size may follow that of each step's input.
var anyGrid = [3]int64{-2, -2, -2}

func codeOf(shape *trace.Shape) code { return code{shape.FullName, shape.Grid, shape.GraphID} }

// with is the same series with other starts.
func (s *series) with(starts []start) *series {
	other := *s
	other.starts = starts
	return &other
}

// time is when a start was made on the CPU.
func (s *series) time(m *model.Model, at start) int64 {
	if s.Kind == OfRange {
		return m.Ranges.At(int(at.index)).Start
	}
	return m.Launches(s.process).Call(int(at.position)).Start
}

// tally has running totals of the selected kernels and graphs in a process's launches. Copies do not count: one
// upload can take longer than the whole loop.
type tally struct {
	*model.Launches
	model *model.Model
	// These have the totals before each position.
	counts []int32
	times  []int64
}

// talliesOf has a function per process, which counts when it is first called.
var talliesOf = model.PerSelection(func(m *model.Model) []func() *tally {
	var tallies []func() *tally
	for process := range int32(len(m.Trace.Processes)) {
		tallies = append(tallies, sync.OnceValue(func() *tally { return newTally(m, process) }))
	}
	return tallies
})

func newTally(m *model.Model, process int32) *tally {
	t := &tally{Launches: m.Launches(process), model: m}
	t.counts = huge.Make[int32](len(t.Ops)+1, len(t.Ops)+1)
	t.times = huge.Make[int64](len(t.Ops)+1, len(t.Ops)+1)
	for position, index := range t.Ops {
		t.counts[position+1] = t.counts[position]
		t.times[position+1] = t.times[position]
		if op := t.Op(position); model.Computes(op) && m.OpSelected(int(index)) {
			t.counts[position+1]++
			t.times[position+1] += op.End - op.Start
		}
	}
	return t
}

// count is the number of kernels from one position up to another, and work their time.
func (t *tally) count(from, to int32) int32 { return t.counts[to] - t.counts[from] }
func (t *tally) work(from, to int32) int64  { return t.times[to] - t.times[from] }

// end is the position after the last.
func (t *tally) end() int32 { return int32(len(t.Ops)) }

// processesByWork lists those that launched a selected kernel or graph, the one with most such time first.
var processesByWork = model.PerSelection(func(m *model.Model) []int32 {
	times := make([]int64, len(m.Trace.Processes))
	for i := range m.Trace.Ops {
		if op := &m.Trace.Ops[i]; model.Computes(op) && op.Launch != model.None && m.OpSelected(i) {
			times[m.Trace.GPUs[op.GPU].Process] += op.End - op.Start
		}
	}
	var processes []int32
	for process, time := range times {
		if time > 0 {
			processes = append(processes, int32(process))
		}
	}
	slices.SortStableFunc(processes, func(a, b int32) int { return cmp.Compare(times[b], times[a]) })
	return processes
})

// neverCloses reports whether the program opens a range in every step, and closes none. The starts are then all
// that is known, as for a kernel.
func (s *series) neverCloses(m *model.Model) bool {
	closes := func(at start) bool { return !m.Ranges.At(int(at.index)).Unclosed() }
	return len(s.starts) > 1 && !slices.ContainsFunc(s.starts, closes)
}
