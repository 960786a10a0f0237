// Package memory follows CUDA's allocations: the peaks, where they happened, and what was never freed.
package memory

import (
	"cmp"
	"slices"
	"sort"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Pool is the memory of one kind that a process holds through one device. Arrays count as device memory.
type Pool struct {
	Process int32
	Device  int64
	Kind    trace.MemoryKind

	// Allocations counts those that were made in the selected time, and Frees how many of them were freed, ever.
	Allocations, Frees int64
	// Unfreed lists the rest of them, which are live when the capture ends.
	Unfreed []trace.Allocation
	// Reserved is the largest size of a cudaMallocAsync pool that one of them came from, or 0.
	Reserved int64

	cursor int
	times  []int64
	levels []int64 // a segment tree of maxima, whose leaves are the bytes in use after each time
}

// Timeline is the memory use of a capture.
type Timeline struct {
	*model.Model
	Pools []*Pool
	// Untracked counts the frees of memory that was allocated before the capture.
	Untracked int64
	devices   [][]*Pool // per process, those of device memory
}

// Follow replays the allocations. Without any, there are no pools.
func Follow(m *model.Model) *Timeline {
	tl := &Timeline{Model: m, devices: make([][]*Pool, len(m.Trace.Processes))}
	type address struct {
		process int32
		device  int64
		at      int64
	}
	type held struct {
		trace.Allocation
		pool     *Pool
		selected bool
	}
	selectedTime := make([]interval.Set, len(m.Trace.Processes))
	for process := range selectedTime {
		selectedTime[process] = m.SelectedTime(int32(process))
	}
	live := map[address]held{}
	change := func(p *Pool, time, bytes int64) {
		if n := len(p.levels); n > 0 {
			bytes += p.levels[n-1]
		}
		p.times, p.levels = append(p.times, time), append(p.levels, bytes)
	}
	for _, a := range m.Trace.Allocations {
		if !m.ProcessSelected(a.Process) || !m.DeviceSelected(a.Device) {
			continue
		}
		where := address{a.Process, a.Device, a.Address}
		// An address that is allocated again was freed, even if that was not recorded.
		old, known := live[where]
		if delete(live, where); known {
			if old.selected {
				old.pool.Frees++
			}
			change(old.pool, a.Time, -old.Bytes)
		} else if a.Free {
			tl.Untracked++
		}
		if !a.Free {
			p := tl.pool(a)
			selected := selectedTime[a.Process].Contains(a.Time)
			if selected {
				p.Allocations++
				p.Reserved = max(p.Reserved, a.PoolBytes)
			}
			live[where] = held{a, p, selected}
			change(p, a.Time, a.Bytes)
		}
	}
	for _, h := range live {
		if h.selected {
			h.pool.Unfreed = append(h.pool.Unfreed, h.Allocation)
		}
	}
	for _, p := range tl.Pools {
		slices.SortFunc(p.Unfreed, func(a, b trace.Allocation) int {
			return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Address, b.Address))
		})
		p.levels = append(make([]int64, len(p.times)), p.levels...)
		for i := len(p.times) - 1; i > 0; i-- {
			p.levels[i] = max(p.levels[2*i], p.levels[2*i+1])
		}
	}
	slices.SortFunc(tl.Pools, func(a, b *Pool) int {
		place := func(p *Pool) trace.MemoryKind { return p.Kind - trace.Device } // device memory first
		return cmp.Or(cmp.Compare(a.Process, b.Process), cmp.Compare(a.Device, b.Device), cmp.Compare(place(a), place(b)))
	})
	return tl
}

func (tl *Timeline) pool(a trace.Allocation) *Pool {
	if a.Kind == trace.Array {
		a.Kind = trace.Device
	}
	for _, p := range tl.Pools {
		if p.Process == a.Process && p.Device == a.Device && p.Kind == a.Kind {
			return p
		}
	}
	p := &Pool{Process: a.Process, Device: a.Device, Kind: a.Kind}
	if tl.Pools = append(tl.Pools, p); a.Kind == trace.Device {
		tl.devices[a.Process] = append(tl.devices[a.Process], p)
	}
	return p
}

// in gives the bytes in use as a span begins, and the most at any time in it.
func (p *Pool) in(s interval.Span) (initial, peak int64) {
	n := len(p.times)
	p.cursor = interval.Seek(p.times, p.cursor, s.Start)
	if p.cursor > 0 {
		initial = p.levels[n+p.cursor-1]
	}
	if p.cursor == n || p.times[p.cursor] != s.Start || s.Empty() { // else that level ended before the span
		peak = initial
	}
	for low, high := n+p.cursor, n+interval.Seek(p.times, p.cursor, s.End); low < high; low, high = (low+1)/2, high/2 {
		peak = max(peak, p.levels[low]*int64(low&1), p.levels[high-1]*int64(high&1))
	}
	return initial, peak
}

