package quality

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
)

// Missed is the ops that no range owns, though one was open on another thread when they were launched.
type Missed struct {
	Ops  int
	Time int64
	// Threads marks those that launched them.
	Threads []bool
}

// MissedByScope finds the selected ops that only scope Process would put into a range.
func MissedByScope(m *model.Model) Missed {
	missed := Missed{Threads: make([]bool, len(m.Trace.Threads))}
	if m.Scope == model.Process {
		return missed
	}
	owner := m.Owners()
	var open []interval.Set // found only when needed, since most ops have an owner
	cursor := 0
	for op := range m.Trace.Ops {
		if !m.OpSelected(op) || owner(op) != model.None || m.Launch(op).Thread == model.None {
			continue
		}
		if open == nil {
			open = openAnywhere(m)
		}
		at := m.Launch(op)
		set := open[m.ProcessOf(at.Thread)]
		cursor = set.Seek(cursor, at.Time)
		if cursor < len(set) && set[cursor].Start <= at.Time {
			missed.Ops++
			missed.Time += model.OpSpan(&m.Trace.Ops[op]).Len()
			missed.Threads[at.Thread] = true
		}
	}
	return missed
}

// openAnywhere is, for each process, the time in which any of its ranges is open.
func openAnywhere(m *model.Model) []interval.Set {
	open := make([]interval.Set, len(m.Trace.Processes))
	for i := range m.Ranges.Len() {
		r := m.Ranges.At(i)
		process := m.ProcessOf(r.Thread())
		open[process] = open[process].Add(model.RangeSpan(r))
	}
	return open
}
