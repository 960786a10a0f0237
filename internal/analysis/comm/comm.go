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

// Kernels reports for each shape whether it is a communication kernel. Extra may be nil.
func Kernels(t *trace.Trace, extra *regexp.Regexp) []bool {
	isComm := make([]bool, len(t.Shapes))
	for i, s := range t.Shapes {
		isComm[i] = len(s.Name) >= 4 && strings.EqualFold(s.Name[:4], "nccl") || extra != nil && extra.MatchString(s.Name)
	}
	return isComm
}

// Times are unions over the selected time of a GPU.
type Times struct {
	Comm int64
	// Exposed is the part of Comm with no other kernel running.
	Exposed int64
}

// Sets is when the GPUs, taken as one, ran communication kernels, and the part of that without compute.
// A graph that was traced whole counts as compute.
func Sets(m *model.Model, isComm []bool, gpus ...int32) (comm, exposed interval.Set) {
	if !slices.Contains(isComm, true) {
		return nil, nil
	}
	ops := m.Trace.Ops
	for _, gpu := range gpus {
		var own interval.Set
		for _, i := range m.OpsOn(gpu) {
			if op := &ops[i]; op.Kind == trace.Kernel && isComm[op.Shape] {
				own = own.Add(model.OpSpan(op))
			}
		}
		comm = interval.Merge(comm, own.Intersect(m.Watching(gpu)))
	}
	var hidden []interval.Span
	for _, gpu := range gpus {
		at := 0
		for _, i := range m.OpsOn(gpu) {
			if op := &ops[i]; op.Kind == trace.Kernel && !isComm[op.Shape] || op.Kind == trace.Graph {
				if at = comm.Seek(at, op.Start); at < len(comm) && comm[at].Start < op.End {
					hidden = append(hidden, model.OpSpan(op))
				}
			}
		}
	}
	exposed, _ = comm.Subtract(interval.Union(hidden), new(int), nil)
	return comm, exposed
}

// Measure is the length of Sets.
func Measure(m *model.Model, isComm []bool, gpus ...int32) Times {
	comm, exposed := Sets(m, isComm, gpus...)
	return Times{comm.Len(), exposed.Len()}
}
