// Package comm finds a trace's communication, which is kernels and MPI calls, and how much of it compute hides.
package comm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/peers"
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

// Exposure is the selected communication, from a GPU's first op to its last, that no compute hides.
type Exposure struct {
	// InKernels is the part of Total that is not only in MPI calls.
	Total, InKernels int64
	// Known is false if the export shows no communication, since that may not have been traced.
	Known bool
}

// Add adds another GPU's.
func (e *Exposure) Add(other Exposure) {
	e.Total += other.Total
	e.InKernels += other.InKernels
	e.Known = e.Known && other.Known
}

// Exposed takes some GPUs as one. A graph that was traced whole counts as compute.
func Exposed(m *model.Model, isComm []bool, gpus []int32) Exposure {
	if !Any(m.Facts, isComm) {
		return Exposure{}
	}
	var inKernels, inMPI interval.Set
	for _, gpu := range gpus {
		inKernels = interval.Merge(inKernels, communicating(m, isComm, gpu))
		inMPI = interval.Merge(inMPI, InMPI(m.Facts, m.Trace.GPUs[gpu].Process))
	}
	all := interval.Merge(inKernels, inMPI.Intersect(m.ObservedAsOne(gpus)))
	exposed := Unhidden(all, m.Facts, isComm, gpus...)
	return Exposure{Total: exposed.Len(), InKernels: exposed.Intersect(inKernels).Len(), Known: true}
}

// Unhidden is the part of a set in which the GPUs ran no compute.
func Unhidden(set interval.Set, f *model.Facts, isComm []bool, gpus ...int32) interval.Set {
	return set.Minus(computeBeside(set, f, isComm, gpus))
}

// Any reports whether a trace shows communication at all.
func Any(f *model.Facts, isComm []bool) bool {
	hasCalls := func(calls []int32) bool { return len(calls) > 0 }
	return slices.Contains(isComm, true) || slices.ContainsFunc(mpiCallsOf(f).byProcess, hasCalls)
}

// Extent runs from a trace's first communication to its last. It is interval.Nothing without any.
func Extent(f *model.Facts, isComm []bool) interval.Span {
	t := f.Trace
	extent := interval.Nothing
	for _, calls := range mpiCallsOf(f).byProcess {
		for _, i := range calls {
			extent = extent.Hull(model.CallSpan(&t.MPICalls[i]))
		}
	}
	if !slices.Contains(isComm, true) {
		return extent
	}
	for i := range t.Ops {
		if op := &t.Ops[i]; op.Kind == trace.Kernel && isComm[op.Shape] {
			extent = extent.Hull(model.OpSpan(op))
		}
	}
	return extent
}

// OfGPU is a GPU's communication kernels, selected or not. It is nil if there are none.
func OfGPU(f *model.Facts, isComm []bool, gpu int32) *peers.Party {
	if !slices.Contains(isComm, true) {
		return nil
	}
	party := &peers.Party{}
	kinds := map[int32]*peers.Kind{} // by shape
	for _, i := range f.OpsOn(gpu) {
		op := &f.Trace.Ops[i]
		if op.Kind != trace.Kernel || !isComm[op.Shape] {
			continue
		}
		if kinds[op.Shape] == nil {
			kinds[op.Shape] = kernelKind(f.Trace.Shapes[op.Shape].Name)
		}
		e := peers.Exchange{Span: model.OpSpan(op), Kind: kinds[op.Shape], Asked: op.Start, Bytes: unknown, Index: i}
		if launch := f.Launch(int(i)); launch.Thread != model.None {
			e.Asked = launch.Time
		}
		party.Exchanges = append(party.Exchanges, e)
	}
	if len(party.Exchanges) == 0 {
		return nil
	}
	return party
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
func computeBeside(comm interval.Set, f *model.Facts, isComm []bool, gpus []int32) interval.Set {
	var spans []interval.Span
	for _, gpu := range gpus {
		cursor := 0
		for _, i := range f.OpsOn(gpu) {
			op := &f.Trace.Ops[i]
			if !IsCompute(op, isComm) {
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

// IsCompute reports whether an op is a whole graph, or a kernel that is no communication.
func IsCompute(op *trace.Op, isComm []bool) bool {
	return op.Kind == trace.Graph || op.Kind == trace.Kernel && !isComm[op.Shape]
}
