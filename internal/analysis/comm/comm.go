// Package comm tells communication kernels from compute, and how much of the first the second hides.
package comm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// ncclPrefix begins the name of each of NCCL's kernels, in upper or lower case.
const ncclPrefix = "nccl"

// Kernels reports for each shape whether it is a communication kernel. Extra may be nil.
func Kernels(t *trace.Trace, extra *regexp.Regexp) []bool {
	isComm := make([]bool, len(t.Shapes))
	for i := range t.Shapes {
		name := t.Shapes[i].Name
		isComm[i] = isNCCL(name) || extra != nil && extra.MatchString(name)
	}
	return isComm
}

func isNCCL(name string) bool {
	return len(name) >= len(ncclPrefix) && strings.EqualFold(name[:len(ncclPrefix)], ncclPrefix)
}

// Times are unions over the selected time of a GPU.
type Times struct {
	Comm int64
	// Exposed is the part of Comm with no other kernel running.
	Exposed int64
}

// Measure is the length of Sets.
func Measure(m *model.Model, isComm []bool, gpus ...int32) Times {
	comm, exposed := Sets(m, isComm, gpus...)
	return Times{Comm: comm.Len(), Exposed: exposed.Len()}
}

// Sets is when the GPUs, taken as one, ran communication kernels, and the part of that without compute.
// A graph that was traced whole counts as compute.
func Sets(m *model.Model, isComm []bool, gpus ...int32) (comm, exposed interval.Set) {
	if !slices.Contains(isComm, true) {
		return nil, nil
	}
	for _, gpu := range gpus {
		comm = interval.Merge(comm, communicating(m, isComm, gpu))
	}
	exposed, _ = comm.Subtract(computeBeside(comm, m, isComm, gpus), new(int), nil)
	return comm, exposed
}

// communicating is the selected time in which a GPU ran communication kernels.
func communicating(m *model.Model, isComm []bool, gpu int32) interval.Set {
	var set interval.Set
	for _, i := range m.OpsOn(gpu) {
		op := &m.Trace.Ops[i]
		if op.Kind == trace.Kernel && isComm[op.Shape] {
			set = set.Add(model.OpSpan(op))
		}
	}
	return set.Intersect(m.Watching(gpu))
}

// computeBeside is the union of the compute ops that overlap comm. The others are most, and hide nothing.
func computeBeside(comm interval.Set, m *model.Model, isComm []bool, gpus []int32) interval.Set {
	var spans []interval.Span
	for _, gpu := range gpus {
		cursor := 0
		for _, i := range m.OpsOn(gpu) {
			op := &m.Trace.Ops[i]
			if !isCompute(op, isComm) {
				continue
			}
			cursor = comm.Seek(cursor, op.Start)
			if cursor < len(comm) && comm[cursor].Start < op.End {
				spans = append(spans, model.OpSpan(op))
			}
		}
	}
	return interval.Union(spans)
}

func isCompute(op *trace.Op, isComm []bool) bool {
	return op.Kind == trace.Graph || op.Kind == trace.Kernel && !isComm[op.Shape]
}
