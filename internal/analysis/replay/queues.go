package replay

import (
	"github.com/nsysq/nsysq/internal/model"
)

const (
	// usualDepth is about how many launches a stream holds before the next one blocks.
	usualDepth = 1024
	// A queue is full if so many launches in a row find it as long as it ever gets, and that is at least leastDepth.
	leastPlateau, leastDepth = 64, 16
	// looseStride spares edges where the queue was not full. A replay can overfill it by so many.
	looseStride = 16
)

// linkQueue keeps a thread from running further ahead of a stream than its queue allows: each launch returns only
// when the one that is a whole queue before it has ended. It takes the stream's ops in order.
func (b *partBuilder) linkQueue(ops []int32) {
	launched := b.lastOfEachLaunch(ops)
	depth := b.depthOf(launched)
	for n := depth; n < len(launched); n++ {
		oldest := launched[n-depth]
		end := b.Trace.Ops[oldest].End
		launch := b.launchOf(&b.Trace.Ops[launched[n]])
		if end <= launch.End && (end > launch.Start || n%looseStride == 0) {
			b.link(edge{from: b.endOf(oldest), to: launch.leave, kind: unblocks})
		}
	}
}

// lastOfEachLaunch reuses the memory of its argument. It keeps one op for each plain launch in the window.
func (b *partBuilder) lastOfEachLaunch(ops []int32) []int32 {
	kept := ops[:0]
	previous := int32(model.None)
	for _, i := range ops {
		op := &b.Trace.Ops[i]
		if launch := b.launchOf(op); launch == nil || launch.kind != launching {
			continue
		}
		if op.Launch == previous {
			kept = kept[:len(kept)-1]
		}
		kept = append(kept, i)
		previous = op.Launch
	}
	return kept
}

// depthOf is the longest that the queue got if it was full, and else at least the usual depth.
func (b *partBuilder) depthOf(launched []int32) int {
	ops := b.Trace.Ops
	var ended, longest, plateau int
	wasFull := false
	for n, i := range launched {
		returned := b.Trace.Calls[ops[i].Launch].End
		for ended < n && ops[launched[ended]].End <= returned {
			ended++
		}
		switch length := n + 1 - ended; {
		case length > longest:
			longest = length
			plateau = 0
			wasFull = false
		case length == longest:
			plateau++
			wasFull = wasFull || plateau >= leastPlateau
		default:
			plateau = 0
		}
	}
	if wasFull && longest >= leastDepth {
		return longest
	}
	return max(longest, usualDepth)
}
