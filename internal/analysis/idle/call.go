package idle

import (
	"sort"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

const (
	// searchedCalls bounds the look before a gap, which a million gaps could not otherwise afford.
	searchedCalls = 512
	// A call is named only if it takes more than a namedPart-th of the gap.
	namedPart = 4
)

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
		thread: launch.Thread,
		// Once the launch has returned, what the thread does holds up nothing.
		span: interval.Span{Start: of.Start, End: min(of.Start+of.Duration, launch.End)},
		most: of.Duration / namedPart,
	}
	// Of equals the first stays, so a call comes before those that it makes.
	search.through(t.MPICalls)
	search.through(t.Calls)
	search.through(t.OSCalls)
	if search.longest == nil {
		return ""
	}
	return f.Classes[search.longest.Name].Name
}

// callSearch looks for the call that has most of a span of one thread's time.
type callSearch struct {
	thread int32
	span   interval.Span
	// most is the time to beat: that of longest, once there is one.
	most    int64
	longest *trace.Call
}

// through goes back from the span's end, as far as the thread's last call that began before the span.
func (s *callSearch) through(calls []trace.Call) {
	begun := sort.Search(len(calls), func(i int) bool { return calls[i].Start >= s.span.End })
	for i := begun - 1; i >= 0 && s.most < s.span.Len(); i-- {
		call := &calls[i]
		beganBefore := call.Start < s.span.Start
		if beganBefore && i < begun-searchedCalls {
			return
		}
		if call.Thread != s.thread {
			continue
		}
		if inside := model.CallSpan(call).Clip(s.span).Len(); inside > s.most {
			s.longest = call
			s.most = inside
		}
		if beganBefore {
			return
		}
	}
}