// Peak is the most bytes in use in the selected time, and when that level was reached.
func (tl *Timeline) Peak(p *Pool) (bytes, time int64) {
	var when interval.Span
	for _, s := range tl.SelectedTime(p.Process) {
		if _, peak := p.in(s); peak > bytes {
			bytes, when = peak, s
		}
	}
	for i := max(sort.Search(len(p.times), func(i int) bool { return p.times[i] > when.Start })-1, 0); i < len(p.times); i++ {
		if p.levels[len(p.times)+i] == bytes {
			return bytes, p.times[i]
		}
	}
	return bytes, when.Start
}

// DevicePeak is the most device memory in use on one of a process's GPUs during a span, and the most
// by which that use rose above its level at the start.
func (tl *Timeline) DevicePeak(process int32, s interval.Span) (peak, rise int64) {
	for _, p := range tl.devices[process] {
		initial, most := p.in(s)
		peak, rise = max(peak, most), max(rise, most-initial)
	}
	return peak, rise
}

// InRange is the device memory use during the instances of a range.
type InRange struct {
	trace.Label
	Count, Peak, Rise int64
}

// Ranges gives a row per name, the highest peak first.
func (tl *Timeline) Ranges() []InRange {
	if len(tl.Pools) == 0 {
		return nil
	}
	rows := make([]InRange, len(tl.Names))
	for i := range tl.Model.Ranges {
		r := &tl.Model.Ranges[i]
		row := &rows[tl.NameID(r)]
		peak, rise := tl.DevicePeak(tl.ProcessOf(r.Thread()), model.RangeSpan(r))
		*row = InRange{tl.Names[tl.NameID(r)], row.Count + 1, max(row.Peak, peak), max(row.Rise, rise)}
	}
	rows = slices.DeleteFunc(rows, func(r InRange) bool { return r.Count == 0 })
	slices.SortFunc(rows, func(a, b InRange) int {
		return cmp.Or(cmp.Compare(b.Peak, a.Peak), cmp.Compare(b.Rise, a.Rise), cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Name, b.Name))
	})
	return rows
}

// nearbyCalls bounds the search for the call that made an allocation.
const nearbyCalls = 256

// Caller is the call that made an allocation, or model.None. Exports often give no correlation id,
// and then it is the allocating call of that process that was under way.
func (tl *Timeline) Caller(a trace.Allocation) int32 {
	calls := tl.Trace.Calls
	after := sort.Search(len(calls), func(i int) bool { return calls[i].Start > a.Time })
	for i := after - 1; i >= max(after-nearbyCalls, 0); i-- {
		c := &calls[i]
		if tl.ProcessOf(c.Thread) == a.Process && (a.Correlation > 0 && c.Correlation == a.Correlation || tl.Classes[c.Name].Alloc && c.End >= a.Time) {
			return int32(i)
		}
	}
	return model.None
}

// Leak is an allocation that was never freed, and the range in which it was made.
type Leak struct {
	trace.Allocation
	Range *trace.Label
}

// Leaks lists the unfreed allocations that were made in the selected time, the largest first.
func (tl *Timeline) Leaks() (leaks []Leak) {
	for _, p := range tl.Pools {
		for _, a := range p.Unfreed {
			a.Kind = p.Kind
			leaks = append(leaks, Leak{Allocation: a})
		}
	}
	slices.SortStableFunc(leaks, func(a, b Leak) int { return cmp.Compare(a.Time, b.Time) })
	sweep := model.NewSweep(tl.Model)
	for i := range leaks {
		thread := tl.Host(leaks[i].Process)
		if call := tl.Caller(leaks[i].Allocation); call != model.None {
			thread = tl.Trace.Calls[call].Thread
		}
		if thread != model.None {
			leaks[i].Range = tl.Label(sweep.Owner(model.Point{Time: leaks[i].Time, Thread: thread}))
		}
	}
	slices.SortStableFunc(leaks, func(a, b Leak) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return leaks
}

// UnfreedBytes is the size of the allocations in Unfreed.
func (p *Pool) UnfreedBytes() int64 {
	var bytes int64
	for _, a := range p.Unfreed {
		bytes += a.Bytes
	}
	return bytes
}
