// Package memory follows CUDA's allocations: the peaks, where they happened, and what was never freed.
package memory

import (
	"cmp"
	"slices"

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

	levels levels
}

// UnfreedBytes is the size of the allocations in Unfreed.
func (p *Pool) UnfreedBytes() int64 {
	var bytes int64
	for _, a := range p.Unfreed {
		bytes += a.Bytes
	}
	return bytes
}

// Timeline is the memory use of a capture. It is not safe for concurrent use.
type Timeline struct {
	*model.Model
	// Pools go by process and device, and there device memory comes first.
	Pools []*Pool
	// Untracked counts the frees of memory that was allocated before the capture.
	Untracked int64

	devices [][]*Pool // per process, those of device memory
}

// Peak is the most bytes in use in the selected time, and when that level was reached.
func (tl *Timeline) Peak(p *Pool) (bytes, time int64) {
	var when interval.Span
	for _, span := range tl.SelectedTime(p.Process) {
		if _, peak := p.levels.in(span); peak > bytes {
			bytes = peak
			when = span
		}
	}
	return bytes, p.levels.reached(bytes, when.Start)
}

// DevicePeak is the most device memory in use on one of a process's GPUs during a span, and the most
// by which that use rose above its level at the start.
func (tl *Timeline) DevicePeak(process int32, s interval.Span) (peak, rise int64) {
	for _, p := range tl.devices[process] {
		initial, most := p.levels.in(s)
		peak = max(peak, most)
		rise = max(rise, most-initial)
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
	m := tl.Model
	rows := make([]InRange, len(m.Names))
	for name, label := range m.Names {
		rows[name].Label = label
	}
	for i := range m.Ranges.Len() {
		r := m.Ranges.At(i)
		peak, rise := tl.DevicePeak(m.ProcessOf(r.Thread()), model.RangeSpan(r))
		row := &rows[m.NameID(r)]
		row.Count++
		row.Peak = max(row.Peak, peak)
		row.Rise = max(row.Rise, rise)
	}
	rows = slices.DeleteFunc(rows, func(row InRange) bool { return row.Count == 0 })
	slices.SortFunc(rows, highestFirst)
	return rows
}

func highestFirst(a, b InRange) int {
	return cmp.Or(
		cmp.Compare(b.Peak, a.Peak),
		cmp.Compare(b.Rise, a.Rise),
		cmp.Compare(a.Domain, b.Domain),
		cmp.Compare(a.Name, b.Name),
	)
}
