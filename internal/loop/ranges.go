package loop

import (
	"maps"
	"slices"

	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// withCountersFolded gives one name to the ranges whose numbers count their instances, as in "iteration 17".
//
// Other numbers tell different things apart. If "layer 0" and "layer 1" each come round again, then either marks
// the step, and "layer #" would mark a part of it. If ten "matmul_128" are followed by ten "matmul_256", those
// are two loops.
func withCountersFolded(m *model.Model) *model.Model {
	families := framework.Numbered(m.Facts)
	if len(families) == 0 {
		return m
	}
	uses := countUses(m, families)
	var counters []model.Family
	for i, family := range families {
		use := uses[i]
		// A counter of steps may begin again in each epoch.
		countsSteps := framework.NamesStep(family.Label) && 2*use.changes > use.instances
		if countsSteps || 2*use.distinct > use.instances {
			counters = append(counters, family)
		}
	}
	return m.Merging(counters)
}

// use counts a family's instances, its distinct names, and how often the name changes: per thread, and added.
type use struct{ instances, distinct, changes int }

func countUses(m *model.Model, families []model.Family) []use {
	familyOf := model.Filled(len(m.Names), int32(model.None))
	for i, family := range families {
		for _, name := range family.Names {
			familyOf[name] = int32(i)
		}
	}
	type onThread struct{ id, thread int32 }
	seen := map[onThread]bool{}
	latest := map[onThread]int32{}
	uses := make([]use, len(families))
	for i := range m.Ranges.Len() {
		r := m.Ranges.At(i)
		name := m.NameID(r)
		family := familyOf[name]
		if family == model.None {
			continue
		}
		uses[family].instances++
		if !seen[onThread{name, r.Thread()}] {
			uses[family].distinct++
		}
		if before, found := latest[onThread{family, r.Thread()}]; !found || before != name {
			uses[family].changes++
		}
		seen[onThread{name, r.Thread()}] = true
		latest[onThread{family, r.Thread()}] = name
	}
	return uses
}

// ownSeries lists those of the program's own ranges in a process.
func ownSeries(m *model.Model, process int32) []*series {
	fromLibrary := framework.FromLibrary(m.Facts)
	byName := m.InstancesWhere(func(r trace.Range) bool {
		return !fromLibrary[m.NameID(r)] && m.ProcessOf(r.Thread()) == process
	})
	var all []*series
	for _, instances := range byName {
		if len(instances) > 1 {
			all = append(all, seriesInProcess(m, instances)...)
		}
	}
	return all
}

// rangeSeries makes the series of some instances of one name, process by process.
func rangeSeries(m *model.Model, instances []int32) []*series {
	byProcess := make([][]int32, len(m.Trace.Processes))
	for _, i := range instances {
		process := m.ProcessOf(m.Ranges.At(int(i)).Thread())
		byProcess[process] = append(byProcess[process], i)
	}
	var all []*series
	for _, own := range byProcess {
		if len(own) > 0 {
			all = append(all, seriesInProcess(m, own)...)
		}
	}
	return all
}

// seriesInProcess gives a series per GPU, and per thread unless the threads take turns, as those of a pool do.
func seriesInProcess(m *model.Model, instances []int32) []*series {
	first := m.Ranges.At(int(instances[0]))
	whole := &series{
		Mark:    Mark{Kind: OfRange, Label: *m.Label(instances[0])},
		process: m.ProcessOf(first.Thread()),
		gpu:     model.None,
		name:    m.NameID(first),
	}
	launches := m.Launches(whole.process)
	position := 0
	for _, i := range withoutRecursion(m, instances) {
		position = launches.Seek(position, m.Ranges.At(int(i)).Start)
		whole.starts = append(whole.starts, start{position: int32(position), index: i})
	}

	if len(whole.starts) == 0 {
		return nil
	}

	threadOf := func(at start) int32 { return m.Ranges.At(int(at.index)).Thread() }
	var all []*series
	for _, onGPU := range whole.byGPU(m) {
		if onGPU.takesTurns(m) {
			all = append(all, onGPU)
		} else {
			all = append(all, onGPU.split(threadOf)...)
		}
	}
	for _, s := range all {
		s.thread = threadOf(s.starts[0])
	}
	return all
}

// withoutRecursion leaves out the instances that lie in a whole one of their own thread, and those that were left
// open before the selection began.
func withoutRecursion(m *model.Model, instances []int32) []int32 {
	var outer []int32
	openUntil := map[int32]int64{}
	for _, i := range instances {
		r := m.Ranges.At(int(i))
		if end, found := openUntil[r.Thread()]; found && r.Start < end && r.End <= end {
			continue
		}
		if r.Unclosed() && m.Cut(int(i)) && !m.Launching(r.Thread()).Contains(r.Start-1) {
			continue
		}
		if Whole(m, int(i)) {
			openUntil[r.Thread()] = r.End
		}
		outer = append(outer, i)
	}
	return outer
}

// Whole reports whether an instance can be a measurement: it closed, and the selection did not cut it.
func Whole(m *model.Model, index int) bool { return !m.Ranges.At(index).Unclosed() && !m.Cut(index) }

// takesTurns reports whether no instance begins while the one before it is open on another thread.
func (s *series) takesTurns(m *model.Model) bool {
	for i := 1; i < len(s.starts); i++ {
		before := m.Ranges.At(int(s.starts[i-1].index))
		r := m.Ranges.At(int(s.starts[i].index))
		if r.Thread() != before.Thread() && r.Start < before.End {
			return false
		}
	}
	return true
}

// byGPU splits a series if each instance launches on one GPU, and not all on the same. It keeps the selected GPUs.
func (s *series) byGPU(m *model.Model) []*series {
	if len(m.Trace.GPUs) < 2 {
		return []*series{s}
	}
	launches := m.Launches(s.process)
	gpuOf := map[start]int32{}
	for i, at := range s.starts {
		r := m.Ranges.At(int(at.index))
		if r.Unclosed() && i+1 < len(s.starts) {
			r.End = s.time(m, s.starts[i+1])
		}
		gpuOf[at] = onlyGPU(launches, r, int(at.position))
		if gpuOf[at] == model.None {
			return []*series{s}
		}
	}
	parts := s.split(func(at start) int32 { return gpuOf[at] })
	if len(parts) == 1 {
		return []*series{s}
	}
	for _, part := range parts {
		part.gpu = gpuOf[part.starts[0]]
	}
	return slices.DeleteFunc(parts, func(part *series) bool { return len(m.Watching(part.gpu)) == 0 })
}

// onlyGPU is the one on which a range's thread launches kernels while it is open, or None for none or several.
func onlyGPU(launches *model.Launches, r trace.Range, position int) int32 {
	gpu := int32(model.None)
	for ; position < len(launches.Ops) && launches.Call(position).Start < r.End; position++ {
		op := launches.Op(position)
		if !model.Computes(op) || launches.Call(position).Thread != r.Thread() {
			continue
		}
		if gpu != model.None && gpu != op.GPU {
			return model.None
		}
		gpu = op.GPU
	}
	return gpu
}

// split deals the starts out to a series per key, in the order of the keys.
func (s *series) split(keyOf func(start) int32) []*series {
	byKey := map[int32][]start{}
	for _, at := range s.starts {
		byKey[keyOf(at)] = append(byKey[keyOf(at)], at)
	}
	var parts []*series
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		parts = append(parts, s.with(byKey[key]))
	}
	return parts
}
