package meter

import (
	"sort"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// overlapKind says how an op relates to the other ops on its GPU.
type overlapKind uint8

const (
	alone overlapKind = iota
	// overlapsOwnLane is for an op that is part of a cluster.
	overlapsOwnLane
	// overlapsOtherLane is for one in a chain of overlaps that several lanes take part in.
	overlapsOtherLane
)

// cluster is a chain of overlapping ops, all of one lane.
type cluster struct {
	// first and last are the least and greatest of their positions.
	first, last int32
	// excess is their sum less their union.
	excess int64
}

// chain is ops on one GPU, of which each starts before an earlier one has ended.
type chain struct {
	members []int32
	hull    interval.Span
	sum     int64
}

type overlapFinder struct {
	lanes []*lane
	// numbers is each op's place in launch order, which tells both its lane and its position there.
	numbers []int32

	kinds    []overlapKind // per op
	clusters [][]cluster   // per lane
}

// findOverlaps walks each GPU's ops by start, and closes a chain whenever the GPU has run dry.
func findOverlaps(t *trace.Trace, lanes []*lane, numbers []int32) (kinds []overlapKind, clusters [][]cluster) {
	f := &overlapFinder{
		lanes:    lanes,
		numbers:  numbers,
		kinds:    make([]overlapKind, len(t.Ops)),
		clusters: make([][]cluster, len(lanes)),
	}
	chains := model.Filled(len(t.GPUs), chain{hull: interval.Nothing})
	for i := range t.Ops {
		if numbers[i] == model.None {
			continue
		}
		op := &t.Ops[i]
		c := &chains[op.GPU]
		if op.Start >= c.hull.End {
			f.close(c)
			c.members = c.members[:0]
			c.hull = model.OpSpan(op)
			c.sum = 0
		}
		c.members = append(c.members, int32(i))
		c.hull.End = max(c.hull.End, op.End)
		c.sum += op.End - op.Start
	}
	for gpu := range chains {
		f.close(&chains[gpu])
	}
	return f.kinds, f.clusters
}

func (f *overlapFinder) close(c *chain) {
	if len(c.members) > 1 {
		f.record(c)
	}
}

func (f *overlapFinder) record(c *chain) {
	number := f.numbers[c.members[0]]
	own := f.lanes[sort.Search(len(f.lanes), func(i int) bool { return f.lanes[i].offset > number })-1]
	found := cluster{first: number - own.offset, excess: c.sum - c.hull.Len()}
	for _, op := range c.members {
		position := f.numbers[op] - own.offset
		found.first = min(found.first, position)
		found.last = max(found.last, position)
	}
	kind := overlapsOwnLane
	if found.first < 0 || int(found.last) >= len(own.ops) {
		kind = overlapsOtherLane
	}
	for _, op := range c.members {
		f.kinds[op] = kind
	}
	if kind == overlapsOwnLane {
		f.clusters[own.id] = append(f.clusters[own.id], found)
	}
}
