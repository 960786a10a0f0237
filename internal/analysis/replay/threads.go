package replay

import (
	"regexp"
	"slices"
	"sort"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/trace"
)

// linkThreads joins each stop to the one before it. That is mostly its own thread's, and else that of a thread which
// handed over to it.
func (b *partBuilder) linkThreads() {
	byProcess := make([][]int32, len(b.Trace.Processes))
	b.addSleeps()
	for i := range b.stops {
		process := b.ProcessOf(b.stops[i].thread)
		byProcess[process] = append(byProcess[process], int32(i))
	}
	lost := b.stopsAfterLosses()
	last := model.Filled(len(b.Trace.Threads), int32(model.None))
	for _, stops := range byProcess {
		order.Stable(stops, func(x, y *int32) bool { return b.stops[*x].Start < b.stops[*y].Start })
		handOvers := b.findHandOvers(stops)
		for _, i := range stops {
			s := &b.stops[i]
			from := origin
			if previous := last[s.thread]; previous != model.None {
				from = b.stops[previous].leave
			}
			last[s.thread] = i
			doubt := lost[i]
			if h, found := handOvers[i]; found {
				b.link(edge{from: from, to: s.first(), kind: follows})
				from = h.from
				doubt |= h.doubt
			}
			b.linkStop(s, from, doubt)
		}
	}
}

func (b *partBuilder) linkStop(s *stop, from pointID, doubt doubt) {
	kind := worksAndWaits
	switch {
	case s.enter != model.None:
		kind = works
	case s.kind == launching:
		kind = worksAndLaunches
	}
	b.link(edge{from: from, to: s.first(), length: s.Start - b.local(from), kind: kind, doubt: doubt})
	switch s.kind {
	case copying:
		b.link(edge{from: s.enter, to: s.leave, kind: worksAndWaits})
	case sleeping:
		b.link(edge{from: s.enter, to: s.leave, kind: follows})
		b.link(edge{from: s.culprit, to: s.leave, kind: works, doubt: inferred})
	}
}

// stopsAfterLosses marks the launches that follow lost ones: the thread may have waited for work that is unseen.
func (b *partBuilder) stopsAfterLosses() map[int32]doubt {
	losses := quality.AllLosses(b.Facts)
	marked := map[int32]doubt{}
	if len(losses.Lost) == 0 {
		return marked
	}
	for position, s := range b.stopOf {
		if _, lost := losses.FirstBefore(int32(b.firstCall + position)); lost && s != model.None {
			marked[s] = afterLost
		}
	}
	return marked
}

// handOver is the point of another thread that a stop follows.
type handOver struct {
	from  pointID
	doubt doubt
}

// turn is some stops of one thread, with none of another between them.
type turn struct {
	thread      int32
	first, last int32
}

// findHandOvers takes a process's stops by start, and gives the hand-overs by the stop that they lead to.
//
// PyTorch's host thread sleeps while an autograd thread runs the backward pass:
//
//	host      launch launch                            launch
//	worker                  ↘ launch launch ... launch ↗
func (b *partBuilder) findHandOvers(stops []int32) map[int32]handOver {
	var turns []turn
	for _, i := range stops {
		s := &b.stops[i]
		if s.kind == finishing {
			continue
		}
		if len(turns) == 0 || turns[len(turns)-1].thread != s.thread {
			turns = append(turns, turn{thread: s.thread, first: i})
		}
		turns[len(turns)-1].last = i
	}
	found := map[int32]handOver{}
	hand := func(from, to int32, doubt doubt) {
		if _, known := found[to]; !known && b.stops[from].End <= b.stops[to].Start {
			found[to] = handOver{b.stops[from].leave, doubt}
		}
	}
	lastTurn := map[int32]turn{}
	for i, own := range turns {
		before, hadTurn := lastTurn[own.thread]
		host := b.Host(b.ProcessOf(own.thread))
		hosts, hostHadTurn := lastTurn[host]
		lastTurn[own.thread] = own
		switch {
		case i == 0:
		case b.Helpers[own.thread]:
			if hostHadTurn && (!hadTurn || b.stops[hosts.last].End > b.stops[before.last].End) {
				hand(hosts.last, own.first, 0)
			}
		case own.thread == host && b.Helpers[turns[i-1].thread]:
			hand(turns[i-1].last, own.first, 0)
		case !hadTurn: // something started the thread, or gave it its first work
			hand(turns[i-1].last, own.first, inferred)
		}
	}
	b.findTeams(stops, found)
	return found
}

