package trace

import (
	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/parallel"
)

// cudaFamily is the ops and the CUDA calls. They are one family so that they can be linked as soon as both are in
// order, without waiting for the ranges.
type cudaFamily struct {
	ops   opReader
	calls callReader
}

func (*cudaFamily) part() Parts { return always }

func (f *cudaFamily) plan(l *loader) error {
	if err := f.ops.plan(l); err != nil {
		return err
	}
	return f.calls.plan(l)
}

func (f *cudaFamily) reserve(l *loader) {
	ops := f.ops.maxRows()
	calls := f.calls.source.maxRows()
	l.trace.Ops = huge.Make[Op](ops, ops)
	l.trace.Calls = huge.Make[Call](calls, calls)
}

func (f *cudaFamily) read(l *loader) error {
	if l.Window != nil {
		if err := f.readWindow(l); err != nil || l.window != nil {
			return err
		}
	}
	if err := f.ops.read(l); err != nil {
		return err
	}
	return f.calls.read(l)
}

func (f *cudaFamily) finish(l *loader, ids *numbering) {
	parallel.Do(
		func() { f.ops.finish(l, ids) },
		func() {
			finishCalls(l.trace.Calls, ids)
			l.callIndex = indexCalls(l.trace)
		},
	)
	l.callIndex.link(f.ops.dropped, ids)
}

func (*cudaFamily) check(t *Trace) error {
	if err := checkEach("Shapes", len(t.Shapes), t.checkShape); err != nil {
		return err
	}
	if err := t.checkCalls("Calls", t.Calls); err != nil {
		return err
	}
	return checkEach("Ops", len(t.Ops), t.checkOp)
}
