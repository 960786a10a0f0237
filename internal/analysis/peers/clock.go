package peers

import (
	"cmp"
	"slices"
	"sort"
)

// Each export counts time from the start of its own session. The sessions' start times put those of one host on one
// clock to some tens of microseconds, but those of two hosts only to some milliseconds, and clocks drift. So an offset
// is checked, and if need be found, by the exchanges that it makes end together with those of another export.

const (
	// wallError is the most by which the sessions' start times are taken to be wrong.
	wallError = 50_000_000
	// probes is how many exchanges an offset is tried on.
	probes = 200
	// edge is how many of the first and last exchanges are tried as the same one, and nearby how many on each side
	// of where the start times put it.
	edge   = 3
	nearby = 12
	// inertia is how many matches it takes to follow a drift, so that one chance match moves the clock little.
	inertia = 8
)

// ending is an exchange that blocks.
type ending struct {
	*Exchange
	family family
}

// timetable is the endings of one export, in order.
type timetable struct {
	*Export
	all      []ending
	byFamily map[family][]*Exchange
}

func newTimetable(export *Export) *timetable {
	t := &timetable{Export: export, byFamily: map[family][]*Exchange{}}
	for _, party := range export.Parties {
		for i := range party.Exchanges {
			if e := &party.Exchanges[i]; e.blocks() {
				t.all = append(t.all, ending{e, familyOf(party, e)})
			}
		}
	}
	slices.SortStableFunc(t.all, func(a, b ending) int { return cmp.Compare(a.End, b.End) })
	for _, e := range t.all {
		t.byFamily[e.family] = append(t.byFamily[e.family], e.Exchange)
	}
	return t
}

// alignClocks sets each exchange's shift. An export is held against the first and, since the two may never meet, then
// against the one before it. If neither helps, its session's start time is all there is.
func alignClocks(exports []Export) {
	var first, previous *timetable
	for index := range exports {
		own := newTimetable(&exports[index])
		own.setClock(index, 0)
		if len(own.all) == 0 {
			continue
		}
		if first == nil {
			first = own
		} else if !own.alignTo(first) && !own.alignTo(previous) {
			own.setClock(index, own.wallShift(first))
		}
		previous = own
	}
}

func (t *timetable) setClock(clock int, shift int64) {
	for _, party := range t.Parties {
		party.clock = clock
		for i := range party.Exchanges {
			party.Exchanges[i].shift = shift
		}
	}
}

// wallShift is the shift by the sessions' start times. Without those, the sessions are taken to start together.
func (t *timetable) wallShift(other *timetable) int64 {
	shift := other.all[0].shift
	if t.HasUnix && other.HasUnix {
		shift += t.Unix - other.Unix
	}
	return shift
}

// alignTo reports whether some shift makes the exchanges end together with those of another export.
func (t *timetable) alignTo(other *timetable) bool {
	shift := t.wallShift(other)
	if !t.beatsChance(other, shift) {
		var found bool
		if shift, found = t.bestShift(other); !found {
			return false
		}
	}
	t.setClock(other.Parties[0].clock, shift)
	t.followDrift(other, shift)
	return true
}

// counterpart is the exchange that ends together with one of another export, given that one's shift, or nil.
func (t *timetable) counterpart(e ending, shift int64) *Exchange {
	own := t.byFamily[e.family]
	end := e.End + shift
	after := sort.Search(len(own), func(i int) bool { return own[i].ended() >= end })
	var nearest *Exchange
	for _, candidate := range own[max(after-1, 0):min(after+1, len(own))] {
		if nearest == nil || distance(candidate.ended(), end) < distance(nearest.ended(), end) {
			nearest = candidate
		}
	}
	if nearest == nil || distance(nearest.ended(), end) > tolerance(min(nearest.Len(), e.Len())) {
		return nil
	}
	return nearest
}

func distance(a, b int64) int64 { return max(a-b, b-a) }

// probing is the first endings that a shift does not put before all of the other export's.
func (t *timetable) probing(other *timetable, shift int64) []ending {
	begins := other.all[0].began()
	first := sort.Search(len(t.all), func(i int) bool { return t.all[i].End+shift >= begins })
	return t.all[first:min(first+probes, len(t.all))]
}

// score counts the probes that a shift gives a counterpart.
func (t *timetable) score(other *timetable, shift int64) int {
	score := 0
	for _, e := range t.probing(other, shift) {
		if other.counterpart(e, shift) != nil {
			score++
		}
	}
	return score
}

// beatsChance reports whether a shift matches more than twice as many exchanges as wrong ones beside it do.
// It need not be the best. Two ranks may share few collectives, and each have many in a group of its own, which a wrong
// shift would line up.
func (t *timetable) beatsChance(other *timetable, shift int64) bool {
	var lengths []int64
	for _, e := range t.all[:min(probes, len(t.all))] {
		lengths = append(lengths, e.Len())
	}
	slices.Sort(lengths)
	step := 3 * tolerance(lengths[len(lengths)/2])
	var byChance []int
	for _, steps := range []int64{-2, -1, 1, 2, 3} {
		byChance = append(byChance, t.score(other, shift+steps*step))
	}
	slices.Sort(byChance)
	return t.score(other, shift) > max(2*byChance[len(byChance)/2], 1)
}

// bestShift is the candidate with the highest score, if that matches half of the probes. Of equals, it is the first.
func (t *timetable) bestShift(other *timetable) (best int64, found bool) {
	most := 0
	for _, shift := range t.candidates(other) {
		if score := t.score(other, shift); score > most {
			best = shift
			most = score
		}
	}
	return best, 2*most >= min(len(t.all), len(other.all), probes)
}

// candidates are the shifts under which some exchange is the same as one of the other export.
func (t *timetable) candidates(other *timetable) []int64 {
	var shifts []int64
	same := func(own, theirs int) {
		if min(own, theirs) >= 0 && own < len(t.all) && theirs < len(other.all) {
			shifts = append(shifts, other.all[theirs].ended()-t.all[own].End)
		}
	}
	for own := range edge {
		for theirs := range edge {
			same(own, theirs)
			same(len(t.all)-1-own, len(other.all)-1-theirs)
		}
	}
	if !t.HasUnix || !other.HasUnix {
		return shifts
	}
	wall := t.wallShift(other)
	middle := len(t.all) / 2
	at := sort.Search(len(other.all), func(i int) bool { return other.all[i].ended() >= t.all[middle].End+wall })
	for away := range nearby {
		same(middle, at+away)
		same(middle, at-1-away)
	}
	return slices.DeleteFunc(shifts, func(shift int64) bool { return distance(shift, wall) > wallError })
}

// followDrift corrects the shift a little at each match, and gives each exchange the shift of its time.
func (t *timetable) followDrift(other *timetable, shift int64) {
	for _, e := range t.all {
		if theirs := other.counterpart(e, shift); theirs != nil {
			shift += (theirs.ended() - e.End - shift) / inertia
		}
		e.shift = shift
	}
	for _, party := range t.Parties {
		for i := 1; i < len(party.Exchanges); i++ {
			if e := &party.Exchanges[i]; !e.blocks() {
				e.shift = party.Exchanges[i-1].shift
			}
		}
	}
}
