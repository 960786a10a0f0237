package idle

import (
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// A call is named only if it takes more than a namedPart-th of the gap.
const namedPart = 4

// LongestCall names the MPI, CUDA or OS call in which the thread that launched a gap's next op spent most of
// the gap, or "" if no call takes a quarter of it.
func LongestCall(f *model.Facts, of *Gap) string {
	search := callSearch{
		// Once the launch has returned, what the thread does holds up nothing.
		span: interval.Span{Start: of.Start, End: of.Start + of.Held},
		most: of.Duration / namedPart,
	}
	if of.Held <= search.most { // as for most gaps, in which the next op is queued
		return ""
	}
	index := f.Trace.Ops[of.Next].Launch
	launch := &f.Trace.Calls[index]
	for _, outer := range outerCallsOf(f) {
		own := outer.byThread[launch.Thread]
		near := 0
		if outer.areCUDA { // the span ends in the launch or before it, and finding its index fetches no call
			near, _ = slices.BinarySearch(own, index)
		}
		search.through(outer.calls, own, near)
	}
	if search.longest == nil {
		return ""
	}
	return f.Classes[search.longest.Name].Name
}

// callSearch looks for the call that has most of a span of one thread's time.
type callSearch struct {
	span interval.Span
	// most is the time to beat: that of longest, once there is one.
	most    int64
	longest *trace.Call
}

// through takes the indices of a thread's outer calls, and a guess at where among those the span ends.
func (s *callSearch) through(calls []trace.Call, outer []int32, near int) {
	begun := interval.Gallop(len(outer), near, func(i int) bool { return calls[outer[i]].Start >= s.span.End })
	for i := begun - 1; i >= 0 && calls[outer[i]].End > s.span.Start; i-- {
		call := &calls[outer[i]]
		if inside := model.CallSpan(call).Clip(s.span).Len(); inside > s.most {
			s.longest = call
			s.most = inside
		}
	}
}

// outerCalls lists each thread's calls of one sort, but for those that lie inside an earlier one. So both their
// starts and their ends are in order.
type outerCalls struct {
	calls    []trace.Call
	byThread [][]int32
	areCUDA  bool
}

// outerCallsOf has MPI's, CUDA's and the OS's. Of equals the first stays, so a call comes before those that it makes.
var outerCallsOf = model.PerTrace(func(f *model.Facts) []outerCalls {
	t := f.Trace
	sorts := []outerCalls{{calls: t.MPICalls}, {calls: t.Calls, areCUDA: true}, {calls: t.OSCalls}}
	for i := range sorts {
		sorts[i].byThread = outermostByThread(sorts[i].calls, len(t.Threads))
	}
	return sorts
})

func outermostByThread(calls []trace.Call, threads int) [][]int32 {
	byThread := make([][]int32, threads)
	for i := range calls {
		own := byThread[calls[i].Thread]
		if len(own) == 0 || calls[i].End > calls[own[len(own)-1]].End {
			byThread[calls[i].Thread] = append(own, int32(i))
		}
	}
	return byThread
}
