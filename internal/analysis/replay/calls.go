package replay

import (
	"regexp"
	"sort"
	"sync"

	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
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
	p.waiting = sync.OnceValue(p.coverWaits)
	for i, kind := range cpuKinds {
		p.cpuTime[i] = sync.OnceValue(func() []*interval.Cover { return p.coverEach(kind) })
	}
}

// inWindow gives a call's position in stopOf and firstOp, if it has one.
func (b *partBuilder) inWindow(call int32) (position int, found bool) {
	position = int(call) - b.firstCall
	return position, call != model.None && position >= 0 && position < len(b.stopOf)
}

// cpuKinds divide a thread's time.
var cpuKinds = [...]Kind{Host, Launch, API}

func kindOfCall(call *trace.Call) Kind {
	if call.Launched() {
		return Launch
	}
	return API
}

// coverEach gives each thread's time of a kind.
func (p *part) coverEach(kind Kind) []*interval.Cover {
	covers := make([]*interval.Cover, len(p.calls))
	for thread, calls := range p.calls {
		if kind == Host {
			covers[thread] = p.betweenCalls(calls)
		} else {
			covers[thread] = p.inCalls(calls, kind)
		}
	}
	return covers
}

func (p *part) inCalls(calls []int32, kind Kind) *interval.Cover {
	cover := interval.NewCover(len(calls))
	for _, i := range calls {
		if call := &p.Trace.Calls[i]; kindOfCall(call) == kind && call.End > call.Start {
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

var waitsForOther = regexp.MustCompile(waitsForThread.String() + `|^(p?poll|p?select|epoll_p?wait|recv|wait(pid|4))`)

func (p *part) coverWaits() []*interval.Cover {
	t := p.Trace
	isWait := matchingCalls(t, waitsForOther)
	covers := make([]*interval.Cover, len(t.Threads))
	for thread := range covers {
		covers[thread] = interval.NewCover(0)
	}
	for i := range t.OSCalls {
		if call := &t.OSCalls[i]; isWait[call.Name] && call.End > call.Start {
			covers[call.Thread].Add(model.CallSpan(call))
		}
	}
	return covers
}

// matchingCalls has an entry per name of a call.
func matchingCalls(t *trace.Trace, pattern *regexp.Regexp) []bool {
	matches := make([]bool, len(t.CallNames))
	for i, name := range t.CallNames {
		matches[i] = pattern.MatchString(name)
	}
	return matches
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
		visit(kindOfCall(call), model.CallSpan(call).Clip(span))
		span.End = call.Start
	}
	visit(Host, span)
}
