package meter

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

const (
	// block is how many ops are summarised together.
	block = 32
	// shortRun is the most ops that are quicker to visit than to look up.
	shortRun = 2 * block
)

// lane is the selected ops of one source on one GPU, in launch order. An op's position is its index in the lane.
type lane struct {
	id, gpu int32
	// source is the id of its source.
	source int32
	// offset counts the ops of the lanes before it.
	offset int32
	// size is an estimate of how many ops it gets.
	size int
	launches
	// clusters are needed only until the marks are set.
	clusters []cluster

	// The mark marks[i] stands before the position markAt[i].
	markAt []int64
	marks  []Volume
	// mixed has the positions of the ops that overlap those of another lane. The marks' Busy leaves them out.
	mixed []int64
	// extents is a segment tree: its second half has each block's extent, and node i the hull of 2i and 2i+1.
	extents []interval.Span
	// sumsBefore is launchSums.before for its own ops.
	sumsBefore []int64
}

// launches is some ops, with the time at which each was launched.
type launches struct {
	times []int64
	ops   []int32
}

func (l *launches) sortByTime() {
	if slices.IsSorted(l.times) {
		return
	}
	from := make([]int32, len(l.times))
	for i := range from {
		from[i] = int32(i)
	}
	order.Stable(from, func(a, b *int32) bool { return l.times[*a] < l.times[*b] })
	order.Permute(l.times, from)
	order.Permute(l.ops, from)
}

// number gives each of its ops its place in the launch order of all lanes.
func (l *lane) number(numbers []int32) {
	for position, op := range l.ops {
		numbers[op] = l.offset + int32(position)
	}
}

// summarise sets the marks and the blocks' sums, and builds the segment tree.
func (l *lane) summarise(f *model.Facts, overlap []overlapKind) {
	clusters := l.clusters
	l.clusters = nil
	slices.SortFunc(clusters, func(a, b cluster) int { return cmp.Compare(a.first, b.first) })
	blocks := (len(l.ops) + block - 1) / block
	l.extents = model.Filled(2*blocks, interval.Nothing)
	l.markAt = make([]int64, 0, blocks)
	l.marks = make([]Volume, 0, blocks)
	l.sumsBefore = make([]int64, 1, blocks+1)
	var total Volume
	nextMark := 0
	inClusterUntil := interval.Always.Start // the time of a launch
	for position, index := range l.ops {
		launched := l.times[position]
		if position >= nextMark && launched > inClusterUntil {
			l.markAt = append(l.markAt, int64(position))
			l.marks = append(l.marks, total)
			nextMark = position + block
		}
		// No mark falls inside a cluster, so its whole excess can come off at its first launch.
		for len(clusters) > 0 && clusters[0].first == launched {
			total.Busy -= clusters[0].excess
			inClusterUntil = max(inClusterUntil, clusters[0].last)
			clusters = clusters[1:]
		}
		op := &f.Trace.Ops[index]
		total.addOp(f, index, op)
		if overlap[index] == overlapsOtherLane {
			l.mixed = append(l.mixed, int64(position))
		} else {
			total.Busy += op.End - op.Start
		}
		if endsBlock := (position+1)%block == 0; endsBlock {
			l.sumsBefore = append(l.sumsBefore, total.Sum())
		}
		leaf := &l.extents[blocks+position/block]
		*leaf = leaf.Hull(model.OpSpan(op))
	}
	for node := blocks - 1; node > 0; node-- {
		l.extents[node] = l.extents[2*node].Hull(l.extents[2*node+1])
	}
}

// extent runs from the first start to the last end of the ops at positions [from, to).
func (l *lane) extent(ops []trace.Op, from, to int) interval.Span {
	if to-from <= shortRun {
		return extentOf(ops, l.ops[from:to])
	}
	firstBlock := (from + block - 1) / block
	endBlock := to / block
	hull := extentOf(ops, l.ops[from:firstBlock*block])
	hull = hull.Hull(extentOf(ops, l.ops[endBlock*block:to]))

	// Climb the tree from both ends. A node whose parent reaches outside the run is taken by itself.
	leaves := len(l.extents) / 2
	low := leaves + firstBlock
	high := leaves + endBlock
	for low < high {
		if low%2 == 1 {
			hull = hull.Hull(l.extents[low])
		}
		if high%2 == 1 {
			hull = hull.Hull(l.extents[high-1])
		}
		low = (low + 1) / 2
		high /= 2
	}
	return hull
}

func extentOf(ops []trace.Op, indices []int32) interval.Span {
	hull := interval.Nothing
	for _, i := range indices {
		hull = hull.Hull(model.OpSpan(&ops[i]))
	}
	return hull
}

// marksWithin gives the first and the last mark at positions from..to, if those are two.
func (l *lane) marksWithin(from, to int) (first, last int, found bool) {
	first, _ = slices.BinarySearch(l.markAt, int64(from))
	last = interval.Seek(l.markAt, first, int64(to)+1) - 1
	return first, last, first < last
}

// mixedBetween gives the positions of the ops between two marks that overlap another lane's.
func (l *lane) mixedBetween(firstMark, lastMark int) []int64 {
	from, _ := slices.BinarySearch(l.mixed, l.markAt[firstMark])
	to := interval.Seek(l.mixed, from, l.markAt[lastMark])
	return l.mixed[from:to]
}
