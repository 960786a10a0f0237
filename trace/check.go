package trace

import (
	"errors"
	"fmt"
)

// Check reports the first fault that would make an analysis of the trace panic or go wrong: an index that points
// nowhere, an unknown kind, events out of order, or an interval that ends before it starts. What Load returns always
// passes, so Check is for a Trace that a program has built or changed. It makes one pass over the events.
func (t *Trace) Check() error {
	if t == nil {
		return errors.New("the trace is nil; load one with trace.Read")
	}
	if err := t.checkFields(); err != nil {
		return fmt.Errorf("the trace is not valid: %w", err)
	}
	return nil
}

// checkFields goes in such an order that each step may follow the indices that those before it have checked.
func (t *Trace) checkFields() error {
	if err := checkEach("Threads", len(t.Threads), t.checkThread); err != nil {
		return err
	}
	if err := checkEach("GPUs", len(t.GPUs), t.checkGPU); err != nil {
		return err
	}
	for _, f := range newFamilies() {
		if err := f.check(t); err != nil {
			return err
		}
	}
	return nil
}

// checkEach checks the elements of one of a Trace's fields, and says which is at fault.
func checkEach(field string, length int, check func(i int) error) error {
	for i := range length {
		if err := check(i); err != nil {
			return fmt.Errorf("%s[%d] %w", field, i, err)
		}
	}
	return nil
}

var (
	errOutOfOrder = errors.New("starts before the one in front of it; sort them by start")
	errCallOrder  = errors.New("has an earlier Call than the one in front of it; sort them by Call")
)

func outside(index int32, length int) bool { return index < 0 || int(index) >= length }

func badIndex(field string, index int32, target string, length int) error {
	return fmt.Errorf("has %s %d, but len(%s) is %d; make it an index of %[3]s", field, index, target, length)
}

func badKind(field string, kind uint8, typeName string) error {
	return fmt.Errorf("has %s %d; use one of the constants of %s", field, kind, typeName)
}

func checkSpan(start, end int64) error {
	if !sane(start) || !sane(end) {
		return errors.New("has a time beyond ±2^62, where differences overflow; give times in nanoseconds")
	}
	if end < start {
		return fmt.Errorf("has End %d before Start %d; correct it or leave it out", end, start)
	}
	return nil
}

func (t *Trace) checkProcess(process int32) error {
	if outside(process, len(t.Processes)) {
		return badIndex("Process", process, "Processes", len(t.Processes))
	}
	return nil
}

func (t *Trace) checkThread(i int) error { return t.checkProcess(t.Threads[i].Process) }

func (t *Trace) checkGPU(i int) error { return t.checkProcess(t.GPUs[i].Process) }

func (t *Trace) checkOnThread(thread int32) error {
	if outside(thread, len(t.Threads)) {
		return badIndex("Thread", thread, "Threads", len(t.Threads))
	}
	return nil
}
