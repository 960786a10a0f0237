package timeline

import (
	"slices"

	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// row is one level of a thread's ranges.
type row struct {
	thread int32
	depth  int
	// freeFrom is when its last range ends.
	freeFrom int64
	lane     int
	// projected has the lane of its ranges' projections on each GPU that has one.
	projected map[int32]int
}

// drawRanges stacks the ranges of the threads that have most, and draws each again where its ops ran.
func (b *builder) drawRanges() {
	shown := busiest(b.rangesPerThread(), b.limits.Threads)
	rows := make([][]*row, len(b.Trace.Threads))
	measure := meter.New(b.Model)
	for i := range b.Ranges.Len() {
		r := b.Ranges.At(i)
		thread := r.Thread()
		depth, fits := depthFor(r, rows[thread], b.limits.Depth)
		if !shown[thread] || !fits {
			b.Hidden++
			continue
		}
		if depth == len(rows[thread]) {
			rows[thread] = append(rows[thread], b.newRow(thread, depth))
		}
		at := rows[thread][depth]
		at.freeFrom = r.End
		name := b.Names[b.NameID(r)].Name
		b.draw(at.lane, Slice{Span: model.RangeSpan(r), Name: name, Index: int32(i)})
		for _, projection := range measure.Project(i) {
			b.draw(b.projectedLane(at, projection.GPU), Slice{Span: projection.Span, Name: name, Index: int32(i)})
		}
	}
}

func (b *builder) rangesPerThread() []int64 {
	counts := make([]int64, len(b.Trace.Threads))
	for i := range b.Ranges.Len() {
		counts[b.Ranges.At(i).Thread()]++
	}
	return counts
}

// depthFor puts a range just below the deepest that is still open. Start/end ranges that cross each other would
// so step down for ever, so at the limit they take the first row that is free. With a limit of 2:
//
//	depth 0   [A------)  [C------)
//	depth 1        [B--------)
func depthFor(r trace.Range, rows []*row, limit int) (depth int, fits bool) {
	isFree := func(at *row) bool { return at.freeFrom <= r.Start }
	depth = len(rows)
	for depth > 0 && isFree(rows[depth-1]) {
		depth--
	}
	if depth != limit {
		return depth, true
	}
	if !r.StartEnd() {
		return 0, false
	}
	depth = slices.IndexFunc(rows, isFree)
	return depth, depth >= 0
}

func (b *builder) newRow(thread int32, depth int) *row {
	key := b.threadKey(thread, rangeSection)
	key.depth = depth
	return &row{thread: thread, depth: depth, lane: b.lane(key, "ranges", Range), projected: map[int32]int{}}
}

func (b *builder) projectedLane(of *row, gpu int32) int {
	lane, known := of.projected[gpu]
	if !known {
		key := b.gpuKey(gpu, projectionSection)
		key.thread = of.thread
		key.depth = of.depth
		lane = b.lane(key, "projected", Projection)
		of.projected[gpu] = lane
	}
	return lane
}
