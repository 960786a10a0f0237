package meter

import (
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// This file sums what a range would own if it admitted every thread of its process.

// mostLanesAsked is how many lanes of a process are asked one by one. More are merged into one list, which costs a
// sort and a copy of them all, but keeps a range's time from growing with the number of threads.
const mostLanesAsked = 4

// launchSums gives the sum of any run of some launches.
type launchSums struct {
	id int
	// lane is nil if the launches are those of several.
	lane *lane
	launches
	// before has, for each block, the sum of the ops before it, and then that of all whole blocks.
	before []int64
}

// sumAllThreads fills allThreads for each process in which some range does not admit every lane.
func (l *layout) sumAllThreads(m *model.Model) {
	t := m.Trace
	l.allThreads = make([][]*launchSums, len(t.Processes))
	byProcess := make([][]*lane, len(t.Processes))
	for _, lane := range l.lanes {
		process := t.GPUs[lane.gpu].Process
		byProcess[process] = append(byProcess[process], lane)
	}
	missesLanes := make([]bool, len(t.Threads))
	for thread, sources := range l.admits {
		admitted := 0
		for _, source := range sources {
			admitted += len(source.lanes)
		}
		missesLanes[thread] = admitted < len(byProcess[t.Threads[thread].Process])
	}
	if !slices.Contains(missesLanes, true) {
		return
	}
	for _, stem := range m.Ranges.Stems() {
		thread := stem.Thread()
		if process := m.ProcessOf(thread); missesLanes[thread] && l.allThreads[process] == nil {
			l.allThreads[process] = l.sumLanes(t.Ops, byProcess[process])
		}
	}
}

func (l *layout) sumLanes(ops []trace.Op, lanes []*lane) []*launchSums {
	if len(lanes) > mostLanesAsked {
		all := merged(lanes)
		return []*launchSums{l.newSums(nil, all, sumBlocks(ops, all.ops))}
	}
	var all []*launchSums
	for _, lane := range lanes {
		all = append(all, l.newSums(lane, lane.launches, lane.sumsBefore))
	}
	return all
}

func (l *layout) newSums(of *lane, some launches, before []int64) *launchSums {
	sums := &launchSums{id: l.summed, lane: of, launches: some, before: before}
	l.summed++
	return sums
}

// sumBlocks gives launchSums.before for the ops with those indices.
func sumBlocks(ops []trace.Op, indices []int32) []int64 {
	before := make([]int64, len(indices)/block+1)
	for b := range len(before) - 1 {
		before[b+1] = before[b] + sumOf(ops, indices[b*block:(b+1)*block])
	}
	return before
}

// notAdmitted leaves out of some sums the lanes of some sources. It cannot if the lanes are merged.
func notAdmitted(all []*launchSums, admits []*source) (others []*launchSums, possible bool) {
	for _, sums := range all {
		if sums.lane == nil {
			return nil, false
		}
		hasLane := func(s *source) bool { return slices.Contains(s.lanes, sums.lane) }
		if !slices.ContainsFunc(admits, hasLane) {
			others = append(others, sums)
		}
	}
	return others, true
}

func merged(lanes []*lane) launches {
	var all launches
	for _, lane := range lanes {
		all.times = append(all.times, lane.times...)
		all.ops = append(all.ops, lane.ops...)
	}
	all.sortByTime()
	return all
}

func sumOf(ops []trace.Op, indices []int32) (sum int64) {
	for _, i := range indices {
		sum += ops[i].End - ops[i].Start
	}
	return sum
}

// between is the sum of the ops at positions [from, to).
func (s *launchSums) between(ops []trace.Op, from, to int) int64 {
	if to-from <= block {
		return sumOf(ops, s.ops[from:to])
	}
	upTo := func(position int) int64 {
		b := position / block
		return s.before[b] + sumOf(ops, s.ops[b*block:position])
	}
	return upTo(to) - upTo(from)
}

// reach is the sum of those of some launches that lie in fresh, which is a part of the finder's range.
func (w *Meter) reach(asked []*launchSums, find *finder, fresh interval.Span) (sum int64) {
	for _, some := range asked {
		cursor := &w.allThreadsAt[some.id]
		if find.anyIn(some.times, cursor, nil) && !fresh.Empty() {
			from, to := positionsIn(some.times, *cursor, fresh)
			sum += some.between(w.ops, from, to)
		}
	}
	return sum
}
