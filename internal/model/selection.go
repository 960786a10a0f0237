package model

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/trace"
)

// Selection is the part of a trace to analyse. The zero value selects all of it.
type Selection struct {
	From, To      *int64
	Within        string
	PIDs, Devices []int64
}

// OpSelected reports whether the op with that index was launched inside the selection.
func (m *Model) OpSelected(op int) bool { return m.opOut == nil || !m.opOut[op] }

// CallSelected reports whether a CUDA or OS call starts inside the selection.
func (m *Model) CallSelected(c *trace.Call) bool {
	return !m.Narrowed || m.launching[c.Thread].Contains(c.Start)
}

// ProcessSelected reports whether the process with that index is selected at all.
func (m *Model) ProcessSelected(process int32) bool { return m.processes[process] }

// DeviceSelected reports whether a device number is selected at all.
func (m *Model) DeviceSelected(device int64) bool {
	return len(m.devices) == 0 || slices.Contains(m.devices, device)
}

// SelectedTime is when any thread of a process is selected.
func (m *Model) SelectedTime(process int32) interval.Set {
	var sets []interval.Set
	for thread, set := range m.launching {
		if m.ProcessOf(int32(thread)) == process {
			sets = append(sets, set)
		}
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

func (m *Model) narrow(s Selection) (_ *Model, err error) {
	if len(s.PIDs) > 0 || len(s.Devices) > 0 {
		if m, err = m.onlyProcesses(s.PIDs, s.Devices); err != nil {
			return nil, err
		}
	}
	if s.Within != "" {
		name, err := m.Find(s.Within)
		if err != nil {
			return nil, err
		}
		m = m.Within(m.Instances(name))
	}
	if s.From != nil || s.To != nil {
		window := interval.Always
		if s.From != nil {
			window.Start = m.Time(*s.From)
		}
		if s.To != nil {
			window.End = m.Time(*s.To)
		}
		m = m.between(window)
	}
	return m, nil
}

// derive makes a narrower model. Each function limits the times of one thread or GPU, and keep may clip its range.
func (m *Model) derive(launching, watching func(index int32, now interval.Set) interval.Set, keep func(i int, r *trace.Range) bool) *Model {
	n := &Model{Facts: m.Facts, Narrowed: true, window: m.window, processes: m.processes, devices: m.devices, opOut: make([]bool, len(m.Trace.Ops))}
	for thread, set := range m.launching {
		n.launching = append(n.launching, launching(int32(thread), set))
	}
	for gpu, set := range m.watching {
		n.watching = append(n.watching, watching(int32(gpu), set))
	}
	n.Ranges, n.cut = make([]trace.Range, 0, len(m.Ranges)), make([]bool, 0, len(m.Ranges))
	var r trace.Range
	for i := range m.Ranges {
		if r = m.Ranges[i]; keep(i, &r) {
			n.Ranges, n.cut = append(n.Ranges, r), append(n.cut, m.Cut(i) || r != m.Ranges[i])
		}
	}
	for i := range m.Trace.Ops {
		if at := m.Launch(i); at.Thread != None {
			n.opOut[i] = !m.OpSelected(i) || !n.launching[at.Thread].Contains(at.Time)
		} else {
			n.opOut[i] = !m.OpSelected(i) || !n.watching[m.Trace.Ops[i].GPU].Contains(m.Trace.Ops[i].Start)
		}
	}
	return n.ready()
}

func (m *Model) onlyProcesses(pids, devices []int64) (*Model, error) {
	t := m.Trace
	var havePIDs, haveDevices []int64
	processes, gpus := make([]bool, len(t.Processes)), make([]bool, len(t.GPUs))
	wanted := func(ids []int64, id int64) bool { return len(ids) == 0 || slices.Contains(ids, id) }
	for i, p := range t.Processes {
		havePIDs, processes[i] = append(havePIDs, p.PID), wanted(pids, p.PID) && len(devices) == 0
	}
	for i, gpu := range t.GPUs {
		if wanted(pids, m.PID(gpu.Process)) {
			haveDevices, gpus[i] = append(haveDevices, gpu.Device), wanted(devices, gpu.Device)
			processes[gpu.Process] = processes[gpu.Process] || gpus[i]
		}
	}
	if err := requireAll("pid", pids, havePIDs); err != nil {
		return nil, err
	}
	if err := requireAll("device", devices, haveDevices); err != nil {
		return nil, err
	}
	only := func(selected bool, now interval.Set) interval.Set {
		if selected {
			return now
		}
		return nil
	}
	n := m.derive(func(thread int32, now interval.Set) interval.Set { return only(processes[m.ProcessOf(thread)], now) },
		func(gpu int32, now interval.Set) interval.Set { return only(gpus[gpu], now) },
		func(_ int, r *trace.Range) bool { return processes[m.ProcessOf(r.Thread())] })
	for i := range t.Ops {
		n.opOut[i] = !gpus[t.Ops[i].GPU]
	}
	n.processes, n.devices = processes, devices
	return n, nil
}

func requireAll(what string, wanted, have []int64) error {
	slices.Sort(have)
	var names []string
	for _, id := range slices.Compact(slices.Clone(have)) {
		names = append(names, strconv.FormatInt(id, 10))
	}
	for _, id := range wanted {
		if len(have) == 0 {
			return fmt.Errorf("no %s %d, nor any other; leave out --%[1]s", what, id)
		}
		if !slices.Contains(have, id) {
			return fmt.Errorf("no %s %d; choose from %s", what, id, human.List(names, 16))
		}
	}
	return nil
}

func (m *Model) between(window interval.Span) *Model {
	limit := func(_ int32, now interval.Set) interval.Set { return interval.Set{}.Add(window).Intersect(now) }
	n := m.derive(limit, limit, func(_ int, r *trace.Range) bool {
		inside := r.Start < window.End && (r.End > window.Start || r.Start >= window.Start)
		r.Start, r.End = max(r.Start, window.Start), min(r.End, window.End)
		return inside
	})
	n.window = limit(None, m.window)
	return n
}

// reach is the time of some instances: on each thread whose launches they admit, and on each GPU of
// their processes, where it lasts until their work has ended.
func (m *Model) reach(instances []int32) (threads, gpus []interval.Set) {
	t := m.Trace
	own, shared := make([]interval.Set, len(t.Threads)), make([]interval.Set, len(t.Processes))
	gpus = make([]interval.Set, len(t.GPUs))
	meter := m.NewMeter()
	for _, i := range instances {
		r := &m.Ranges[i]
		process := m.ProcessOf(r.Thread())
		own[r.Thread()], shared[process] = own[r.Thread()].Add(RangeSpan(r)), shared[process].Add(RangeSpan(r))
		lasting := RangeSpan(r)
		lasting.End = max(lasting.End, meter.Instance(int(i)).Extent.End)
		for gpu := range gpus {
			if t.GPUs[gpu].Process == process {
				gpus[gpu] = gpus[gpu].Add(lasting)
			}
		}
	}
	threads = slices.Clone(own)
	for thread := range int32(len(threads)) {
		if m.Scope == Process {
			threads[thread] = shared[m.ProcessOf(thread)]
		} else if host := m.lender(thread); host != None {
			threads[thread] = interval.Merge(own[thread], own[host])
		}
	}
	return threads, gpus
}

// Within keeps only some instances of one name, what is inside them and the ops that they own.
func (m *Model) Within(instances []int32) *Model {
	threads, gpus := m.reach(instances)
	cursors := make([]int, len(threads))
	n := m.derive(func(thread int32, now interval.Set) interval.Set { return now.Intersect(threads[thread]) },
		func(gpu int32, now interval.Set) interval.Set { return now.Intersect(gpus[gpu]) },
		func(i int, r *trace.Range) bool {
			set, at := threads[r.Thread()], &cursors[r.Thread()]
			if *at = set.Seek(*at, r.Start); *at == len(set) || set[*at].Start > r.Start {
				_, named := slices.BinarySearch(instances, int32(i)) // one of no length
				return named
			}
			around := r.Start == set[*at].Start && r.End > set[*at].End
			r.End = min(r.End, set[*at].End)
			return !around
		})
	for i := range m.Trace.Ops {
		n.opOut[i] = n.opOut[i] || m.Launch(i).Thread == None // no range owns it
	}
	n.window = nil
	return n
}

// Without leaves out some instances, the ranges that overlap them and the ops that they own.
func (m *Model) Without(instances []int32) *Model {
	if len(instances) == 0 {
		return m
	}
	slices.Sort(instances)
	threads, gpus := m.reach(instances)
	less := func(dropped []interval.Set) func(int32, interval.Set) interval.Set {
		return func(i int32, now interval.Set) interval.Set {
			rest, _ := now.Subtract(dropped[i], new(int), nil)
			return rest
		}
	}
	cursors := make([]int, len(threads))
	return m.derive(less(threads), less(gpus), func(i int, r *trace.Range) bool {
		set, at := threads[r.Thread()], &cursors[r.Thread()]
		*at = set.Seek(*at, r.Start)
		_, named := slices.BinarySearch(instances, int32(i))
		return !named && (*at == len(set) || set[*at].Start >= max(r.End, r.Start+1))
	})
}

// Watch narrows only the GPUs' selected time, which is what gaps are sought in.
func (m *Model) Watch(window func(gpu int32) interval.Set) *Model {
	n := *m
	n.watching = nil
	for gpu, now := range m.watching {
		n.watching = append(n.watching, window(int32(gpu)).Intersect(now))
	}
	return &n
}

// Only is the model as if the ranges that keep rejects had never been there.
func (m *Model) Only(keep func(r *trace.Range) bool) *Model {
	same := func(_ int32, now interval.Set) interval.Set { return now }
	return m.derive(same, same, func(_ int, r *trace.Range) bool { return keep(r) })
}

// Instances lists the ranges with that name.
func (m *Model) Instances(name int32) (instances []int32) {
	for i := range m.Ranges {
		if m.NameID(&m.Ranges[i]) == name {
			instances = append(instances, int32(i))
		}
	}
	return instances
}

// Counts gives the number of ranges with each name.
func (m *Model) Counts() []int {
	counts := make([]int, len(m.Names))
	for i := range m.Ranges {
		counts[m.NameID(&m.Ranges[i])]++
	}
	return counts
}

// Find resolves "name" or "domain:name" to a name that has an instance. A bare name means the default
// domain if it is there, and else the only domain that has it.
func (m *Model) Find(text string) (int32, error) {
	var bare []int32
	var known, ambiguous []string
	qualified := int32(None)
	for id, count := range m.Counts() {
		switch label := m.Names[id]; {
		case count == 0:
		case label.Domain == "" && label.Name == text:
			return int32(id), nil
		case label.Domain+":"+label.Name == text:
			qualified = int32(id)
		case label.Name == text:
			bare, ambiguous = append(bare, int32(id)), append(ambiguous, strconv.Quote(label.String()))
		case len(known) < 100_000:
			known = append(known, label.String())
		}
	}
	switch {
	case qualified != None:
		return qualified, nil
	case len(bare) == 1:
		return bare[0], nil
	case len(bare) > 1:
		return None, fmt.Errorf("range %q is in several domains; choose from %s", text, human.List(ambiguous, 8))
	case len(known) == 0:
		return None, fmt.Errorf("no range %q: no NVTX range was read here. %s", text,
			m.CureFor(RangeData, "`nsysq explain no-ranges` shows how to add some."))
	}
	return None, fmt.Errorf("no range %q; did you mean %q? `nsysq ranges` lists them", text, human.Nearest(text, known))
}

// SelectedOps lists the selected ops of some kinds, by start.
func (m *Model) SelectedOps(kinds ...trace.OpKind) (ops []int32) {
	for i := range m.Trace.Ops {
		if m.OpSelected(i) && slices.Contains(kinds, m.Trace.Ops[i].Kind) {
			ops = append(ops, int32(i))
		}
	}
	return ops
}

// AllKinds are the kinds of op.
var AllKinds = []trace.OpKind{trace.Kernel, trace.Memcpy, trace.Memset, trace.Graph}
