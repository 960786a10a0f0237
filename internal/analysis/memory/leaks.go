package memory

import (
	"cmp"
	"slices"
	"sort"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Leak is an allocation that was never freed, and the range in which it was made.
type Leak struct {
	trace.Allocation
	Range *trace.Label
}

// Leaks lists the unfreed allocations that were made in the selected time, the largest first.
func (tl *Timeline) Leaks() []Leak {
	var leaks []Leak
	for _, pool := range tl.Pools {
		for _, a := range pool.Unfreed {
			a.Kind = pool.Kind // an array is listed as device memory
			leaks = append(leaks, Leak{Allocation: a})
		}
	}
	// A sweep cannot go back in time.
	slices.SortStableFunc(leaks, func(a, b Leak) int { return cmp.Compare(a.Time, b.Time) })
	sweep := model.NewSweep(tl.Model)
	for i := range leaks {
		leak := &leaks[i]
		if thread := tl.threadOf(leak.Allocation); thread != model.None {
			leak.Range = tl.Label(sweep.Owner(model.Point{Time: leak.Time, Thread: thread}))
		}
	}
	slices.SortStableFunc(leaks, func(a, b Leak) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return leaks
}

// threadOf is the thread that made an allocation or, failing that, the process's host thread, or model.None.
func (tl *Timeline) threadOf(a trace.Allocation) int32 {
	if call := tl.Caller(a); call != model.None {
		return tl.Trace.Calls[call].Thread
	}
	return tl.Host(a.Process)
}

// nearbyCalls bounds the search for the call that made an allocation.
const nearbyCalls = 256

// Caller is the call that made an allocation, or model.None. Exports often give no correlation id,
// and then it is the allocating call of that process that was under way.
func (tl *Timeline) Caller(a trace.Allocation) int32 {
	calls := tl.Trace.Calls
	begun := sort.Search(len(calls), func(i int) bool { return calls[i].Start > a.Time })
	for i := begun - 1; i >= max(begun-nearbyCalls, 0); i-- {
		call := &calls[i]
		if tl.ProcessOf(call.Thread) != a.Process {
			continue
		}
		correlated := a.Correlation > 0 && call.Correlation == a.Correlation
		allocating := tl.Classes[call.Name].Alloc && call.End >= a.Time
		if correlated || allocating {
			return int32(i)
		}
	}
	return model.None
}
