package trace

import "math"

// Window is a stretch of a capture to load without the rest, so that an export larger than memory can be opened.
//
// The trace then has:
//   - each range, call, op and stall that touches the window, and the ops that those calls launched;
//   - all other ops that ran meanwhile, and on each GPU the first, the last, and the nearest on each side;
//   - the launch of each of those ops;
//   - each thread's first and last launch, its last before the window, and a launch of code if it has one;
//   - the CUDA calls without an op for which Matters is true;
//   - some further events, so that each GPU has all its shapes, and each thread all its labels and names of OS and
//     MPI calls, and an event on each side of the window on which it has any.
//
// Gaps between ops, and stalls, are therefore real only inside the window. Samples outside it have an empty stack.
// The other optional parts are loaded whole, and refer only to the calls that are kept.
type Window struct {
	// From and To are times of the export, less its Info.TimeShift. Both belong to the window.
	From, To int64
	// Matters, unless it is nil, is asked once about the name of each CUDA call.
	Matters func(call string) bool
	// Worthwhile, unless it is nil, is told what share of the CUDA calls touches the window. If it declines, all is
	// loaded, which is quicker for a large share, unless that is more than Options.MaxEvents. A window applies that
	// limit only to the events that it keeps.
	Worthwhile func(share float64) bool
}

// windowing is what a load has found out about its window. The tables are read several times, which costs far less
// than holding them:
//
//	ops     which ids have an op, and where each GPU's ops begin, end and border on the window
//	calls   the ids of the calls in the window, and of some others that must stay
//	ops     from when to when the ops of those ran
//	ops     keep all that ran then
//	calls   keep their launches, and the calls in the window
//	ranges  keep those in the window
type windowing struct {
	from, to int64
	ops      opSurvey
	calls    callSurvey
	// running reaches over the window and all the work that was launched in it.
	runningFrom, runningTo int64
	// latest is the last time of any call or range, kept or not. A range that never closed ends no earlier.
	latest int64
}

func (w *windowing) touches(start, end int64) bool { return start <= w.to && end >= w.from }

// The sides of a window. An event that touches it is on neither.
const (
	inside = iota
	before
	after
	sides
)

func (w *windowing) sideOf(start, end int64) int32 {
	switch {
	case end < w.from:
		return before
	case start > w.to:
		return after
	}
	return inside
}

// newSieve keeps the events that touch the window, and on each side the first of each sort on each thread.
func (w *windowing) newSieve() func(start, end int64, sort, thread int32) bool {
	isNew := firstOfEach()
	return func(start, end int64, sort, thread int32) bool {
		side := w.sideOf(start, end)
		return side == inside || isNew(sort, thread*sides+side)
	}
}

// callSieve is for gathering the calls of the operating system or of MPI.
func callSieve[T any](l *loader, callOf func(*T) *Call) func() func(*T) bool {
	return func() func(*T) bool {
		keeps := l.window.newSieve()
		return func(event *T) bool {
			call := callOf(event)
			return keeps(call.Start, call.End, int32(call.Name), call.Thread)
		}
	}
}

// shifted stays within the times that an event may have, so that an open end does not overflow.
func shifted(time, by int64) int64 {
	const furthest = 1 << 62
	return min(max(time, -furthest), furthest) + min(max(by, -furthest+1), furthest-1)
}

// readWindow reads only what the window needs. It leaves l.window nil if all is to be read instead.
func (f *cudaFamily) readWindow(l *loader) (err error) {
	shift := l.trace.Info.TimeShift
	w := &windowing{from: shifted(l.Window.From, shift), to: shifted(l.Window.To, shift)}
	if err := w.survey(l, f); err != nil {
		return err
	}
	share := float64(w.calls.inWindow) / float64(max(f.calls.source.maxRows(), 1))
	isDeclined := l.Window.Worthwhile != nil && !l.Window.Worthwhile(share)
	if isDeclined && l.plannedRows <= l.MaxEvents {
		f.startAgain(l)
		return nil
	}
	if err := w.findRunning(l, &f.ops); err != nil {
		return err
	}
	f.startAgain(l)
	l.window = w
	l.trace.Windowed = true
	if err := w.keepOps(l, &f.ops); err != nil {
		return err
	}
	return w.keepCalls(l, f)
}