// waitsForThread matches the OS calls in which a thread sleeps until another wakes it.
var waitsForThread = regexp.MustCompile(`^(pthread_(cond_\w*wait|join|barrier_wait)|sem_\w*wait|futex)`)

// addSleeps makes a stop of each such call that a stop of another thread seems to have ended.
func (b *partBuilder) addSleeps() {
	sleeps := b.listSleeps()
	if len(sleeps) == 0 {
		return
	}
	b.addFinishes(sleeps)
	t := b.Trace
	byEnd := make([][]stop, len(t.Processes))
	inStops := make([]interval.Set, len(t.Threads))
	for _, s := range b.stops {
		byEnd[b.ProcessOf(s.thread)] = append(byEnd[b.ProcessOf(s.thread)], s)
		// A sleep must not hold even a stop of no length.
		inStops[s.thread] = inStops[s.thread].Add(interval.Span{Start: s.Start, End: max(s.End, s.Start+1)})
	}
	for _, stops := range byEnd {
		order.Stable(stops, func(x, y *stop) bool { return x.End < y.End })
	}
	awakeFrom := model.Filled(len(t.Threads), interval.Always.Start)
	for _, call := range sleeps {
		span := model.CallSpan(call)
		own := inStops[call.Thread]
		next := own.Seek(0, span.Start)
		if len(own) == 0 || span.Start < awakeFrom[call.Thread] || next < len(own) && own[next].Start < span.End {
			continue
		}
		if waker := b.waker(call, byEnd[b.ProcessOf(call.Thread)]); waker != nil {
			b.addStop(sleeping, call.Thread, span).culprit = waker.leave
			awakeFrom[call.Thread] = span.End
		}
	}
}

// listSleeps leaves out those of autograd threads, whose hand-overs are known without them.
func (b *partBuilder) listSleeps() (sleeps []*trace.Call) {
	t := b.Trace
	isSleep := matchingCalls(t, waitsForThread)
	for i := range t.OSCalls {
		call := &t.OSCalls[i]
		inWindow := call.Start >= b.window.Start && call.Start < b.window.End
		if inWindow && isSleep[call.Name] && call.End-call.Start >= longCall && !b.Helpers[call.Thread] {
			sleeps = append(sleeps, call)
		}
	}
	return sleeps
}

// addFinishes gives stops to the threads that have only ranges, such as a loader, where a thread of the graph sleeps.
func (b *partBuilder) addFinishes(sleeps []*trace.Call) {
	t := b.Trace
	inGraph := slices.Clone(b.hasStops)
	sleepsIn := make([]bool, len(t.Processes))
	for _, call := range sleeps {
		if inGraph[call.Thread] {
			sleepsIn[b.ProcessOf(call.Thread)] = true
		}
	}
	lastEnd := model.Filled(len(t.Threads), b.window.Start)
	ranges := t.RangeList()
	for i := range ranges.Len() {
		r := ranges.At(i)
		thread := r.Thread()
		if r.Start > b.window.End {
			break
		}
		if !inGraph[thread] && sleepsIn[b.ProcessOf(thread)] && r.End > lastEnd[thread] && r.End <= b.window.End {
			b.addStop(finishing, thread, interval.Span{Start: r.End, End: r.End})
			lastEnd[thread] = r.End
		}
	}
}

// waker is the last stop of another thread that ended during a sleep, or nil. A worker waits to be given work, so any
// will do for it. The host thread may wait for anything, so for it the stop must come just before it wakes.
func (b *partBuilder) waker(sleep *trace.Call, byEnd []stop) *stop {
	const wakeUp, partOfSleep = 200_000, 10
	after := sort.Search(len(byEnd), func(i int) bool { return byEnd[i].End > sleep.End })
	if after == 0 {
		return nil
	}
	s := &byEnd[after-1]
	if s.End <= sleep.Start || s.thread == sleep.Thread || b.Helpers[s.thread] {
		return nil
	}
	isHost := sleep.Thread == b.Host(b.ProcessOf(sleep.Thread))
	if isHost && sleep.End-s.End > max(wakeUp, (sleep.End-sleep.Start)/partOfSleep) {
		return nil
	}
	return s
}
