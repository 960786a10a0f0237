package meter

import "github.com/nsysq/nsysq/internal/base/interval"

// outlook is what a thread's latest range saw ahead, of the launches that concern that thread's ranges. Those lie in
// several lists: its own lanes, its helpers', those of other threads, and the lost launches. The outlook spares most
// ranges a search of each. After a range that started at 10:
//
//	time            10   20   30   40   50   60
//	own lane             x    x    x         x
//	helper's lane                       x
//	quiet           [----)
//	solo            [-------------------)
//
// A range from 12 to 18 owns nothing, and one from 25 to 45 need ask only its own lane.
type outlook struct {
	// quiet is a time without any launch.
	quiet interval.Span
	// solo is a time in which only lane has any. It is empty if the next launch is in no lane that the thread admits.
	solo interval.Span
	lane *lane
}

// see takes in a list's first launch from the outlook's start on. The lane is nil for a list that is no admitted lane.
func (o *outlook) see(time int64, of *lane) {
	if time >= o.quiet.End {
		o.solo.End = min(o.solo.End, time)
		return
	}
	o.solo.End = o.quiet.End
	if of == nil {
		o.solo.End = o.solo.Start
	}
	o.quiet.End = time
	o.lane = of
}

// finder looks for a range in sorted lists of times, and forms the outlook from its start.
type finder struct {
	span    interval.Span
	outlook outlook
}

func newFinder(span interval.Span) finder {
	return finder{
		span: span,
		outlook: outlook{
			quiet: interval.Span{Start: span.Start, End: interval.Always.End},
			solo:  interval.Span{Start: span.Start, End: span.Start},
		},
	}
}

// anyIn moves a cursor to the range's start, and reports whether any of the times lies in the range.
// They are those of an admitted lane, unless that is nil.
func (f *finder) anyIn(times []int64, cursor *int, of *lane) bool {
	*cursor = interval.Seek(times, *cursor, f.span.Start)
	if *cursor == len(times) {
		return false
	}
	f.outlook.see(times[*cursor], of)
	return times[*cursor] < f.span.End
}
