package replay

import (
	"slices"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// device is one physical GPU, with all processes that use it.
type device struct {
	gpus []int32
	// These are the last op and the last kernel to start, and the last kernel of another process than that one's.
	lastOp, lastKernel, lastOfOther int32
	// lastCopies has the last long upload and download.
	lastCopies [2]int32
	doubt      doubt
}

// linkSharers keeps the kernels of different processes on one GPU apart, and in their order.
func (b *partBuilder) linkSharers(index int32, on *device) {
	ops := b.Trace.Ops
	op := &ops[index]
	if len(on.gpus) == 1 || !model.Computes(op) {
		return
	}
	if on.lastKernel != model.None && ops[on.lastKernel].GPU != op.GPU {
		on.lastOfOther = on.lastKernel
	}
	on.lastKernel = index
	if other := on.lastOfOther; other != model.None && ops[other].End <= op.Start+slack {
		b.link(edge{from: b.endOf(other), to: b.starts[index], kind: afterResource, doubt: on.doubt})
	}
}

// linkCopies keeps the long copies in one direction apart, and in their order: they share the bus.
func (b *partBuilder) linkCopies(index int32, on *device) {
	op := &b.Trace.Ops[index]
	if op.Kind != trace.Memcpy || op.End-op.Start < longestLatency {
		return
	}
	way := slices.Index([]trace.Direction{trace.HostToDevice, trace.DeviceToHost}, b.Trace.Shapes[op.Shape].Direction)
	if way < 0 {
		return
	}
	if other := on.lastCopies[way]; other != model.None && b.Trace.Ops[other].End <= op.Start+slack {
		b.link(edge{from: b.endOf(other), to: b.starts[index], kind: afterResource})
	}
	on.lastCopies[way] = index
}

// linkResource takes an op that starts late to have waited for the last op that ended by then.
func (b *partBuilder) linkResource(index int32, on *device) {
	op := &b.Trace.Ops[index]
	start := b.starts[index]
	if op.Launch == model.None && on.lastOp != model.None {
		// With nothing to hang on, it would stay where it was measured, and hold up all that follows it.
		b.link(edge{from: b.starts[on.lastOp], to: start, kind: afterResource, doubt: withoutLaunch})
	}
	ready := b.explainedUntil(start)
	if op.Start-ready <= slack {
		return
	}
	startedBefore := func(other *trace.Op) bool { return other.Start < op.Start && !b.isPartOfMPI(other) }
	holder := b.lastToEnd(on.gpus, op.Start+slack, startedBefore)
	if holder != model.None && b.Trace.Ops[holder].End > ready {
		b.link(edge{from: b.endOf(holder), to: start, kind: afterResource, doubt: inferred | doubtOf(op)})
	}
}

// findDevices has an entry per GPU of the trace. Where the export does not say which are one, equal device numbers
// are taken as one if their kernels take turns.
func (b *partBuilder) findDevices() []*device {
	newDevice := func(gpus ...int32) *device {
		const none = model.None
		return &device{gpus: gpus, lastOp: none, lastKernel: none, lastOfOther: none, lastCopies: [2]int32{none, none}}
	}
	devices := make([]*device, len(b.Trace.GPUs))
	for _, group := range b.Unselected().Groups(model.MergeAll) {
		shared := newDevice(group...)
		if !b.Hardware(group[0]).Certain {
			shared.doubt = inferred
		}
		areOne := len(group) == 1 || shared.doubt == 0 || b.takeTurns(group)
		for _, gpu := range group {
			devices[gpu] = shared
			if !areOne {
				devices[gpu] = newDevice(gpu)
			}
		}
	}
	return devices
}

// takeTurns reports whether the kernels of some GPUs overlap for under a fiftieth of their time.
func (b *partBuilder) takeTurns(gpus []int32) bool {
	const mostPart = 50
	var sum int64
	for _, gpu := range gpus {
		sum += b.CoverOf(gpu, model.Computes).Len()
	}
	return mostPart*(sum-b.CoverOfOps(b.OpsOnAll(gpus), model.Computes).Len()) < sum
}
