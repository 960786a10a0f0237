package model

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/trace"
)

type covers struct{ gpus, processes []*interval.Cover }

// Busy is the time in which any op ran on a GPU, selected or not.
func (f *Facts) Busy(gpu int32) *interval.Cover { return f.busy().gpus[gpu] }

// Running is the time in which any op of a process ran, selected or not.
func (f *Facts) Running(process int32) *interval.Cover { return f.busy().processes[process] }

// OpsOn lists a GPU's ops by start, selected or not.
func (f *Facts) OpsOn(gpu int32) []int32 { return f.opsOn()[gpu] }

func (f *Facts) countOps() []int {
	counts := make([]int, len(f.Trace.GPUs))
	for i := range f.Trace.Ops {
		counts[f.Trace.Ops[i].GPU]++
	}
	return counts
}

func (f *Facts) groupOps() (groups [][]int32) {
	for _, n := range f.countOps() {
		groups = append(groups, make([]int32, 0, n))
	}
	for i := range f.Trace.Ops {
		gpu := f.Trace.Ops[i].GPU
		groups[gpu] = append(groups[gpu], int32(i))
	}
	return groups
}

func (f *Facts) findCovers() *covers {
	t := f.Trace
	c := &covers{processes: filled(len(t.Processes), &interval.Cover{})}
	gpus, ops := make([]int, len(t.Processes)), make([]int, len(t.Processes))
	for gpu, n := range f.countOps() {
		process := t.GPUs[gpu].Process
		gpus[process], ops[process] = gpus[process]+1, ops[process]+n
		c.gpus = append(c.gpus, interval.NewCover(n))
		c.processes[process] = c.gpus[gpu]
	}
	for process := range c.processes {
		if gpus[process] > 1 {
			c.processes[process] = interval.NewCover(ops[process])
		}
	}
	for i := range t.Ops {
		op := &t.Ops[i]
		c.gpus[op.GPU].Add(OpSpan(op))
		if process := t.GPUs[op.GPU].Process; gpus[process] > 1 {
			c.processes[process].Add(OpSpan(op))
		}
	}
	return c
}

// CoverOf is the time in which a GPU ran the ops that keep accepts, selected or not.
func (f *Facts) CoverOf(gpu int32, keep func(op *trace.Op) bool) *interval.Cover {
	cover := &interval.Cover{}
	for _, i := range f.OpsOn(gpu) {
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
func (m *Model) GPUs() (gpus []int32) {
	for gpu := range int32(len(m.Trace.GPUs)) {
		if len(m.Observed(gpu)) > 0 {
			gpus = append(gpus, gpu)
		}
	}
	return gpus
}

// Hardware identifies a physical GPU as far as the export can tell.
type Hardware struct {
	host, id int64
	// Certain is false if only the device number is known, which CUDA_VISIBLE_DEVICES may have changed.
	Certain bool
}

// Hardware is the device behind a GPU.
func (f *Facts) Hardware(gpu int32) Hardware {
	g := &f.Trace.GPUs[gpu]
	host := f.Trace.Processes[g.Process].Host
	if g.Physical >= 0 {
		return Hardware{host, g.Physical, true}
	}
	return Hardware{host, g.Device, false}
}

// Lifetimes is, per process, the hull of its calls and ranges.
func (f *Facts) Lifetimes() []interval.Span { return f.lifetimes() }

func (f *Facts) findLifetimes() []interval.Span {
	t := f.Trace
	threads, lives := filled(len(t.Threads), interval.Nothing), filled(len(t.Processes), interval.Nothing)
	for i := range t.Calls {
		c := &t.Calls[i]
		threads[c.Thread] = threads[c.Thread].Hull(CallSpan(c))
	}
	for i := range t.Ranges {
		r := &t.Ranges[i]
		threads[r.Thread()] = threads[r.Thread()].Hull(RangeSpan(r))
	}
	for i, thread := range t.Threads {
		lives[thread.Process] = lives[thread.Process].Hull(threads[i])
	}
	return lives
}
