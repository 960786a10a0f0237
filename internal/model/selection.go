package model

import (
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/trace"
)

// Selection is the part of a trace to analyse. The zero value selects all of it.
// Ranges are clipped to it, and an op counts whole if it was launched inside it.
type Selection struct {
	// From and To are nanoseconds since the capture's start; nil is no bound.
	From, To *int64
	// Within is a range's "name" or "domain:name".
	Within        string
	PIDs, Devices []int64
}

// Earlier moves the window's bounds, unless they are dates.
func (s Selection) Earlier(by int64) Selection {
	move := func(bound *int64) *int64 {
		if bound == nil || *bound >= epochTimes {
			return bound
		}
		return new(*bound - by)
	}
	s.From = move(s.From)
	s.To = move(s.To)
	return s
}

// OpSelected reports whether the op with that index was launched inside the selection.
func (m *Model) OpSelected(op int) bool { return m.opOut == nil || !m.opOut[op] }

// SelectedOps lists the selected ops of some kinds, by start.
func (m *Model) SelectedOps(kinds ...trace.OpKind) []int32 {
	var ops []int32
	for i := range m.Trace.Ops {
		if m.OpSelected(i) && slices.Contains(kinds, m.Trace.Ops[i].Kind) {
			ops = append(ops, int32(i))
		}
	}
	return ops
}

// CallSelected reports whether a CUDA, MPI or OS call starts inside the selection.
func (m *Model) CallSelected(c *trace.Call) bool {
	return !m.Narrowed || m.launching[c.Thread].Contains(c.Start)
}

// SelectedCalls lists the selected CUDA calls, by start.
func (m *Model) SelectedCalls() []int32 {
	var calls []int32
	for i := range m.Trace.Calls {
		if m.CallSelected(&m.Trace.Calls[i]) {
			calls = append(calls, int32(i))
		}
	}
	return calls
}

// ProcessSelected reports whether the process with that index is selected at all.
func (m *Model) ProcessSelected(process int32) bool { return m.processes[process] }

// DeviceSelected reports whether a device number is selected at all.
func (m *Model) DeviceSelected(device int64) bool { return wants(m.devices, device) }

// SelectedTime is when any thread of a process is selected.
func (m *Model) SelectedTime(process int32) interval.Set {
	var sets []interval.Set
	for _, thread := range m.ThreadsOf(process) {
		sets = append(sets, m.launching[thread])
	}
	if len(sets) == 0 && m.processes[process] {
		return m.window
	}
	return interval.Merge(sets...)
}

// Launching is the selected time of a thread.
func (m *Model) Launching(thread int32) interval.Set { return m.launching[thread] }

// Watching is the selected time of a GPU.
func (m *Model) Watching(gpu int32) interval.Set { return m.watching[gpu] }

// Cut reports whether the selection clipped the range with that index.
func (m *Model) Cut(index int) bool { return m.cut != nil && m.cut[index] }
