package model

import (
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/trace"
)

// narrow applies a selection: first processes and devices, then the range, then the window.
func (m *Model) narrow(s Selection) (*Model, error) {
	if len(s.PIDs) > 0 || len(s.Devices) > 0 {
		if err := m.checkIDs(s.PIDs, s.Devices); err != nil {
			return nil, err
		}
		m = m.onlyProcesses(s.PIDs, s.Devices)
	}
	if s.Within != "" {
		name, err := m.Find(s.Within)
		if err != nil {
			return nil, err
		}
		m = m.Within(m.Instances(name))
	}
	if s.From == nil && s.To == nil {
		return m, nil
	}
	window := interval.Always
	if s.From != nil {
		window.Start = m.exportTime(*s.From)
	}
	if s.To != nil {
		window.End = m.exportTime(*s.To)
	}
	return m.between(window), nil
}

// limit gives what is left of the selected time of the thread or GPU with that index.
type limit func(index int32, selected interval.Set) interval.Set

func unlimited(_ int32, selected interval.Set) interval.Set { return selected }

// narrowing is one way to make a model smaller.
type narrowing struct {
	threads, gpus limit
	// keep is called for each range in order, with a copy that it may clip.
	keep func(index int, r *trace.Range) bool
}

// derive makes the narrower model.
func (m *Model) derive(by narrowing) *Model {
	n := &Model{
		Facts:     m.Facts,
		Narrowed:  true,
		launching: by.threads.each(m.launching),
		watching:  by.gpus.each(m.watching),
		window:    m.window,
		processes: m.processes,
		devices:   m.devices,
		opOut:     make([]bool, len(m.Trace.Ops)),
	}
	n.selected = &selectionMemo{of: n}
	parallel.Do(
		func() { n.takeRanges(m, by.keep) },
		func() {
			for op := range m.Trace.Ops {
				n.opOut[op] = !m.OpSelected(op) || !n.launchedInside(op)
			}
		},
	)
	return n
}

func (m *Model) takeRanges(wider *Model, keep func(index int, r *trace.Range) bool) {
	m.cut = make([]bool, 0, wider.Ranges.Len())
	m.Ranges = wider.Ranges.Select(func(i int, r *trace.Range) bool {
		whole := RangeSpan(*r)
		if !keep(i, r) {
			return false
		}
		m.cut = append(m.cut, wider.Cut(i) || RangeSpan(*r) != whole)
		if len(m.Trace.Annotations) > 0 {
			m.inTrace = append(m.inTrace, wider.indexInTrace(i))
		}
		return true
	})
}

func (l limit) each(sets []interval.Set) []interval.Set {
	limited := make([]interval.Set, len(sets))
	for i, set := range sets {
		limited[i] = l(int32(i), set)
	}
	return limited
}

// launchedInside judges an op by its launch or, without one, by its start.
func (m *Model) launchedInside(index int) bool {
	if at := m.Launch(index); at.Thread != None {
		return m.launching[at.Thread].Contains(at.Time)
	}
	op := &m.Trace.Ops[index]
	return m.watching[op.GPU].Contains(op.Start)
}

// IDError says that a selection names a process or device that the trace lacks.
type IDError struct {
	// Device is set for a device's number, and not for a pid.
	Device bool
	ID     int64
	// Known are those that the trace has, in rising order.
	Known []int64
}

func (e *IDError) Error() string { return fmt.Sprintf("no process or device %d", e.ID) }

// wants reports whether a list of ids selects one. An empty list selects all.
func wants(ids []int64, id int64) bool { return len(ids) == 0 || slices.Contains(ids, id) }

func (m *Model) checkIDs(pids, devices []int64) error {
	var knownPIDs, knownDevices []int64
	for _, process := range m.Trace.Processes {
		knownPIDs = append(knownPIDs, process.PID)
	}
	for _, gpu := range m.Trace.GPUs {
		if wants(pids, m.PID(gpu.Process)) {
			knownDevices = append(knownDevices, gpu.Device)
		}
	}
	for _, pid := range pids {
		if !slices.Contains(knownPIDs, pid) {
			return &IDError{ID: pid, Known: distinct(knownPIDs)}
		}
	}
	for _, device := range devices {
		if !slices.Contains(knownDevices, device) {
			return &IDError{Device: true, ID: device, Known: distinct(knownDevices)}
		}
	}
	return nil
}

func distinct(ids []int64) []int64 { return slices.Compact(slices.Sorted(slices.Values(ids))) }

