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
	// Each step may follow the indices that the steps before it have checked.
	steps := []func() error{
		func() error { return checkEach("Threads", len(t.Threads), t.checkThread) },
		func() error { return checkEach("GPUs", len(t.GPUs), t.checkGPU) },
		func() error { return checkEach("Shapes", len(t.Shapes), t.checkShape) },
		t.checkSuffixed,
		func() error { return t.checkCalls("Calls", t.Calls) },
		func() error { return t.checkCalls("OSCalls", t.OSCalls) },
		func() error { return t.checkCalls("MPICalls", t.MPICalls) },
		func() error { return checkEach("Ops", len(t.Ops), t.checkOp) },
		func() error { return checkEach("Ranges", len(t.Ranges), t.checkRange) },
		func() error { return checkEach("Stalls", len(t.Stalls), t.checkStall) },
		func() error { return checkEach("Allocations", len(t.Allocations), t.checkAllocation) },
		func() error { return checkEach("Backtraces", len(t.Backtraces), t.checkBacktrace) },
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return fmt.Errorf("the trace is not valid: %w", err)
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

var errOutOfOrder = errors.New("starts before the one in front of it; sort them by start")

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

func (t *Trace) checkShape(i int) error {
	shape := &t.Shapes[i]
	switch {
	case shape.Source > UnknownMemory:
		return badKind("Source", uint8(shape.Source), "MemoryKind")
	case shape.Destination > UnknownMemory:
		return badKind("Destination", uint8(shape.Destination), "MemoryKind")
	}
	return nil
}

func (t *Trace) checkSuffixed() error {
	if len(t.Suffixed) > len(t.Labels) {
		return fmt.Errorf("Suffixed[%d] has no label; cut Suffixed to the length of Labels", len(t.Labels))
	}
	return nil
}

func (t *Trace) checkCalls(field string, calls []Call) error {
	return checkEach(field, len(calls), func(i int) error {
		call := &calls[i]
		switch {
		case outside(call.Thread, len(t.Threads)):
			return badIndex("Thread", call.Thread, "Threads", len(t.Threads))
		case outside(int32(call.Name), len(t.CallNames)):
			return badIndex("Name", int32(call.Name), "CallNames", len(t.CallNames))
		case i > 0 && call.Start < calls[i-1].Start:
			return errOutOfOrder
		}
		return checkSpan(call.Start, call.End)
	})
}

func (t *Trace) checkOp(i int) error {
	op := &t.Ops[i]
	switch {
	case op.Kind >= opKindCount:
		return badKind("Kind", uint8(op.Kind), "OpKind")
	case outside(op.GPU, len(t.GPUs)):
		return badIndex("GPU", op.GPU, "GPUs", len(t.GPUs))
	case outside(op.Shape, len(t.Shapes)):
		return badIndex("Shape", op.Shape, "Shapes", len(t.Shapes))
	case op.Kind == Memcpy && t.Shapes[op.Shape].Copies < 1:
		return fmt.Errorf("is a copy, but Shapes[%d] has Copies %d; set Copies to 1, or more for a batch",
			op.Shape, t.Shapes[op.Shape].Copies)
	case i > 0 && op.Start < t.Ops[i-1].Start:
		return errOutOfOrder
	case op.End == op.Start:
		return errors.New("is empty; give it an End after its Start, or leave it out")
	}
	if err := checkSpan(op.Start, op.End); err != nil {
		return err
	}
	return t.checkLaunch(op)
}

func (t *Trace) checkLaunch(op *Op) error {
	if op.Launch == noCall {
		return nil
	}
	if outside(op.Launch, len(t.Calls)) {
		return fmt.Errorf("%w, or -1", badIndex("Launch", op.Launch, "Calls", len(t.Calls)))
	}
	call := &t.Calls[op.Launch]
	if !call.Launched() {
		return fmt.Errorf("has Launch %d, a call that is not marked as Launched; "+
			"use a Call that was loaded as a launch, or set Launch to -1", op.Launch)
	}
	if t.Threads[call.Thread].Process != t.GPUs[op.GPU].Process {
		return fmt.Errorf("has Launch %d, a call of another process than its GPU's; "+
			"give each process an entry of its own in GPUs", op.Launch)
	}
	return nil
}

func (t *Trace) checkRange(i int) error {
	r := &t.Ranges[i]
	switch {
	case outside(r.Thread(), len(t.Threads)):
		return fmt.Errorf("has Thread %d, but len(Threads) is %d; add the thread", r.Thread(), len(t.Threads))
	case outside(r.Label, len(t.Labels)):
		return badIndex("Label", r.Label, "Labels", len(t.Labels))
	case i > 0 && outermostFirst(r, &t.Ranges[i-1]):
		return errors.New("belongs before the one in front of it; sort them by start, then the later end first")
	}
	return checkSpan(r.Start, r.End)
}

func (t *Trace) checkStall(i int) error {
	stall := &t.Stalls[i]
	switch {
	case stall.Kind >= stallKindCount:
		return badKind("Kind", uint8(stall.Kind), "StallKind")
	case outside(stall.Thread, len(t.Threads)):
		return badIndex("Thread", stall.Thread, "Threads", len(t.Threads))
	case i > 0 && stall.Start < t.Stalls[i-1].Start:
		return errOutOfOrder
	}
	return checkSpan(stall.Start, stall.End)
}

func (t *Trace) checkAllocation(i int) error {
	allocation := &t.Allocations[i]
	switch {
	case allocation.Kind > UnknownMemory:
		return badKind("Kind", uint8(allocation.Kind), "MemoryKind")
	case allocation.Bytes < 0:
		return fmt.Errorf("has Bytes %d; give its size, and set Free for a release", allocation.Bytes)
	case i > 0 && allocation.Time < t.Allocations[i-1].Time:
		return errors.New("is earlier than the one in front of it; sort them by Time")
	}
	if err := checkSpan(allocation.Time, allocation.Time); err != nil {
		return err
	}
	return t.checkProcess(allocation.Process)
}

func (t *Trace) checkBacktrace(i int) error {
	call := t.Backtraces[i].Call
	switch {
	case outside(call, len(t.Calls)):
		return badIndex("Call", call, "Calls", len(t.Calls))
	case i > 0 && call < t.Backtraces[i-1].Call:
		return errors.New("has an earlier Call than the one in front of it; sort them by Call")
	}
	return nil
}
