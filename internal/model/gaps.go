package model

import (
	"iter"

	"github.com/nsysq/nsysq/internal/base/interval"
)

// Gap is a stretch between two ops in which no other ran.
type Gap struct {
	interval.Span
	// Previous is the op at whose end the gap starts; of several, the first to start.
	Previous int32
	// Following are the ops from the gap's end on. The first ends the gap, and more may start together with it.
	Following []int32
}

// Gaps yields, in order, the gaps between some ops that are listed by start, such as those of [Facts.OpsOn].
// It knows of no selection: a caller may clip a gap, or judge it by the op that ends it.
//
//	time   0    10   20   30   40   50   60
//	ops    [A-------------)         [C---)
//	            [B---)              [D--------)
//
// The one gap here runs from 30 to 50. Previous is A, though B started later, and Following is C and D.
func (f *Facts) Gaps(ops []int32) iter.Seq[Gap] {
	return func(yield func(Gap) bool) {
		if len(ops) == 0 {
			return
		}
		all := f.Trace.Ops
		previous := ops[0]
		busyUntil := all[previous].End
		for position, index := range ops {
			op := &all[index]
			between := interval.Span{Start: busyUntil, End: op.Start}
			if !between.Empty() && !yield(Gap{Span: between, Previous: previous, Following: ops[position:]}) {
				return
			}
			if op.End > busyUntil {
				previous = index
				busyUntil = op.End
			}
		}
	}
}

// GapsOfEachGPU yields what [Facts.Gaps] would for each GPU, all in the order of their ends. It spares the memory of
// their lists of ops. Following has only the ops that start together, and is valid until the next gap.
func (f *Facts) GapsOfEachGPU(yield func(gpu int32, gap Gap) bool) {
	type state struct {
		previous  int32
		busyUntil int64
		starting  []int32 // its ops that start at the time that has been reached
	}
	all := f.Trace.Ops
	states := Filled(len(f.Trace.GPUs), state{previous: None, busyUntil: interval.Always.Start})
	shown := 0 // how many ops have been put in starting
	for index := range all {
		op := &all[index]
		for ; shown < len(all) && all[shown].Start == op.Start; shown++ {
			own := &states[all[shown].GPU]
			own.starting = append(own.starting, int32(shown))
		}
		own := &states[op.GPU]
		between := interval.Span{Start: own.busyUntil, End: op.Start}
		isGap := own.previous != None && !between.Empty()
		if isGap && !yield(op.GPU, Gap{Span: between, Previous: own.previous, Following: own.starting}) {
			return
		}
		own.starting = own.starting[:0]
		if op.End > own.busyUntil {
			own.previous = int32(index)
			own.busyUntil = op.End
		}
	}
}
