package replay

import (
	"math"
	"regexp"

	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Parts is what a trace must be loaded with.
const Parts = trace.OpDetails | trace.Dependencies | trace.OSCalls | comm.Parts

// MostExports is how many a graph can hold.
const MostExports = math.MaxUint16

const (
	// slack is how long after an op's start the one that it waited for may end: a kernel's tail overlaps the next.
	slack = 10_000
	// longestLatency is more than the GPU or a thread needs to react to something.
	longestLatency = 50_000
	// longCall is the length from which a call may have waited for something that the export does not name.
	longCall = 20_000
)

// Options say what a graph is built of.
type Options struct {
	// Comm, unless it is nil, matches further communication kernels.
	Comm *regexp.Regexp
	// Sample, unless it is nil, narrows the selection of a single export to the ops launched in that time.
	Sample *interval.Span
}

// part is one export's share of a graph.
type part struct {
	*model.Model
	index uint16
	// shift puts its times on the job's clock.
	shift  int64
	sample interval.Span
	isComm []bool // per shape
	// window is the time of the graph, on the export's own clock.
	window interval.Span
	// starts has, for each op, the point at which it starts, or model.None. It ends at the next point.
	starts []pointID
	// calls has each thread's CUDA calls in and around the window.
	calls [][]int32
	// hasStops marks the threads that are in the graph.
	hasStops []bool

	// cpuTime gives each thread's time of each of the cpuKinds.
	cpuTime [len(cpuKinds)]func() []*interval.Cover
	// waiting gives each thread's time in OS calls that wait for another thread or process.
	waiting func() []*interval.Cover
}

// launched is when an op counts as launched.
func (p *part) launched(op *trace.Op) int64 {
	if op.Launch == model.None {
		return op.Start
	}
	return p.Trace.Calls[op.Launch].Start
}

func (p *part) selects(op int32) bool {
	if !p.OpSelected(int(op)) {
		return false
	}
	if p.sample == interval.Always {
		return true
	}
	at := p.launched(&p.Trace.Ops[op])
	return p.sample.Start <= at && at < p.sample.End
}

// builder gathers the points and edges.
type builder struct {
	*Graph
	loose []edge
	// latest has, for each point, when the latest of its edges so far is ready.
	latest []int64
}

// Build makes the graph of one export, or of those of one job. It is nil if no op is selected.
func Build(models []*model.Model, options Options) *Graph {
	b := &builder{Graph: &Graph{transfer: map[pointID]int64{}}}
	for i, m := range models {
		p := &part{Model: m, index: uint16(i), sample: interval.Always, isComm: comm.Kernels(m.Trace, options.Comm)}
		if options.Sample != nil {
			p.sample = *options.Sample
		}
		b.parts = append(b.parts, p)
	}
	job := matchExchanges(b.parts)
	extent, ops := b.findExtent()
	if ops == 0 {
		return nil
	}
	b.measured = extent.Len()
	b.makeRoom(ops)
	b.addPoint(point{time: extent.Start, of: model.None})
	for _, p := range b.parts {
		p.window = interval.Span{Start: extent.Start - p.shift, End: extent.End - p.shift}
		newPartBuilder(b, p, job).build()
	}
	job.link(b)
	b.buffers.Put(new(b.latest)) // for the first replay
	b.sortEdges(b.loose)
	b.bind()
	return b.Graph
}

// findExtent runs from the first selected launch to the end of the last selected op. If no launch was recorded, it runs
// from the first op.
func (b *builder) findExtent() (extent interval.Span, ops int) {
	all := interval.Nothing
	firstLaunch := interval.Nothing.Start
	for _, p := range b.parts {
		for i := range p.Trace.Ops {
			if !p.selects(int32(i)) {
				continue
			}
			op := &p.Trace.Ops[i]
			ops++
			all = all.Hull(interval.Span{Start: op.Start + p.shift, End: op.End + p.shift})
			if op.Launch != model.None {
				firstLaunch = min(firstLaunch, p.launched(op)+p.shift)
			}
		}
	}
	if firstLaunch < all.End {
		all.Start = firstLaunch
	}
	return all, ops
}

// makeRoom spares most of the growing. An op has a launch, a start and an end, with four edges between them.
func (b *builder) makeRoom(ops int) {
	points := 3*ops + ops/4
	b.points = huge.Make[point](0, points)
	b.latest = huge.Make[int64](0, points)
	b.loose = huge.Make[edge](0, 4*ops+2*ops/3)
	b.ends = huge.Make[pointID](0, ops)
}

func (b *builder) addPoint(p point) pointID {
	b.points = append(b.points, p)
	b.latest = append(b.latest, math.MinInt64)
	return pointID(len(b.points) - 1)
}

func (b *builder) link(e edge) {
	b.loose = append(b.loose, e)
	b.latest[e.to] = max(b.latest[e.to], b.ready(&e))
}

// partBuilder adds the points of one export, and the edges between them.
type partBuilder struct {
	*builder
	*part
	job *exchanges

	// firstCall is the index of the first call in the window, and stopOf has that of the stop which holds it and each
	// later one, or model.None.
	firstCall int
	stopOf    []int32
	stops     []stop
	// ops are those in the graph, by start. byEnd has each GPU's.
	ops   []int32
	byEnd [][]int32
	// firstOp has an entry like stopOf, and nextOp one per op. They chain the ops that a call launched.
	firstOp, nextOp []int32
	// before has, for each op, the one before it in its stream, or model.None.
	before    []int32
	inStreams *streamLists
	gpusOf    [][]int32 // per process
	// branchEnds is only memory to reuse.
	branchEnds []int32
}

func newPartBuilder(b *builder, p *part, job *exchanges) *partBuilder {
	pb := &partBuilder{builder: b, part: p, job: job, gpusOf: make([][]int32, len(p.Trace.Processes))}
	for i, gpu := range p.Trace.GPUs {
		pb.gpusOf[gpu.Process] = append(pb.gpusOf[gpu.Process], int32(i))
	}
	return pb
}

func (b *partBuilder) build() {
	b.listCalls()
	b.addOps()
	b.findStops()
	b.linkThreads()
	b.followStreams()
	b.linkOps()
}

// local is a point's time on the export's own clock.
func (b *partBuilder) local(p pointID) int64 { return b.points[p].time - b.shift }

// explainedUntil is when the latest edge so far lets a point happen, on the export's own clock.
func (b *partBuilder) explainedUntil(p pointID) int64 {
	return max(b.latest[p], b.points[origin].time) - b.shift
}

func (b *partBuilder) endOf(op int32) pointID { return b.starts[op] + 1 }

// Measured is the nanoseconds from the first selected launch to the end of the last selected op.
func (g *Graph) Measured() int64 { return g.measured }

// Models are those that it was built of.
func (g *Graph) Models() []*model.Model {
	var models []*model.Model
	for _, p := range g.parts {
		models = append(models, p.Model)
	}
	return models
}
