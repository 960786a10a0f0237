package meter

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// add counts an instance in a row. It leaves to the caller the two things that are unions: the projections in
// w.projections, and the ops that overlap others in the row's stream.
func (w *Meter) add(row int32, r *trace.Range, u *Usage) {
	thread := &w.threads[r.Thread()]
	u.Count++
	if r.Unclosed() {
		u.Unclosed++
	}
	if thread.untraced {
		u.Untraced++
	}
	if fresh := w.wallClaims.take(row, r.Thread(), model.RangeSpan(r)); !fresh.Empty() {
		u.Wall += fresh.End - fresh.Start
		u.Running += thread.running.Within(fresh, &thread.runningAt)
		if waiting := thread.waiting.Within(fresh, &thread.waitingAt); waiting > 0 {
			u.Waiting += waiting
			u.Both += thread.both.Within(fresh, &thread.bothAt)
		}
		if thread.inMPI != nil {
			u.InMPI += thread.inMPI.Within(fresh, &thread.inMPIAt)
		}
	}
	w.projections = w.projections[:0]
	if r.Start < thread.quiet.Start || r.End > thread.quiet.End {
		nextLaunch := w.addLaunches(row, thread, model.RangeSpan(r), u)
		thread.quiet = interval.Span{Start: r.Start, End: nextLaunch}
	}
}

// finder looks for a range in sorted lists of times, and remembers the first time from its start on in any.
type finder struct {
	span interval.Span
	next int64
}

// anyIn moves a cursor to the range's start, and reports whether any of the times lies in the range.
func (f *finder) anyIn(times []int64, cursor *int) bool {
	*cursor = interval.Seek(times, *cursor, f.span.Start)
	if *cursor == len(times) {
		return false
	}
	f.next = min(f.next, times[*cursor])
	return times[*cursor] < f.span.End
}

// positionsIn gives the bounds of the times that lie in a span.
func positionsIn(times []int64, hint int, span interval.Span) (from, to int) {
	from = interval.Seek(times, hint, span.Start)
	return from, interval.Seek(times, from, span.End)
}

// addLaunches counts what was launched in a range, and returns the time of the first launch from its start on.
func (w *Meter) addLaunches(row int32, thread *threadState, whole interval.Span, u *Usage) (nextLaunch int64) {
	find := finder{span: whole, next: interval.Always.End}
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
			if cursor := &w.laneAt[lane.id]; find.anyIn(lane.times, cursor) {
				owned := run{lane, *cursor, interval.Seek(lane.times, *cursor, whole.End)}
				w.addRun(row, u, owned, fresh)
			}
		}
		if isHelper := k > 0; isHelper {
			u.Lent += u.Sum() - sumOfOthers
		}
		if len(source.lost) > 0 && find.anyIn(source.lost, &w.lostAt[id]) && !fresh.Empty() {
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
	return find.next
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
