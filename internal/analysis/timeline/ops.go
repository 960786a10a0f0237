package timeline

import (
	"fmt"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

var kindTitles = [len(model.AllKinds)]string{
	trace.Kernel: "kernels",
	trace.Memcpy: "copies",
	trace.Memset: "memsets",
	trace.Graph:  "graphs",
}

// otherStreams stands for the streams that share a lane. It puts that lane after those of single streams.
const otherStreams = math.MaxInt64

// drawOps gives a GPU's ops a lane for each kind and, on its busiest streams, for each stream.
func (b *builder) drawOps(gpu int32) {
	t := b.Trace
	ops := b.OpsOn(gpu)
	streams := rankStreams(t, ops, b.limits.Streams)
	laneOf := model.Filled(len(t.Shapes), model.None)
	for _, i := range ops {
		op := &t.Ops[i]
		shape := &t.Shapes[op.Shape]
		if laneOf[op.Shape] == model.None {
			laneOf[op.Shape] = b.opLane(op, shape.Stream, streams)
		}
		b.draw(laneOf[op.Shape], Slice{Span: model.OpSpan(op), Name: b.opNames[op.Shape], Index: i})
	}
}

// rankStreams has an entry for each stream of some ops, which is true for up to n with the largest sums.
func rankStreams(t *trace.Trace, ops []int32, n int) map[int64]bool {
	byShape := make([]int64, len(t.Shapes))
	for _, i := range ops {
		op := &t.Ops[i]
		byShape[op.Shape] += op.End - op.Start
	}
	var streams, sums []int64
	for shape, sum := range byShape {
		if sum <= 0 {
			continue
		}
		stream := t.Shapes[shape].Stream
		if position := slices.Index(streams, stream); position >= 0 {
			sums[position] += sum
			continue
		}
		streams = append(streams, stream)
		sums = append(sums, sum)
	}
	isBusiest := make(map[int64]bool, len(streams))
	for position, chosen := range busiest(sums, n) {
		isBusiest[streams[position]] = chosen
	}
	return isBusiest
}

func (b *builder) opLane(op *trace.Op, stream int64, isBusiest map[int64]bool) int {
	key := b.gpuKey(op.GPU, opSection)
	key.kind = op.Kind
	key.stream = otherStreams
	title := kindTitles[op.Kind]
	if b.limits.Streams > 0 && len(isBusiest) > 1 {
		if stream >= 0 && isBusiest[stream] { // below 0, the export does not say
			key.stream = stream
			title += fmt.Sprintf(", stream %d", stream)
		} else {
			title += ", other streams"
		}
	}
	return b.lane(key, title, Class(op.Kind.String()))
}