// onlyProcesses keeps the processes with those pids. If devices are named, it keeps only those that use one.
func (m *Model) onlyProcesses(pids, devices []int64) *Model {
	t := m.Trace
	processes := make([]bool, len(t.Processes))
	for i, process := range t.Processes {
		processes[i] = wants(pids, process.PID) && len(devices) == 0
	}
	gpus := make([]bool, len(t.GPUs))
	for i, gpu := range t.GPUs {
		if wants(pids, m.PID(gpu.Process)) && wants(devices, gpu.Device) {
			gpus[i] = true
			processes[gpu.Process] = true
		}
	}
	onlyIf := func(kept bool, selected interval.Set) interval.Set {
		if kept {
			return selected
		}
		return nil
	}
	n := m.derive(narrowing{
		threads: func(i int32, set interval.Set) interval.Set { return onlyIf(processes[m.ProcessOf(i)], set) },
		gpus:    func(i int32, set interval.Set) interval.Set { return onlyIf(gpus[i], set) },
		keep:    func(_ int, r *trace.Range) bool { return processes[m.ProcessOf(r.Thread())] },
	})
	// A selected thread may also launch on a GPU that is not.
	for i := range t.Ops {
		n.opOut[i] = !gpus[t.Ops[i].GPU]
	}
	n.processes = processes
	n.devices = devices
	return n
}

func (m *Model) between(window interval.Span) *Model {
	inWindow := func(_ int32, selected interval.Set) interval.Set {
		return interval.Set{}.Add(window).Intersect(selected)
	}
	keep := func(_ int, r *trace.Range) bool { return clip(r, window) }
	n := m.derive(narrowing{threads: inWindow, gpus: inWindow, keep: keep})
	n.window = inWindow(None, m.window)
	return n
}

// clip cuts a range to a window, and reports whether it lies there at all.
// One of no length does if it is at the window's start.
func clip(r *trace.Range, window interval.Span) bool {
	inside := r.Start < window.End && (r.End > window.Start || r.Start >= window.Start)
	r.Start = max(r.Start, window.Start)
	r.End = min(r.End, window.End)
	return inside
}

// Windows is some time of each thread and of each GPU. They differ where the CPU runs ahead.
type Windows struct{ Threads, GPUs []interval.Set }

// During keeps what lies in the windows. A range that reaches into several keeps the time between them.
func (m *Model) During(windows Windows) *Model {
	inside := func(sets []interval.Set) limit {
		return func(i int32, selected interval.Set) interval.Set { return selected.Intersect(sets[i]) }
	}
	keep := func(_ int, r *trace.Range) bool {
		reached := interval.Nothing
		own := windows.Threads[r.Thread()]
		for _, window := range own[own.Seek(0, r.Start):] {
			if part := *r; !clip(&part, window) {
				break
			}
			reached = reached.Hull(window)
		}
		return clip(r, reached)
	}
	return m.derive(narrowing{threads: inside(windows.Threads), gpus: inside(windows.GPUs), keep: keep})
}

// With is the time of both.
func (w Windows) With(other Windows) Windows {
	adding := func(sets []interval.Set) limit {
		return func(i int32, set interval.Set) interval.Set { return interval.Merge(set, sets[i]) }
	}
	return Windows{Threads: adding(other.Threads).each(w.Threads), GPUs: adding(other.GPUs).each(w.GPUs)}
}

// Outside is all the time that the windows lack.
func (w Windows) Outside() Windows {
	invert := limit(func(_ int32, set interval.Set) interval.Set {
		return interval.Set{interval.Always}.Minus(set)
	})
	return Windows{Threads: invert.each(w.Threads), GPUs: invert.each(w.GPUs)}
}

// Watch narrows only the GPUs' selected time, which is what gaps are sought in.
// What is derived with [PerSelection] stays that of m.
func (m *Model) Watch(window func(gpu int32) interval.Set) *Model {
	inWindow := limit(func(gpu int32, selected interval.Set) interval.Set { return window(gpu).Intersect(selected) })
	n := *m
	n.watching = inWindow.each(m.watching)
	return &n
}

// Only is the model as if the ranges that keep rejects had never been there.
func (m *Model) Only(keep func(r trace.Range) bool) *Model {
	return m.derive(narrowing{
		threads: unlimited,
		gpus:    unlimited,
		keep:    func(_ int, r *trace.Range) bool { return keep(*r) },
	})
}
