package idle

import (
	"sort"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// A call is named only if it takes more than a namedPart-th of the gap.
const namedPart = 4

// LongestCall names the MPI, CUDA or OS call in which the thread that launched a gap's next op spent most of
// the gap, or "" if no call takes a quarter of it.
func LongestCall(f *model.Facts, of *Gap) string {
	t := f.Trace
	index := t.Ops[of.Next].Launch
	if index == model.None {
		return ""
	}
	launch := &t.Calls[index]
	search := callSearch{
		// Once the launch has returned, what the thread does holds up nothing.
		span: interval.Span{Start: of.Start, End: min(of.Start+of.Duration, launch.End)},
		most: of.Duration / namedPart,
	}
	if search.span.Len() <= search.most { // as for most gaps, in which the next op is queued
		return ""
	}
	for _, outer := range outerCallsOf(f) {
		search.through(outer.calls, outer.byThread[launch.Thread])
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

// through takes the indices of a thread's outer calls.
func (s *callSearch) through(calls []trace.Call, outer []int32) {
	begun := sort.Search(len(outer), func(i int) bool { return calls[outer[i]].Start >= s.span.End })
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
}

// outerCallsOf has MPI's, CUDA's and the OS's. Of equals the first stays, so a call comes before those that it makes.
var outerCallsOf = model.PerTrace(func(f *model.Facts) (sorts []outerCalls) {
	t := f.Trace
	for _, calls := range [][]trace.Call{t.MPICalls, t.Calls, t.OSCalls} {
		byThread := make([][]int32, len(t.Threads))
		for i := range calls {
			own := byThread[calls[i].Thread]
			if len(own) == 0 || calls[i].End > calls[own[len(own)-1]].End {
				byThread[calls[i].Thread] = append(own, int32(i))
			}
		}
		sorts = append(sorts, outerCalls{calls, byThread})
	}
	return sorts
})
