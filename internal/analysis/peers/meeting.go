package peers

import (
	"cmp"
	"slices"
	"sort"

	"github.com/nsysq/nsysq/internal/base/interval"
)

// seat is one party's part in a meeting.
type seat struct {
	party *Party
	// posted starts it, and done waits for it. They are the same if it blocks.
	posted, done *Exchange
	// wait is for this meeting. A call such as MPI_Waitall may be in several.
	wait int64
}

// meeting is one collective, or one message, with a seat for each party in the order of their ids.
type meeting []seat

// slack is how far apart the ends of a short collective may be recorded. Those of real jobs were up to 50 µs apart.
const slack = 60_000

// tolerance is the same for a collective whose transfer takes so long: a long one's last pieces arrive in turn.
func tolerance(transfer int64) int64 { return slack + transfer/10 }

// accept makes it count as a match.
func (m meeting) accept() meeting {
	slices.SortFunc(m, func(a, b seat) int { return cmp.Compare(a.party.id, b.party.id) })
	for _, s := range m {
		s.done.met = true
	}
	return m
}

func (m meeting) shortest() seat {
	return slices.MinFunc(m, func(a, b seat) int { return cmp.Compare(a.done.Len(), b.done.Len()) })
}

func (m meeting) ends() interval.Span {
	ends := interval.Nothing
	for _, s := range m {
		ends = ends.Hull(interval.Span{Start: s.done.ended(), End: s.done.ended()})
	}
	return ends
}

func (m meeting) endsTogether() bool {
	return m.ends().Len() <= tolerance(m.shortest().done.Len()) && m.overlaps()
}

// overlaps reports whether all had joined when the first left.
func (m meeting) overlaps() bool {
	firstEnd := m.ends().Start
	return !slices.ContainsFunc(m, func(s seat) bool { return s.posted.began() > firstEnd+slack })
}

func (m meeting) onOneClock() bool {
	return !slices.ContainsFunc(m, func(s seat) bool { return s.party.clock != m[0].party.clock })
}

// holdsAll reports whether it is a collective that blocks every party until the last has joined.
func (m meeting) holdsAll() bool {
	return !slices.ContainsFunc(m, func(s seat) bool { return s.done.Kind.Role != Symmetric })
}

// endsApart reports whether its parties are known to have left at different times.
func (m meeting) endsApart() bool { return !m.holdsAll() && !m.endsTogether() && m.onOneClock() }

// Seat is a party's part in a collective or a message. Posted starts it, and Done waits for it, for Wait.
type Seat struct {
	Posted, Done *Exchange
	Wait         int64
}

// Meetings visits the seats of each match, and whether they all end one transfer after the last has arrived.
func (o *Outcome) Meetings(visit func(seats []Seat, together bool) bool) {
	for _, m := range o.meetings {
		var seats []Seat
		for _, s := range m {
			seats = append(seats, Seat{s.posted, s.done, s.wait})
		}
		if !visit(seats, !m.endsApart()) {
			return
		}
	}
}

// settle says how long each party waited. It goes by durations where it can, since those need no common clock.
func (m meeting) settle() {
	if m.endsApart() {
		m.settleByArrival()
		return
	}
	last := m.shortest()
	for i := range m {
		m[i].waited(m[i].done.Len()-last.done.Len(), last.party)
	}
}

// settleByArrival is for parties that left at different times. The shortest may then have come first: a small message
// is sent in 2 µs and received much later in 50, and nobody waited. So each waited until the last arrival that it saw.
// A peer arrives when it posts its part and, since MPI may move nothing before that, again when it waits for it.
func (m meeting) settleByArrival() {
	type arrival struct {
		time  int64
		party *Party
	}
	var arrivals []arrival
	for _, s := range m {
		arrivals = append(arrivals, arrival{s.posted.began(), s.party}, arrival{s.done.began(), s.party})
	}
	slices.SortStableFunc(arrivals, func(a, b arrival) int { return cmp.Compare(a.time, b.time) })
	for i := range m {
		own := m[i].done
		seen := sort.Search(len(arrivals), func(k int) bool { return arrivals[k].time > own.ended() })
		last := arrivals[seen-1] // its own is among them
		m[i].waited(last.time-own.began(), last.party)
	}
}

// waited leaves the exchange with the longest wait of its meetings.
func (s *seat) waited(wait int64, peer *Party) {
	if !s.done.blocks() {
		return
	}
	s.wait = wait
	if wait > s.done.Wait {
		s.done.Wait = wait
		s.done.For = peer
	}
}
