package quality

import (
	"fmt"
	"maps"
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Untraced marks the processes that have no CUDA call or op, though others launch much of their work in ranges
// that these run too. Libraries' ranges do not count: a data loader runs PyTorch's operators on the CPU.
var Untraced = model.PerTrace(findUntraced)

// leastInShared is the share of all kernel launches that makes ranges the program's GPU work.
// It is low because PyTorch launches about two thirds from a thread without ranges.
const leastInShared = 0.25

func findUntraced(f *model.Facts) []bool {
	untraced := make([]bool, len(f.Trace.Processes))
	silent := silentProcesses(f)
	if !f.HasOps() || !slices.Contains(silent, true) {
		return untraced
	}
	launches, total := kernelLaunches(f.Trace)
	verdicts := map[string]bool{} // most workers run the same ranges
	for process, labels := range ownLabels(f, silent) {
		key := fmt.Sprint(slices.Sorted(maps.Keys(labels)))
		if _, known := verdicts[key]; !known {
			inside := countInside(f.Trace, launches, labels)
			verdicts[key] = inside > 0 && float64(inside) >= leastInShared*float64(total)
		}
		untraced[process] = verdicts[key]
	}
	return untraced
}

// MayBeUntraced reports whether Untraced has to count launches: a process without CUDA has a range of its own that a
// launching thread has too. A data loader has none such.
func MayBeUntraced(f *model.Facts) bool {
	ofSilent := map[int32]bool{}
	for _, labels := range ownLabels(f, silentProcesses(f)) {
		maps.Copy(ofSilent, labels)
	}
	launchers := f.Launchers()
	ranges := f.Trace.RangeList()
	for i := range ranges.Len() {
		if r := ranges.At(i); launchers[r.Thread()] && ofSilent[r.Label] {
			return true
		}
	}
	return false
}

// silentProcesses marks those without a CUDA call or an op.
func silentProcesses(f *model.Facts) []bool {
	t := f.Trace
	silent := model.Filled(len(t.Processes), true)
	for _, gpu := range t.GPUs {
		silent[gpu.Process] = false
	}
	if !slices.Contains(silent, true) {
		return silent
	}
	for i := range t.Calls {
		silent[f.ProcessOf(t.Calls[i].Thread)] = false
	}
	return silent
}

// ownLabels has, for the marked processes with any, the labels of their ranges that are no library's.
func ownLabels(f *model.Facts, marked []bool) map[int32]map[int32]bool {
	t := f.Trace
	labels := map[int32]map[int32]bool{}
	ranges := t.RangeList()
	for i := range ranges.Len() {
		r := ranges.At(i)
		process := f.ProcessOf(r.Thread())
		if !marked[process] {
			continue
		}
		if labels[process] == nil {
			labels[process] = map[int32]bool{}
		}
		labels[process][r.Label] = true
	}
	for process, own := range labels {
		maps.DeleteFunc(own, func(label int32, _ bool) bool { return framework.IsLibraryLabel(t, label) })
		if len(own) == 0 {
			delete(labels, process)
		}
	}
	return labels
}

// kernelLaunches lists by thread, in order, when kernels and graphs were launched.
func kernelLaunches(t *trace.Trace) (times [][]int64, total int) {
	times = make([][]int64, len(t.Threads))
	for i := range t.Ops {
		if op := &t.Ops[i]; model.Computes(op) && op.Launch != model.None {
			call := &t.Calls[op.Launch]
			times[call.Thread] = append(times[call.Thread], call.Start)
			total++
		}
	}
	for _, own := range times {
		slices.Sort(own)
	}
	return times, total
}

// countInside counts the launches that lie in a range of their thread with one of some labels.
func countInside(t *trace.Trace, launches [][]int64, labels map[int32]bool) (inside int) {
	counted := make([]int, len(launches)) // per thread, how many of its first launches are dealt with
	ranges := t.RangeList()
	for i := range ranges.Len() {
		r := ranges.At(i)
		thread := r.Thread()
		if !labels[r.Label] {
			continue
		}
		from := max(interval.Seek(launches[thread], counted[thread], r.Start), counted[thread])
		counted[thread] = max(interval.Seek(launches[thread], from, r.End), from)
		inside += counted[thread] - from
	}
	return inside
}
