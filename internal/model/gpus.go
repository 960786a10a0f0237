package model

import (
	"sort"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/trace"
)

// Busy is the time in which any op ran on a GPU, selected or not.
func (f *Facts) Busy(gpu int32) *interval.Cover { return coversOf(f).gpus[gpu] }

// Running is, for each process, the time in which any of its ops ran, selected or not.
func (f *Facts) Running() []*interval.Cover { return coversOf(f).processes }

// OpsOn lists a GPU's ops by start, selected or not.
func (f *Facts) OpsOn(gpu int32) []int32 { return opsByGPU(f)[gpu] }

// CoverOf is the time in which a GPU ran the ops that keep accepts, selected or not.
func (f *Facts) CoverOf(gpu int32, keep func(op *trace.Op) bool) *interval.Cover {
	return f.CoverOfOps(f.OpsOn(gpu), keep)
}

// CoverOfOps is the same for any ops that are listed by start.
func (f *Facts) CoverOfOps(ops []int32, keep func(op *trace.Op) bool) *interval.Cover {
	kept := 0 // counting first is quicker than growing
	for _, i := range ops {
		if keep(&f.Trace.Ops[i]) {
			kept++
		}
	}
	cover := interval.NewCover(kept)
	for _, i := range ops {
		if op := &f.Trace.Ops[i]; keep(op) {
			cover.Add(OpSpan(op))
		}
	}
	return cover
}

// Observed is the selected time between a GPU's first and last op.
func (m *Model) Observed(gpu int32) interval.Set {
	return interval.Set{m.Busy(gpu).Extent()}.Intersect(m.Watching(gpu))
}

// GPUs lists the selected GPUs that have any observed time.
func (m *Model) GPUs() []int32 { return m.observedAmong(0, len(m.Trace.GPUs)) }

// GPUsOf lists those of one process, without a look at the others.
func (m *Model) GPUsOf(process int32) []int32 {
	all := m.Trace.GPUs
	from := sort.Search(len(all), func(i int) bool { return all[i].Process >= process })
	to := sort.Search(len(all), func(i int) bool { return all[i].Process > process })
	return m.observedAmong(from, to)
}

func (m *Model) observedAmong(from, to int) []int32 {
	var gpus []int32
	for gpu := int32(from); gpu < int32(to); gpu++ {
		if len(m.Watching(gpu)) > 0 && len(m.Observed(gpu)) > 0 {
			gpus = append(gpus, gpu)
		}
	}
	return gpus
}

var (
	opCountsOf = PerTrace(countOps)
	opsByGPU   = PerTrace(groupOps)
	coversOf   = PerTrace(findCovers)
)

func countOps(f *Facts) []int {
	t := f.Trace
	counts := make([]int, len(t.GPUs))
	for i := range t.Ops {
		counts[t.Ops[i].GPU]++
	}
	return counts
}

func groupOps(f *Facts) [][]int32 {
	var groups [][]int32
	for _, count := range opCountsOf(f) {
		groups = append(groups, make([]int32, 0, count))
	}
	for i := range f.Trace.Ops {
		gpu := f.Trace.Ops[i].GPU
		groups[gpu] = append(groups[gpu], int32(i))
	}
	return groups
}

type covers struct{ gpus, processes []*interval.Cover }

// findCovers lets a process with one GPU, as most have, share that GPU's cover.
func findCovers(f *Facts) *covers {
	t := f.Trace
	c := &covers{processes: Filled(len(t.Processes), &interval.Cover{})}
	gpuCounts := make([]int, len(t.Processes))
	opCounts := make([]int, len(t.Processes))
	for gpu, count := range opCountsOf(f) {
		process := t.GPUs[gpu].Process
		gpuCounts[process]++
		opCounts[process] += count
		c.gpus = append(c.gpus, interval.NewCover(count))
		c.processes[process] = c.gpus[gpu]
	}
	for process := range c.processes {
		if gpuCounts[process] > 1 {
			c.processes[process] = interval.NewCover(opCounts[process])
		}
	}
	for i := range t.Ops {
		op := &t.Ops[i]
		c.gpus[op.GPU].Add(OpSpan(op))
		if process := t.GPUs[op.GPU].Process; gpuCounts[process] > 1 {
			c.processes[process].Add(OpSpan(op))
		}
	}
	return c
}
