package meter

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// add counts an instance in a row. It leaves to the caller the two things that are unions: the projections in
// w.projections, and the ops that overlap others in the row's stream.
func (w *Meter) add(row int32, r trace.Range, u *Usage) {
	thread := &w.threads[r.Thread()]
	u.Count++
	if r.Unclosed() {
		u.Unclosed++
	}
	if thread.untraced {
		u.Untraced++
	}
	w.projections = w.projections[:0]
	whole := model.RangeSpan(r)
	fresh := w.wallClaims.take(row, r.Thread(), whole)
	if fresh.Empty() { // it lies inside an earlier instance of the same thread, which owned all that it owns
		return
	}
	u.Wall += fresh.End - fresh.Start
	u.Running += thread.running.Within(fresh, &thread.runningAt)
	if waiting := thread.waiting.Within(fresh, &thread.waitingAt); waiting > 0 {
		u.Waiting += waiting
		u.Both += thread.both.Within(fresh, &thread.bothAt)
	}
	if thread.inMPI != nil {
		u.InMPI += thread.inMPI.Within(fresh, &thread.inMPIAt)
	}
	switch {
	case thread.outlook.quiet.Holds(whole):
	case thread.outlook.solo.Holds(whole):
		w.addSolo(row, thread, whole, u)
	default:
		thread.outlook = w.addLaunches(row, thread, whole, u)
	}
}

// positionsIn gives the bounds of the times that lie in a span.
func positionsIn(times []int64, hint int, span interval.Span) (from, to int) {
	from = interval.Seek(times, hint, span.Start)
	return from, interval.Seek(times, from, span.End)
}

// addLaunches counts what was launched in a range, and returns the outlook from its start.
func (w *Meter) addLaunches(row int32, thread *threadState, whole interval.Span, u *Usage) outlook {
	find := newFinder(whole)
	sumBefore := u.Sum()
	var reached interval.Span // the part of the range that the row has not yet counted for the process
	if thread.allThreads != nil {
		reached = w.reachClaims.take(row, thread.process, whole)
	}
	claimsAgree := true
	for k, source := range thread.admits {
		id := source.id
		fresh := w.launchClaims.take(row, id, whole)
		claimsAgree = claimsAgree && fresh == reached
		sumOfOthers := u.Sum()
		for _, lane := range source.lanes {
			if cursor := &w.laneAt[lane.id]; find.anyIn(lane.times, cursor, lane) {
				owned := run{lane, *cursor, interval.Seek(lane.times, *cursor, whole.End)}
				w.addRun(row, u, owned, fresh)
			}
		}
		if isHelper := k > 0; isHelper {
			u.Lent += u.Sum() - sumOfOthers
		}
		if len(source.lost) > 0 && find.anyIn(source.lost, &w.lostAt[id], nil) && !fresh.Empty() {
			from, to := positionsIn(source.lost, w.lostAt[id], fresh)
			u.Lost += int64(to - from)
		}
	}

	switch owned := u.Sum() - sumBefore; {
	case thread.allThreads == nil: // the range has admitted them all
		u.Reach += owned
	case claimsAgree && thread.knowsOthers: // as is usual, so the admitted lanes need not be asked again
		u.Reach += owned + w.reach(thread.otherThreads, &find, reached)
	default:
		u.Reach += w.reach(thread.allThreads, &find, reached)
	}
	return find.outlook
}

// addSolo is addLaunches for a range in which only the lane of the thread's outlook can have launches.
func (w *Meter) addSolo(row int32, thread *threadState, whole interval.Span, u *Usage) {
	ahead := &thread.outlook
	lane := ahead.lane
	from := interval.Seek(lane.times, w.laneAt[lane.id], whole.Start)
	w.laneAt[lane.id] = from
	ahead.quiet = interval.Span{Start: whole.Start, End: ahead.solo.End}
	if from < len(lane.times) {
		ahead.quiet.End = min(ahead.quiet.End, lane.times[from])
	}
	if whole.End <= ahead.quiet.End {
		return
	}

	owned := run{lane, from, interval.Seek(lane.times, from+1, whole.End)}
	fresh := w.launchClaims.take(row, lane.source, whole)
	sumBefore := u.Sum()
	if op := lane.ops[from]; owned.to == from+1 && fresh == whole && w.layout.overlap[op] == alone {
		w.addOnlyOp(u, op)
	} else {
		w.addRun(row, u, owned, fresh)
	}
	sum := u.Sum() - sumBefore
	if isHelper := lane.source != thread.admits[0].id; isHelper {
		u.Lent += sum
	}
	if thread.allThreads != nil {
		if reached := w.reachClaims.take(row, thread.process, whole); reached != fresh {
			sum = w.reach(thread.allThreads, new(newFinder(whole)), reached)
		}
	}
	u.Reach += sum
}

// addOnlyOp is addRun for the most usual instance: it owns one op, which overlaps none and is new to the row.
func (w *Meter) addOnlyOp(u *Usage, index int32) {
	op := &w.ops[index]
	u.Ops++
	u.addOp(w.model.Facts, index, op)
	u.Busy += op.End - op.Start
	p := w.projectionOn(op.GPU)
	p.Span = model.OpSpan(op)
	p.ops = 1
	p.busy = op.End - op.Start
}

// addRun projects all the ops of a run, and counts those that were launched in fresh, which the row has not yet.
func (w *Meter) addRun(row int32, u *Usage, r run, fresh interval.Span) {
	projection := w.extendProjection(r)
	if fresh.Empty() {
		return
	}
	if r.lane.times[r.from] < fresh.Start {
		r.from = interval.Seek(r.lane.times, r.from, fresh.Start)
	}
	overlapping := &w.overlapping[r.lane.gpu]
	if row != lone {
		overlapping = &w.unions.at(row, r.lane.gpu).overlapping
	}
	busyBefore := u.Busy
	u.Ops += int64(r.to - r.from)
	if r.to-r.from > shortRun {
		r.from = w.addUpToLastMark(u, r, overlapping)
	}
	w.addOps(u, r.lane.ops[r.from:r.to], overlapping)
	projection.busy += u.Busy - busyBefore
}

// addUpToLastMark counts as much of a run as marks can give, with the ops before those. It returns where it stopped.
func (w *Meter) addUpToLastMark(u *Usage, r run, overlapping *interval.Stream) (position int) {
	lane := r.lane
	first, last, found := lane.marksWithin(r.from, r.to)
	if !found {
		return r.from
	}
	w.addOps(u, lane.ops[r.from:lane.markAt[first]], overlapping)
	u.addBetween(&lane.marks[first], &lane.marks[last])
	for _, position := range lane.mixedBetween(first, last) {
		overlapping.Add(model.OpSpan(&w.ops[lane.ops[position]]))
	}
	return int(lane.markAt[last])
}

// addOps counts ops one by one.
func (w *Meter) addOps(u *Usage, indices []int32, overlapping *interval.Stream) {
	facts := w.model.Facts
	for _, i := range indices {
		op := &w.ops[i]
		u.addOp(facts, i, op)
		if w.layout.overlap[i] == alone {
			u.Busy += op.End - op.Start
		} else {
			overlapping.Add(model.OpSpan(op))
		}
	}
}
