package replay

import (
	"slices"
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
	b.inStreams = newStreamLists(b.Facts)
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
		b.before[i] = b.inStreams.add(i)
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

// streamLists has the ops of each stream.
type streamLists struct {
	facts   *model.Facts
	lists   [][]int32
	indexOf map[model.Queue]int
	// recent is the stream of the op before, which mostly spares the map.
	recent      model.Queue
	recentIndex int
}

func newStreamLists(f *model.Facts) *streamLists {
	return &streamLists{facts: f, indexOf: map[model.Queue]int{}}
}

// add returns the op before it in its stream, or model.None.
func (l *streamLists) add(op int32) (before int32) {
	if queue := l.facts.QueueOf(&l.facts.Trace.Ops[op]); queue != l.recent || len(l.lists) == 0 {
		if _, known := l.indexOf[queue]; !known {
			l.indexOf[queue] = len(l.lists)
			l.lists = append(l.lists, nil)
		}
		l.recent = queue
		l.recentIndex = l.indexOf[queue]
	}
	list := l.lists[l.recentIndex]
	l.lists[l.recentIndex] = append(list, op)
	if len(list) == 0 {
		return model.None
	}
	return list[len(list)-1]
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
		b.linkBranches(i)
		b.linkSharers(i, on)
		b.linkCopies(i, on)
		b.linkResource(i, on)
		on.lastOp = i
	}
	for _, ops := range b.inStreams.lists {
		b.linkQueue(ops)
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

// linkBranches lets the last node of a graph follow the end of each branch. The export does not say where they join.
func (b *partBuilder) linkBranches(last int32) {
	ops := b.Trace.Ops
	position, found := b.inWindow(ops[last].Launch)
	if !found || b.nextOp[last] != model.None || b.firstOp[position] == last {
		return
	}
	// A branch ends at a node that no other follows in its stream.
	ends := b.branchEnds[:0]
	for node := b.firstOp[position]; node != model.None; node = b.nextOp[node] {
		if i := slices.Index(ends, b.before[node]); i >= 0 {
			ends[i] = node
		} else {
			ends = latest(append(ends, node), mostStreams)
		}
	}
	for _, end := range ends {
		if end != last && ops[end].End <= ops[last].Start+slack {
			b.link(edge{from: b.endOf(end), to: b.starts[last], kind: afterEvent, doubt: inferred})
		}
	}
	b.branchEnds = ends
}
