package model

import (
	"github.com/nsysq/nsysq/internal/base/order"
)

// CallOwners gives, for each CUDA call, the innermost range that owns or would own what it launches, or None.
func (m *Model) CallOwners() []int32 { return callOwnersOf(m) }

// Owners returns a function that gives a selected op's innermost owner, or None.
func (m *Model) Owners() func(op int) int32 {
	ops := m.Trace.Ops
	ofCalls := callOwnersOf(m)
	ofMoved := movedOwnersOf(m)
	return func(op int) int32 {
		switch {
		case m.Moved(op):
			return ofMoved[op]
		case ops[op].Launch == None:
			return None
		}
		return ofCalls[ops[op].Launch]
	}
}

var (
	callOwnersOf  = PerSelection(findCallOwners)
	movedOwnersOf = PerSelection(findMovedOwners)
)

func findCallOwners(m *Model) []int32 {
	calls := m.Trace.Calls
	owners := make([]int32, len(calls))
	sweep := NewSweep(m)
	for i := range calls {
		owners[i] = sweep.Owner(Point{calls[i].Start, calls[i].Thread})
	}
	return owners
}

// findMovedOwners has an entry per op, which counts only if the op was moved.
func findMovedOwners(m *Model) []int32 {
	if m.moved == nil {
		return nil
	}
	var moved []int
	for op := range m.Trace.Ops {
		if m.Moved(op) {
			moved = append(moved, op)
		}
	}
	order.Stable(moved, func(a, b *int) bool { return m.moved[*a].Time < m.moved[*b].Time })
	owners := make([]int32, len(m.Trace.Ops))
	sweep := NewSweep(m)
	for _, op := range moved {
		owners[op] = sweep.Owner(m.moved[op])
	}
	return owners
}
