package model

import (
	"iter"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/trace"
)

// Gap is a stretch between two ops in which no other ran.
type Gap struct {
	interval.Span
	// Previous is the op at whose end the gap starts; of several, the first to start.
	Previous int32
	// Following are the ops from the gap's end on. The first ends the gap, and more may start together with it.
	Following []int32
}

// gapFinder is shown ops by start.
type gapFinder struct {
	// previous is the op that ends last so far, or None, and busyUntil its end.
	previous  int32
	busyUntil int64
}

func newGapFinder() gapFinder { return gapFinder{previous: None, busyUntil: interval.Always.Start} }

// see gives the time from the end of all earlier ops to an op's start, and the op at which it begins.
// That is a gap unless it is empty, as it is for the first op.
func (g *gapFinder) see(index int32, op *trace.Op) (between interval.Span, previous int32) {
	previous = g.previous
	if previous != None {
		between = interval.Span{Start: g.busyUntil, End: op.Start}
	}
	if op.End > g.busyUntil {
		g.previous = index
		g.busyUntil = op.End
	}
	return between, previous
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
		all := f.Trace.Ops
		finder := newGapFinder()
		for position, index := range ops {
			between, previous := finder.see(index, &all[index])
			if !between.Empty() && !yield(Gap{Span: between, Previous: previous, Following: ops[position:]}) {
				return
			}
		}
	}
}

// GapsOfEachGPU yields what [Facts.Gaps] would for each GPU, all in the order of their ends. It spares the memory of
// their lists of ops. Following has only the ops that start together, and is valid until the next gap.
func (f *Facts) GapsOfEachGPU(yield func(gpu int32, gap Gap) bool) {
	type state struct {
		gapFinder
		starting []int32 // its ops that start at the time that has been reached
	}
	all := f.Trace.Ops
	states := Filled(len(f.Trace.GPUs), state{gapFinder: newGapFinder()})
	shown := 0 // how many ops have been put in starting
	for index := range all {
		op := &all[index]
		for ; shown < len(all) && all[shown].Start == op.Start; shown++ {
			own := &states[all[shown].GPU]
			own.starting = append(own.starting, int32(shown))
		}
		own := &states[op.GPU]
		between, previous := own.see(int32(index), op)
		if !between.Empty() && !yield(op.GPU, Gap{Span: between, Previous: previous, Following: own.starting}) {
			return
		}
		own.starting = own.starting[:0]
	}
}
