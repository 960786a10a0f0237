package replay

import (
	"math"
	"sync"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/model"
)

// pointID is an index in a graph's points.
type pointID = int32

// origin is the point at the first selected launch. All that has no other cause follows it.
const origin pointID = 0

type point struct {
	// time is as measured, on the job's clock.
	time int64
	// of is the index of an op if onGPU, and else that of a thread. A meeting has that of its last arrival.
	of    int32
	part  uint16
	onGPU bool
}

// edgeKind says why one point follows another.
type edgeKind uint8

const (
	// Time passes on the thread of the later point. The last two end with a call that launches, or that may wait.
	works edgeKind = iota
	worksAndLaunches
	worksAndWaits

	// runs is an op, and transfers the part of an exchange that follows the last rank's arrival.
	runs
	transfers
	arrives

	// An op starts after its launch, its stream's last op, an event or barrier, or whatever held its resource.
	afterLaunch
	afterStream
	afterEvent
	afterResource

	// returns ends a wait that the program asked for, and unblocks one that it did not.
	returns
	unblocks

	// follows only keeps an order, or holds a point where it was measured.
	follows

	edgeKindCount
)

// isThreads reports whether its time passes on the thread of the later point. So does what a call takes after its wait,
// if that is more than latency.
func (e *edge) isThreads() bool {
	return e.kind <= worksAndWaits || (e.kind == returns || e.kind == unblocks) && e.length > longestLatency
}

// usualLags apply to a kind of which no edge binds. They are about what the real exports show.
var usualLags = [edgeKindCount]int64{
	worksAndLaunches: 5_000,
	worksAndWaits:    3_000,
	afterLaunch:      3_000,
	afterStream:      1_000,
	afterEvent:       1_000,
	returns:          3_000,
	unblocks:         3_000,
}

// doubt is a set of reasons not to trust an edge.
type doubt uint8

const (
	inferred doubt = 1 << iota
	afterLost
	withoutLaunch
)

type edge struct {
	from, to pointID
	// length is at first only the part that is known to be work. bind adds the lag.
	length int64
	kind   edgeKind
	doubt  doubt
}

// Graph is who waited for what in a selection. It is safe for concurrent use.
type Graph struct {
	parts    []*part
	measured int64
	points   []point
	// edges are grouped by the point that they lead to, with the one that binds first. Each group comes after those of
	// all points that it depends on.
	edges []edge
	// firstEdge has an entry per point.
	firstEdge []int32
	// transfer is how long the exchange that ends at a point took once all ranks were there.
	transfer map[pointID]int64
	// ends are those of the selected ops, and waits those of the waits that the program asked for.
	ends, waits []pointID
	// buffers has slices with a time for each point.
	buffers sync.Pool
}

// into lists the edges that lead to a point.
func (g *Graph) into(p pointID) []edge {
	edges := g.edges[g.firstEdge[p]:]
	n := 0
	for n < len(edges) && edges[n].to == p {
		n++
	}
	return edges[:n]
}

// ready is when an edge would let its point happen, by the measured times.
func (g *Graph) ready(e *edge) int64 { return g.points[e.from].time + e.length }

// visit is how far sortEdges has got with a point.
type visit uint8

const (
	unseen visit = iota
	open
	done
)

// sortEdges orders the edges by a depth-first search. Clocks that disagree, or a wrong inference, can close a circle.
// The edge that would is dropped, and a point that is left without any stays where it was measured.
func (g *Graph) sortEdges(loose []edge) {
	next := huge.Make[int32](len(loose), len(loose))
	head := model.Filled(len(g.points), int32(model.None))
	for i := len(loose) - 1; i >= 0; i-- {
		next[i] = head[loose[i].to]
		head[loose[i].to] = int32(i)
	}
	g.edges = huge.Make[edge](0, len(loose)+countLoose(head))
	// A point's entry in head is no longer needed once it is done.
	g.firstEdge = head
	visits := make([]visit, len(g.points))
	visits[origin] = done

	type frame struct{ point, edge int32 }
	var stack []frame
	for root := range pointID(len(g.points)) {
		if visits[root] == unseen {
			visits[root] = open
			stack = append(stack, frame{root, head[root]})
		}
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			if top.edge == model.None {
				first := head[top.point]
				g.firstEdge[top.point] = int32(len(g.edges))
				for i := first; i != model.None; i = next[i] {
					if visits[loose[i].from] == done {
						g.edges = append(g.edges, loose[i])
					}
				}
				g.anchorIfLoose(top.point)
				visits[top.point] = done
				stack = stack[:len(stack)-1]
				continue
			}
			from := loose[top.edge].from
			top.edge = next[top.edge]
			if visits[from] == unseen {
				visits[from] = open
				stack = append(stack, frame{from, head[from]})
			}
		}
	}
}

// countLoose counts the points that no edge leads to, with some to spare for those that lose theirs.
func countLoose(head []int32) int {
	count := len(head) / 100
	for _, edge := range head {
		if edge == model.None {
			count++
		}
	}
	return count
}

func (g *Graph) anchorIfLoose(p pointID) {
	if int(g.firstEdge[p]) == len(g.edges) {
		g.edges = append(g.edges, edge{from: origin, to: p, kind: follows})
	}
}

// bind gives the edge that is ready last all the time that was measured until its point. A delay that nothing explains
// thus stays as long as it was. The other edges get the usual lag of their kind, or as much of it as fits.
func (g *Graph) bind() {
	for p := origin + 1; int(p) < len(g.points); p++ {
		edges := g.into(p)
		last := 0
		for i := range edges {
			if g.ready(&edges[i]) > g.ready(&edges[last]) {
				last = i
			}
		}
		edges[0], edges[last] = edges[last], edges[0]
	}
	usual := g.usualLags()
	for i := range g.edges {
		e := &g.edges[i]
		lag := g.points[e.to].time - g.ready(e)
		if int(g.firstEdge[e.to]) != i {
			lag = min(lag, usual[e.kind])
		}
		e.length += lag
	}
}

// usualLags takes the median over some of the edges that bind. It passes over those that something held up.
func (g *Graph) usualLags() [edgeKindCount]int64 {
	const enough = 20_000
	var lags [edgeKindCount][]int64
	stride := len(g.points)/enough | 1 // odd, since starts and ends take turns
	for p := 1; p < len(g.points); p += stride {
		e := &g.edges[g.firstEdge[p]]
		if lag := g.points[p].time - g.ready(e); lag <= longestLatency {
			lags[e.kind] = append(lags[e.kind], max(lag, 0))
		}
	}
	usual := usualLags
	for kind := range usual {
		if usual[kind] > 0 && len(lags[kind]) > 0 {
			usual[kind] = int64(math.Round(sample.Of(lags[kind]).Median()))
		}
	}
	return usual
}
