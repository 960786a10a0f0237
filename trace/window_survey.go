package trace

import (
	"math"

	"github.com/nsysq/nsysq/internal/base/interval"
)

// This file has the passes that find out what a window needs.

// opSurvey is what the first pass finds of the ops.
type opSurvey struct {
	// all has the id of every op, and code those of kernels and graphs.
	all, code idSet
	borders   map[int32]*borders // by provisional GPU
}

// borders are times of a GPU's ops: the first start, the last end before the window, the first start after it, and
// the last end.
type borders struct {
	process                    int64
	first, before, after, last int64
}

func (b *borders) has(op *Op) bool {
	return op.Start == b.first || op.End == b.before || op.Start == b.after || op.End == b.last
}

func newOpSurvey() opSurvey {
	return opSurvey{all: idSet{}, code: idSet{}, borders: map[int32]*borders{}}
}

func (s *opSurvey) bordersOf(l *loader, gpu int32) *borders {
	b := s.borders[gpu]
	if b == nil {
		b = &borders{
			process: l.gpus.key(gpu).process,
			first:   math.MaxInt64,
			before:  math.MinInt64,
			after:   math.MaxInt64,
			last:    math.MinInt64,
		}
		s.borders[gpu] = b
	}
	return b
}

func (s *opSurvey) see(l *loader, w *windowing, op *Op) {
	b := s.bordersOf(l, op.GPU)
	b.first = min(b.first, op.Start)
	b.last = max(b.last, op.End)
	switch w.sideOf(op.Start, op.End) {
	case before:
		b.before = max(b.before, op.End)
	case after:
		b.after = min(b.after, op.Start)
	}
	key := launchKey{b.process, op.Correlation}
	s.all.add(key)
	if op.Kind == Kernel || op.Kind == Graph {
		s.code.add(key)
	}
}

func (s *opSurvey) merge(l *loader, other *opSurvey) {
	s.all.merge(other.all)
	s.code.merge(other.code)
	for gpu, theirs := range other.borders {
		b := s.bordersOf(l, gpu)
		b.first = min(b.first, theirs.first)
		b.before = max(b.before, theirs.before)
		b.after = min(b.after, theirs.after)
		b.last = max(b.last, theirs.last)
	}
}

// callSurvey is what the second pass finds of the calls.
type callSurvey struct {
	// inWindow counts those that touch it, and ids has theirs.
	inWindow int
	ids      idSet
	// witnesses are the ids of the launches that stay wherever they lie.
	witnesses map[launchKey]bool
}

// threadSurvey is what one goroutine has seen of one thread's calls.
type threadSurvey struct {
	process int64
	// A launch that has not been seen has a Correlation of 0.
	first, lastBefore, last, ofCode Call
}

func (t *threadSurvey) seeLaunch(launch *Call, isBefore, isFirstOfCode bool) {
	if t.first.Correlation == 0 || callBefore(launch, &t.first) {
		t.first = *launch
	}
	if isBefore && (t.lastBefore.Correlation == 0 || callBefore(&t.lastBefore, launch)) {
		t.lastBefore = *launch
	}
	if t.last.Correlation == 0 || callBefore(&t.last, launch) {
		t.last = *launch
	}
	if isFirstOfCode {
		t.ofCode = *launch
	}
}

// callSurveyor is one goroutine's share of the second pass.
type callSurveyor struct {
	inWindow int
	ids      idSet
	latest   int64
	threads  map[int32]*threadSurvey
}

func (s *callSurveyor) see(l *loader, w *windowing, call *Call) {
	thread := s.threads[call.Thread]
	if thread == nil {
		thread = &threadSurvey{process: processKey(l.threads.key(call.Thread))}
		s.threads[call.Thread] = thread
	}
	s.latest = max(s.latest, call.End)
	key := launchKey{thread.process, call.Correlation}
	isInWindow := w.touches(call.Start, call.End)
	if isInWindow {
		s.inWindow++
	}
	if call.Correlation <= 0 || !w.ops.all.has(key) {
		return
	}
	if isInWindow {
		s.ids.add(key)
	}
	isFirstOfCode := thread.ofCode.Correlation == 0 && w.ops.code.has(key)
	thread.seeLaunch(call, call.Start < w.from, isFirstOfCode)
}

// survey makes the first two passes.
func (w *windowing) survey(l *loader, f *cudaFamily) error {
	var ofOps shares[opSurvey]
	err := f.ops.scan(l, func() func(*Op) {
		own := ofOps.add(newOpSurvey())
		return func(op *Op) { own.see(l, w, op) }
	})
	if err != nil {
		return err
	}
	w.ops = newOpSurvey()
	for _, share := range ofOps.all {
		w.ops.merge(l, share)
	}

	var ofCalls shares[callSurveyor]
	err = scan(l, f.calls.source, f.calls.decoders(l), func() func(*Call) {
		own := ofCalls.add(callSurveyor{ids: idSet{}, latest: math.MinInt64, threads: map[int32]*threadSurvey{}})
		return func(call *Call) { own.see(l, w, call) }
	})
	w.mergeCalls(ofCalls.all)
	return err
}

func (w *windowing) mergeCalls(surveyors []*callSurveyor) {
	w.calls = callSurvey{ids: idSet{}, witnesses: map[launchKey]bool{}}
	w.latest = math.MinInt64
	for _, share := range surveyors {
		w.latest = max(w.latest, share.latest)
		w.calls.inWindow += share.inWindow
		w.calls.ids.merge(share.ids)
		for _, thread := range share.threads {
			for _, launch := range []Call{thread.first, thread.lastBefore, thread.last, thread.ofCode} {
				if launch.Correlation > 0 {
					w.calls.witnesses[launchKey{thread.process, launch.Correlation}] = true
				}
			}
		}
	}
}

// findRunning is the third pass. An op without a launch belongs to the window by its own time.
func (w *windowing) findRunning(l *loader, o *opReader) error {
	var spans shares[interval.Span]
	err := o.scan(l, func() func(*Op) {
		own := spans.add(interval.Nothing)
		return func(op *Op) {
			key := launchKey{w.ops.borders[op.GPU].process, op.Correlation}
			if w.touches(op.Start, op.End) || w.calls.ids.has(key) {
				*own = own.Hull(interval.Span{Start: op.Start, End: op.End})
			}
		}
	})
	w.runningFrom = w.from
	w.runningTo = w.to
	for _, span := range spans.all {
		w.runningFrom = min(w.runningFrom, span.Start)
		w.runningTo = max(w.runningTo, span.End)
	}
	return err
}

// scan shows every op of every table to a visitor of its goroutine.
func (o *opReader) scan(l *loader, newVisitor func() func(*Op)) error {
	for i, s := range o.sources {
		kind := opTables[i].kind
		if err := scan(l, s, o.decoders(l, kind), newVisitor); err != nil {
			return err
		}
	}
	return nil
}
