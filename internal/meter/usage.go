package meter

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Usage is what a set of range instances used, each op and each nanosecond counted once.
type Usage struct {
	// Untraced counts the instances in a process whose CUDA work is not in the trace.
	Count, Unclosed, Untraced int64
	// Ops counts the owned ops, and Lost the launches that left none.
	Ops, Lost int64
	Volume
	// Lent is the part of the sum that helper threads launched.
	Lent int64
	// Span is the projection on the GPUs, and SpanBusy the part of it in which they ran anything.
	Span, SpanBusy int64
	// Reach is the sum of the ops that scope Process would own.
	Reach int64
	// Of Wall, an op ran in Running, the thread waited in Waiting, and Both is their overlap.
	Wall, Running, Waiting, Both int64
	// InMPI is the part of Wall in the thread's MPI calls.
	InMPI int64
}

// AllUntraced reports whether nothing is known of the instances' work, though the trace may have ops.
func (u *Usage) AllUntraced() bool { return u.Untraced > 0 && u.Untraced == u.Count }

// CPUOnly is the part of Wall in which the thread did not wait and no op ran.
func (u *Usage) CPUOnly() int64 { return u.Wall - u.Running - u.Waiting + u.Both }

// addProjection counts a stretch of a GPU's time in Span, and all of it as busy.
func (u *Usage) addProjection(span interval.Span) {
	u.Span += span.Len()
	u.SpanBusy += span.Len()
}

// Volume is the totals of some ops. It is what a mark holds.
type Volume struct {
	ByKind      model.ByKind
	MemcpyBytes int64
	// Moved is the part of the sum whose launches were moved to another range.
	Moved int64
	// Busy is the union of the ops, added over GPUs.
	Busy int64
}

// Sum is the duration of all ops.
func (v *Volume) Sum() int64 { return v.ByKind.Sum() }

// addBetween adds the ops between two marks.
func (v *Volume) addBetween(earlier, later *Volume) {
	for kind := range v.ByKind {
		v.ByKind[kind] += later.ByKind[kind] - earlier.ByKind[kind]
	}
	v.MemcpyBytes += later.MemcpyBytes - earlier.MemcpyBytes
	v.Moved += later.Moved - earlier.Moved
	v.Busy += later.Busy - earlier.Busy
}

// addOp adds an op to all but Busy, which depends on the other ops.
func (v *Volume) addOp(f *model.Facts, index int32, op *trace.Op) {
	v.ByKind[op.Kind] += op.End - op.Start
	if op.Kind == trace.Memcpy {
		v.MemcpyBytes += max(f.Trace.Shapes[op.Shape].Bytes, 0)
	}
	if f.Moved(int(index)) {
		v.Moved += op.End - op.Start
	}
}

// Instance is the usage of one range.
type Instance struct {
	Usage
	// Extent runs from its first op's start to its last op's end; it is interval.Nothing without ops.
	Extent interval.Span
	// MostBusy is the largest Busy on one GPU.
	MostBusy int64
	// Projections has an entry per GPU that it used.
	Projections []Projection
}

// Projection is where an instance's work ran on one GPU.
type Projection struct {
	GPU int32
	interval.Span
	ops  int
	busy int64
}
