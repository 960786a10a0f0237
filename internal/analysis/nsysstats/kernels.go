package nsysstats

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/trace"
)

// RangeKernels sums, for each range and thread, the kernels that the thread launched inside it.
func RangeKernels(m *model.Model, naming symbol.Naming) *Sums {
	launches := launchesByThread(m)
	s := &kernelSummary{
		keyedSummary: newKeyedSummary(),
		model:        m,
		names:        symbol.Names(m.Trace, naming),
		rowOf:        map[variant]int{},
	}
	for i := range m.Ranges.Len() {
		r := m.Ranges.At(i)
		kernels := launches[r.Thread()].inside(r)
		if r.ClosedElsewhere() {
			continue
		}
		for _, kernel := range kernels {
			s.addKernel(i, &m.Trace.Ops[kernel])
		}
	}
	return s.finish()
}

// launchList is one thread's selected kernels in order of launch, with the times of those launches.
type launchList struct {
	kernels []int32
	times   []int64
	// cursor is the position of the last look-up.
	cursor int
}

func launchesByThread(m *model.Model) []launchList {
	ops := m.Trace.Ops
	lists := make([]launchList, len(m.Trace.Threads))
	for _, kernel := range m.SelectedOps(trace.Kernel) {
		if thread := m.Launch(int(kernel)).Thread; thread != model.None {
			lists[thread].kernels = append(lists[thread].kernels, kernel)
		}
	}
	for thread := range lists {
		list := &lists[thread]
		order.Stable(list.kernels, func(a, b *int32) bool { return ops[*a].Launch < ops[*b].Launch })
		list.times = make([]int64, len(list.kernels))
		for i, kernel := range list.kernels {
			list.times[i] = m.Launch(int(kernel)).Time
		}
	}
	return lists
}

// inside lists the kernels that were launched while a range was open.
func (l *launchList) inside(r trace.Range) []int32 {
	l.cursor = interval.Seek(l.times, l.cursor, r.Start)
	end := interval.Seek(l.times, l.cursor, r.End)
	return l.kernels[l.cursor:end]
}

// variant decides a row as its Key does, and is quicker to look up. Several may share a row.
type variant struct {
	name, thread, shape int32
	startEnd            bool
}

// kernelSummary has a row for each range's name and style, thread and kernel.
type kernelSummary struct {
	*keyedSummary
	model *model.Model
	names []string // per shape
	rowOf map[variant]int
	// lastRange is, per row, the instance that was counted last.
	lastRange []int
}

// addKernel counts a kernel for the range with that index. One range's kernels must come together.
func (s *kernelSummary) addKernel(index int, kernel *trace.Op) {
	row := s.rowFor(s.model.Ranges.At(index), kernel.Shape)
	s.add(row, kernel.End-kernel.Start)
	if s.lastRange[row] != index {
		s.lastRange[row] = index
		s.rows[row].Instances++
	}
}

func (s *kernelSummary) rowFor(r trace.Range, shape int32) int {
	m := s.model
	v := variant{name: m.NameID(r), thread: r.Thread(), shape: shape, startEnd: r.StartEnd()}
	if row, known := s.rowOf[v]; known {
		return row
	}
	row := s.row(Key{
		Name:   RangeName(m.Names[v.name]),
		Style:  Style(r),
		Kernel: s.names[shape],
		Thread: v.thread,
	})
	s.rowOf[v] = row
	if row == len(s.lastRange) {
		s.lastRange = append(s.lastRange, model.None)
	}
	return row
}