// startAgain forgets what the passes so far have counted, since the next will meet the same rows.
func (f *cudaFamily) startAgain(l *loader) {
	l.dropped.Store(0)
	l.badSizes.Store(0)
	l.wrappers = nil
	f.ops.dropped = nil
}

func (w *windowing) keepOps(l *loader, o *opReader) error {
	gpus := l.gpus.snapshot()
	newSieve := func() func(*Op) bool {
		isNewShape := firstOfEach()
		return func(op *Op) bool {
			key := launchKey{gpus[op.GPU].process, op.Correlation}
			ranMeanwhile := op.Start <= w.runningTo && op.End >= w.runningFrom
			return isNewShape(op.Shape, op.GPU) || ranMeanwhile || w.ops.borders[op.GPU].has(op) || w.calls.witnesses[key]
		}
	}
	for i, s := range o.sources {
		kind := opTables[i].kind
		kept, err := sift(l, s, o.decoders(l, kind), newSieve)
		if err != nil {
			return err
		}
		l.trace.Ops = append(l.trace.Ops, kept...)
		if kind == Kernel {
			o.kernels = len(kept)
		}
	}
	o.wantStrings(&l.strings)
	return nil
}

func (w *windowing) keepCalls(l *loader, f *cudaFamily) (err error) {
	matters, err := namesThatMatter(l)
	if err != nil {
		return err
	}
	gpus := l.gpus.snapshot()
	ofKeptOps := idSet{}
	for i := range l.trace.Ops {
		if op := &l.trace.Ops[i]; op.Correlation > 0 {
			ofKeptOps.add(launchKey{gpus[op.GPU].process, op.Correlation})
		}
	}
	threads := l.threads.snapshot()
	keyOf := func(call *Call) launchKey { return launchKey{processKey(threads[call.Thread]), call.Correlation} }
	l.trace.Calls, err = sift(l, f.calls.source, f.calls.decoders(l), func() func(*Call) bool {
		keeps := w.newSieve()
		return func(call *Call) bool {
			return keeps(call.Start, call.End, 0, call.Thread) || ofKeptOps.has(keyOf(call)) ||
				matters[call.Name] && !w.ops.all.has(keyOf(call))
		}
	})
	// A call whose op was not kept must not pass for one whose op was lost.
	for i := range l.trace.Calls {
		if key := keyOf(&l.trace.Calls[i]); w.ops.all.has(key) && !ofKeptOps.has(key) {
			f.ops.drop(key)
		}
	}
	return err
}

// namesThatMatter has an entry for any provisional id that a call can hold.
func namesThatMatter(l *loader) ([]bool, error) {
	matters := make([]bool, max(math.MaxUint16+1, len(l.callNames.keys)))
	if l.Window.Matters == nil {
		return matters, nil
	}
	if err := l.readStrings(); err != nil {
		return nil, err
	}
	for id, key := range l.callNames.keys {
		matters[id] = l.Window.Matters(l.strings.name(key))
	}
	return matters, nil
}

func (w *windowing) keepRanges(l *loader, s *source, newDecoder func() decoder[Range]) (err error) {
	var latest shares[int64]
	l.trace.Ranges, err = sift(l, s, newDecoder, func() func(*Range) bool {
		last := latest.add(math.MinInt64)
		keeps := w.newSieve()
		return func(r *Range) bool {
			*last = max(*last, r.Start)
			if r.End != openEnd {
				*last = max(*last, r.End)
			}
			return keeps(r.Start, r.End, r.Label, r.Thread())
		}
	})
	for _, last := range latest.all {
		w.latest = max(w.latest, *last)
	}
	return err
}
