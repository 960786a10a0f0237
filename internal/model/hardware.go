package model

import (
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/trace"
)

// A trace has a GPU for each process and device. This file takes those that are one piece of hardware together.

// Hardware identifies a physical GPU as far as the export can tell.
type Hardware struct {
	Host, ID int64
	// Certain is false if ID is only the device number, which CUDA_VISIBLE_DEVICES may have changed.
	Certain bool
}

// Hardware is the device behind a GPU.
func (f *Facts) Hardware(gpu int32) Hardware {
	g := &f.Trace.GPUs[gpu]
	host := f.Trace.Processes[g.Process].Host
	if g.Physical >= 0 {
		return Hardware{Host: host, ID: g.Physical, Certain: true}
	}
	return Hardware{Host: host, ID: g.Device}
}

// Merge says which GPUs of different processes are taken as one.
type Merge uint8

// The choices.
const (
	MergeNone Merge = iota
	// MergeCertain takes those that the export says are one, and MergeAll also those that may be.
	MergeCertain
	MergeAll
)

// MergeIf is what a user who asks for merging gets.
func MergeIf(asked bool) Merge {
	if asked {
		return MergeAll
	}
	return MergeNone
}

// Groups lists the selected GPUs, each alone or with those that it is merged with.
func (m *Model) Groups(merge Merge) (groups [][]int32) {
	groupOf := map[Hardware]int{}
	for _, gpu := range m.GPUs() {
		hardware := m.Hardware(gpu)
		group, known := groupOf[hardware]
		if known && (merge == MergeAll || merge == MergeCertain && hardware.Certain) {
			groups[group] = append(groups[group], gpu)
			continue
		}
		groupOf[hardware] = len(groups)
		groups = append(groups, []int32{gpu})
	}
	return groups
}

// MergesSurely reports whether MergeAll rests on the export's word alone, and not on equal device numbers.
func (m *Model) MergesSurely() bool { return len(m.Groups(MergeAll)) == len(m.Groups(MergeCertain)) }

// OpsOnAll lists the ops of some GPUs by start, selected or not.
func (f *Facts) OpsOnAll(gpus []int32) []int32 {
	if len(gpus) == 1 {
		return f.OpsOn(gpus[0])
	}
	var ops []int32
	for _, gpu := range gpus {
		ops = append(ops, f.OpsOn(gpu)...)
	}
	slices.Sort(ops)
	return ops
}

// BusyAny is the time in which any of some GPUs ran an op, selected or not.
func (f *Facts) BusyAny(gpus []int32) *interval.Cover {
	if len(gpus) == 1 {
		return f.Busy(gpus[0])
	}
	return f.CoverOfOps(f.OpsOnAll(gpus), func(*trace.Op) bool { return true })
}

// ObservedAsOne is the selected time between the first and last op of any of some GPUs.
func (m *Model) ObservedAsOne(gpus []int32) interval.Set {
	extent := interval.Nothing
	var watched []interval.Set
	for _, gpu := range gpus {
		extent = extent.Hull(m.Busy(gpu).Extent())
		watched = append(watched, m.Watching(gpu))
	}
	return interval.Set{extent}.Intersect(interval.Merge(watched...))
}

// HardwareBusy is Busy with the ops of the other processes that surely use the same hardware.
func (f *Facts) HardwareBusy(gpu int32) *interval.Cover { return hardwareCoversOf(f)[gpu] }

var hardwareCoversOf = PerTrace(func(f *Facts) []*interval.Cover {
	covers := make([]*interval.Cover, len(f.Trace.GPUs))
	for _, group := range f.Unselected().Groups(MergeCertain) {
		cover := f.BusyAny(group)
		for _, gpu := range group {
			covers[gpu] = cover
		}
	}
	return covers
})
