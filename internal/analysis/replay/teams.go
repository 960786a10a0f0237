package replay

import (
	"slices"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
)

// A thread is taken to wait for a team of others if their bursts of calls fill most of its pause:
//
//	lead      launch                                 launch
//	worker           ↘ launch launch sync          ↗
//	worker           ↘ launch ............... sync ↗
//
// A thread that is as busy before or after that pause has work of its own, and is in no team.

// mostInTeam bounds the search, which takes time for each pair of threads.
const mostInTeam = 32

// burst is the stops of one thread in a pause of another.
type burst struct {
	// first and last are positions in a list of stops.
	first, last int
	longestGap  int64
}

// teamFinder has a process's stops by start, without sleeps and autograd threads.
type teamFinder struct {
	*partBuilder
	list []*stop
	// indices has each one's index in stops. earlier and later have the positions of its thread's neighbours, or
	// model.None.
	indices, earlier, later []int32
	// sizes has the number of threads that each stop was found to follow.
	sizes map[int32]int
	found map[int32]handOver
}

// findTeams takes a process's stops by start, and adds to its hand-overs.
func (b *partBuilder) findTeams(stops []int32, found map[int32]handOver) {
	counts := func(s *stop) bool { return s.kind != sleeping && s.kind != finishing && !b.Helpers[s.thread] }
	var threads []int32
	for _, i := range stops {
		if s := &b.stops[i]; counts(s) && len(threads) <= mostInTeam && !slices.Contains(threads, s.thread) {
			threads = append(threads, s.thread)
		}
	}
	if len(threads) < 2 || len(threads) > mostInTeam {
		return
	}
	f := &teamFinder{partBuilder: b, sizes: map[int32]int{}, found: found}
	lasts := model.Filled(len(threads), int32(model.None))
	for _, i := range stops {
		if s := &b.stops[i]; counts(s) {
			f.add(i, &lasts[slices.Index(threads, s.thread)])
		}
	}
	for after, before := range f.earlier {
		if before != model.None && int(before)+1 < after {
			f.tryPause(int(before), after)
		}
	}
}

// add takes the position of its thread's last stop, and updates that.
func (f *teamFinder) add(index int32, last *int32) {
	position := int32(len(f.list))
	f.list = append(f.list, &f.stops[index])
	f.indices = append(f.indices, index)
	f.earlier = append(f.earlier, *last)
	f.later = append(f.later, model.None)
	if *last != model.None {
		f.later[*last] = position
	}
	*last = position
}

// tryPause takes two stops of one thread that follow each other.
func (f *teamFinder) tryPause(before, after int) {
	pause := interval.Span{Start: f.list[before].End, End: f.list[after].Start}
	if pause.Len() <= longestLatency {
		return
	}
	var team []burst
	busy := interval.Nothing
	for first := before + 1; first < after; first++ {
		if int(f.earlier[first]) > before {
			continue
		}
		if own := f.burstFrom(first, after); f.isConfined(own, pause) {
			team = append(team, own)
			busy = busy.Hull(f.spanOfBurst(own))
		}
	}
	if len(team) == 0 || 2*busy.Len() <= pause.Len() {
		return
	}
	var ends []pointID
	for _, own := range team {
		f.hand(own.first, f.list[before].leave, 1)
		ends = append(ends, f.list[own.last].leave)
	}
	f.hand(after, f.join(ends, f.list[after].thread, busy.End), len(team))
}

func (f *teamFinder) burstFrom(first, end int) burst {
	own := burst{first: first, last: first}
	for next := int(f.later[first]); next != model.None && next < end; next = int(f.later[next]) {
		own.longestGap = max(own.longestGap, f.list[next].Start-f.list[own.last].End)
		own.last = next
	}
	return own
}

func (f *teamFinder) spanOfBurst(own burst) interval.Span {
	return interval.Span{Start: f.list[own.first].Start, End: f.list[own.last].End}
}

// isConfined reports whether a burst lies in a pause, and its thread rests longer at both ends than anywhere inside.
func (f *teamFinder) isConfined(own burst, pause interval.Span) bool {
	span := f.spanOfBurst(own)
	leastRest := own.longestGap + own.longestGap/2
	earlier := f.earlier[own.first]
	later := f.later[own.last]
	restsBefore := earlier == model.None || f.list[earlier].End <= min(pause.Start, span.Start-leastRest)
	restsAfter := later == model.None || f.list[later].Start >= span.End+leastRest
	return span.Clip(pause) == span && restsBefore && restsAfter
}

// join adds a point of a thread that follows some others.
func (f *teamFinder) join(ends []pointID, thread int32, time int64) pointID {
	joined := f.addPoint(point{time: time + f.shift, of: thread, part: f.index})
	for _, end := range ends {
		f.link(edge{from: end, to: joined, kind: follows})
	}
	return joined
}

// hand lets a stop follow a point that stands for so many threads. Of several such, the larger team counts, and then
// the later point. What is known of an autograd thread stays.
func (f *teamFinder) hand(to int, from pointID, threads int) {
	index := f.indices[to]
	known, isKnown := f.found[index]
	isLater := isKnown && f.points[from].time > f.points[known.from].time
	isBetter := threads > f.sizes[index] || threads == f.sizes[index] && isLater
	if isBetter && (!isKnown || known.doubt != 0) {
		f.sizes[index] = threads
		f.found[index] = handOver{from, inferred}
	}
}
