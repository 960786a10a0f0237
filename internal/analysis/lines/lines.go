// Package lines attributes GPU time, CUDA call time and memory to places in the user's source.
package lines

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/memory"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
)

// Cost is what the calls made at one place cost.
type Cost struct {
	Place
	Calls, Ops int64
	// Driver is the time in its CUDA calls; nested ones count once.
	Driver int64
	ByKind model.ByKind
	// Peak is the most device memory in use on one GPU during its calls.
	Peak int64
}

// GPU is the sum of its ops.
func (c *Cost) GPU() int64 { return c.ByKind.Sum() }

// Attribute gives a row per place, the most GPU time first, and last what has no place.
func Attribute(m *model.Model, use *memory.Timeline) []Cost {
	places, placeOf := locateCalls(m)
	costs := make([]Cost, len(places))
	for id, place := range places {
		costs[id].Place = place
	}
	addCalls(costs, placeOf, m, use)
	addOps(costs, placeOf, m)

	ranked := costs[nowhere+1:]
	slices.SortFunc(ranked, costliestFirst)
	ranked = append(ranked, costs[nowhere])
	return slices.DeleteFunc(ranked, func(c Cost) bool { return c.Calls == 0 && c.Ops == 0 })
}

func costliestFirst(a, b Cost) int {
	return cmp.Or(
		cmp.Compare(b.GPU(), a.GPU()),
		cmp.Compare(b.Driver, a.Driver),
		cmp.Compare(a.String(), b.String()),
	)
}

func addCalls(costs []Cost, placeOf []placeID, m *model.Model, use *memory.Timeline) {
	t := m.Trace
	countedUntil := model.Filled(len(t.Threads), interval.Always.Start)
	for i := range t.Calls {
		call := &t.Calls[i]
		if !m.CallSelected(call) {
			continue
		}
		cost := &costs[placeOf[i]]
		cost.Calls++

		uncounted := interval.Span{Start: max(call.Start, countedUntil[call.Thread]), End: call.End}
		cost.Driver += uncounted.Len()
		countedUntil[call.Thread] = max(countedUntil[call.Thread], call.End)

		// An allocation may be stamped with the very end of its call.
		withEnd := interval.Span{Start: call.Start, End: call.End + 1}
		peak, _ := use.DevicePeak(m.ProcessOf(call.Thread), withEnd)
		cost.Peak = max(cost.Peak, peak)
	}
}

func addOps(costs []Cost, placeOf []placeID, m *model.Model) {
	for i := range m.Trace.Ops {
		if !m.OpSelected(i) {
			continue
		}
		op := &m.Trace.Ops[i]
		place := nowhere
		if op.Launch != model.None {
			place = placeOf[op.Launch]
		}
		costs[place].Ops++
		costs[place].ByKind[op.Kind] += op.End - op.Start
	}
}
