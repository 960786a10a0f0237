package meter

import (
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
	// first and last are the times of the earliest and the latest of their launches.
	first, last int64
	// excess is their sum less their union.
	excess int64
}

// chain is ops on one GPU, of which each starts before an earlier one has ended.
type chain struct {
	members []int32
	// lane is that of all members, or nil if they have several.
	lane *lane
	// hull is when they ran, and launched runs from their first launch to their last.
	hull, launched interval.Span
	sum            int64
}

// overlapFinder is shown the ops by start, and closes a GPU's chain whenever that has run dry.
type overlapFinder struct {
	chains []chain       // per GPU
	kinds  []overlapKind // per op
}

func newOverlapFinder(t *trace.Trace) *overlapFinder {
	return &overlapFinder{
		chains: model.Filled(len(t.GPUs), chain{hull: interval.Nothing}),
		kinds:  make([]overlapKind, len(t.Ops)),
	}
}

func (f *overlapFinder) add(index int32, op *trace.Op, own *lane, launched int64) {
	c := &f.chains[op.GPU]
	if op.Start >= c.hull.End {
		f.close(c)
		c.members = c.members[:0]
		c.lane = own
		c.hull = model.OpSpan(op)
		c.launched = interval.Nothing
		c.sum = 0
	}
	if c.lane != own {
		c.lane = nil
	}
	c.members = append(c.members, index)
	c.hull.End = max(c.hull.End, op.End)
	c.launched = c.launched.Hull(interval.Span{Start: launched, End: launched})
	c.sum += op.End - op.Start
}

// finish gives the kind of each op. The lanes then have their clusters.
func (f *overlapFinder) finish() []overlapKind {
	for gpu := range f.chains {
		f.close(&f.chains[gpu])
	}
	return f.kinds
}

func (f *overlapFinder) close(c *chain) {
	if len(c.members) > 1 {
		f.record(c)
	}
}

func (f *overlapFinder) record(c *chain) {
	kind := overlapsOtherLane
	if c.lane != nil {
		kind = overlapsOwnLane
		found := cluster{first: c.launched.Start, last: c.launched.End, excess: c.sum - c.hull.Len()}
		c.lane.clusters = append(c.lane.clusters, found)
	}
	for _, op := range c.members {
		f.kinds[op] = kind
	}
}
