package replay

import (
	"sort"
	"sync"

	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
)

// lookBack is how many calls before the window are searched for one that reaches into it.
const lookBack = 4096

func (b *partBuilder) listCalls() {
	calls := b.Trace.Calls
	from := func(time int64) int {
		return sort.Search(len(calls), func(i int) bool { return calls[i].Start >= time })
	}
	b.firstCall = from(b.window.Start)
	end := from(b.window.End + 1)
	b.stopOf = model.Filled(end-b.firstCall, int32(model.None))
	b.firstOp = model.Filled(end-b.firstCall, int32(model.None))

	p := b.part
	p.calls = make([][]int32, len(b.Trace.Threads))
	first := max(b.firstCall-lookBack, 0)
	counts := make([]int, len(p.calls))
	for i := first; i < end; i++ {
		counts[calls[i].Thread]++
	}
	for thread, count := range counts {
		p.calls[thread] = huge.Make[int32](0, count)
	}
	for i := first; i < end; i++ {
		own := p.calls[calls[i].Thread]
		// Of nested calls, only the outer one counts.
		if len(own) == 0 || calls[own[len(own)-1]].End <= calls[i].Start {
			p.calls[calls[i].Thread] = append(own, int32(i))
		}
	}
	p.launchTime = sync.OnceValue(func() []*interval.Cover { return p.coverEach(p.inLaunches) })
	p.hostTime = sync.OnceValue(func() []*interval.Cover { return p.coverEach(p.betweenCalls) })
}

// inWindow gives a call's position in stopOf and firstOp, if it has one.
func (b *partBuilder) inWindow(call int32) (position int, found bool) {
	position = int(call) - b.firstCall
	return position, call != model.None && position >= 0 && position < len(b.stopOf)
}

// coverEach has an entry per thread, which it makes of that thread's calls.
func (p *part) coverEach(timeOf func(calls []int32) *interval.Cover) []*interval.Cover {
	covers := make([]*interval.Cover, len(p.calls))
	for thread, calls := range p.calls {
		covers[thread] = timeOf(calls)
	}
	return covers
}

func (p *part) inLaunches(calls []int32) *interval.Cover {
	cover := interval.NewCover(len(calls))
	for _, i := range calls {
		if call := &p.Trace.Calls[i]; call.Launched() && call.End > call.Start {
			cover.Add(model.CallSpan(call))
		}
	}
	return cover
}

func (p *part) betweenCalls(calls []int32) *interval.Cover {
	cover := interval.NewCover(len(calls) + 1)
	rest := p.window
	for _, i := range calls {
		call := &p.Trace.Calls[i]
		if call.Start > rest.Start {
			cover.Add(interval.Span{Start: rest.Start, End: call.Start})
		}
		rest.Start = max(rest.Start, call.End)
	}
	if !rest.Empty() {
		cover.Add(rest)
	}
	return cover
}

// divideBack splits some time of a thread into its calls and the host time between them, the latest first.
// The cursor is a position among the thread's calls, which makes a nearby search quick.
func (p *part) divideBack(thread int32, span interval.Span, cursor *int, visit func(Kind, interval.Span)) {
	all := p.Trace.Calls
	own := p.calls[thread]
	*cursor = interval.Gallop(len(own), *cursor, func(i int) bool { return all[own[i]].Start >= span.End })
	for i := *cursor - 1; i >= 0 && all[own[i]].End > span.Start; i-- {
		call := &all[own[i]]
		visit(Host, interval.Span{Start: call.End, End: span.End})
		kind := API
		if call.Launched() {
			kind = Launch
		}
		visit(kind, model.CallSpan(call).Clip(span))
		span.End = call.Start
	}
	visit(Host, span)
}
