package replay

import (
	"sort"

	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// addOps gives two points to each op that is selected or runs in the window.
func (b *partBuilder) addOps() {
	t := b.Trace
	b.starts = model.Filled(len(t.Ops), pointID(model.None))
	b.nextOp = huge.Make[int32](len(t.Ops), len(t.Ops))
	b.before = huge.Make[int32](len(t.Ops), len(t.Ops))
	b.ops = huge.Make[int32](0, len(t.Ops))
	b.byEnd = make([][]int32, len(t.GPUs))
	for gpu := range b.byEnd {
		ops := len(b.OpsOn(int32(gpu)))
		b.byEnd[gpu] = huge.Make[int32](0, ops)
	}
	lasts := newLastOps(b.Facts)
	for i := range int32(len(t.Ops)) {
		op := &t.Ops[i]
		isSelected := b.selects(i)
		if !isSelected && (op.End <= b.window.Start || op.Start >= b.window.End) {
			continue
		}
		b.starts[i] = b.addPoint(point{time: op.Start + b.shift, of: i, part: b.index, onGPU: true})
		end := b.addPoint(point{time: op.End + b.shift, of: i, part: b.index, onGPU: true})
		if isSelected {
			b.ends = append(b.ends, end)
		}
		b.ops = append(b.ops, i)
		b.byEnd[op.GPU] = append(b.byEnd[op.GPU], i)
		last := lasts.inStreamOf(op)
		b.before[i] = *last
		*last = i
	}
	for k := len(b.ops) - 1; k >= 0; k-- {
		if position, found := b.inWindow(t.Ops[b.ops[k]].Launch); found {
			b.nextOp[b.ops[k]] = b.firstOp[position]
			b.firstOp[position] = b.ops[k]
		}
	}
	for _, ops := range b.byEnd {
		order.Stable(ops, func(x, y *int32) bool { return t.Ops[*x].End < t.Ops[*y].End })
	}
}

// lastOps keeps the last op of each stream.
type lastOps struct {
	facts   *model.Facts
	byQueue map[model.Queue]*int32
	// recent is the stream of the op before, which mostly spares the map.
	recent     model.Queue
	recentLast *int32
}

func newLastOps(f *model.Facts) *lastOps {
	return &lastOps{facts: f, byQueue: map[model.Queue]*int32{}}
}

func (l *lastOps) inStreamOf(op *trace.Op) *int32 {
	if queue := l.facts.QueueOf(op); queue != l.recent || l.recentLast == nil {
		if l.byQueue[queue] == nil {
			l.byQueue[queue] = new(int32(model.None))
		}
		l.recent = queue
		l.recentLast = l.byQueue[queue]
	}
	return l.recentLast
}

// endedBy counts the ops of some GPUs that have ended at a time.
func (b *partBuilder) endedBy(gpus []int32, time int64) (count int) {
	for _, gpu := range gpus {
		ops := b.byEnd[gpu]
		count += sort.Search(len(ops), func(i int) bool { return b.Trace.Ops[ops[i]].End > time })
	}
	return count
}

// lastToEnd is the last op of some GPUs that has ended at a time and fits, or model.None.
func (b *partBuilder) lastToEnd(gpus []int32, time int64, fits func(*trace.Op) bool) int32 {
	const furthest = 64
	ops := b.Trace.Ops
	best := int32(model.None)
	for k, gpu := range gpus {
		ended := b.byEnd[gpu][:b.endedBy(gpus[k:k+1], time)]
		for i := len(ended) - 1; i >= max(len(ended)-furthest, 0); i-- {
			if op := ended[i]; fits(&ops[op]) {
				if best == model.None || ops[op].End > ops[best].End {
					best = op
				}
				break
			}
		}
	}
	return best
}

// holdsWhole reports whether an op that was launched in the stop is a part of an MPI call, as its own copies are.
func (s *stop) holdsWhole(op *trace.Op) bool { return s.kind == inMPI && op.End <= s.End }

// launchOf is the stop in which an op was launched, or nil.
func (b *partBuilder) launchOf(op *trace.Op) *stop {
	position, found := b.inWindow(op.Launch)
	if !found || b.stopOf[position] == model.None {
		return nil
	}
	return &b.stops[b.stopOf[position]]
}

func (b *partBuilder) isPartOfMPI(op *trace.Op) bool {
	launch := b.launchOf(op)
	return launch != nil && launch.holdsWhole(op)
}

// device is one physical GPU, with all processes that use it.
type device struct {
	gpus []int32
	// These are the last op and the last kernel to start, and the last kernel of another process than that one's.
	lastOp, lastKernel, lastOfOther int32
	doubt                           doubt
}

// linkOps joins each op to its launch, its stream and, if it starts late for none of those, to a resource.
func (b *partBuilder) linkOps() {
	devices := b.findDevices()
	for _, i := range b.ops {
		op := &b.Trace.Ops[i]
		start := b.starts[i]
		if !b.job.placeKernel(b.part, i) {
			b.link(edge{from: start, to: b.endOf(i), length: op.End - op.Start, kind: runs, doubt: doubtOf(op)})
		}
		launch := b.launchOf(op)
		switch {
		case launch != nil && launch.holdsWhole(op): // it moves with the call's end, and holds up nothing
			b.link(edge{from: launch.leave, to: start, kind: follows})
			continue
		case launch != nil && launch.kind == copying:
			b.link(edge{from: launch.enter, to: start, kind: afterLaunch})
		case launch != nil:
			b.link(edge{from: launch.leave, to: start, kind: afterLaunch})
		case op.Launch != model.None: // it was launched before the window, where nothing changes
			b.link(edge{from: origin, to: start, length: min(op.Start-b.window.Start, 0), kind: follows})
		}
		on := devices[op.GPU]
		b.linkStream(i)
		b.linkSharers(i, on)
		b.linkResource(i, on)
		on.lastOp = i
	}
}

func doubtOf(op *trace.Op) doubt {
	if op.Launch == model.None {
		return withoutLaunch
	}
	return 0
}

func (b *partBuilder) linkStream(index int32) {
	op := &b.Trace.Ops[index]
	before := b.before[index]
	if before == model.None || b.isPartOfMPI(&b.Trace.Ops[before]) {
		return
	}
	e := edge{from: b.endOf(before), to: b.starts[index], kind: afterStream, doubt: doubtOf(op)}
	if b.Trace.Ops[before].End > op.Start+slack { // they ran side by side
		e.from = b.starts[before]
	}
	b.link(e)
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
		return &device{gpus: gpus, lastOp: model.None, lastKernel: model.None, lastOfOther: model.None}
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
