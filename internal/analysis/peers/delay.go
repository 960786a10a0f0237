package peers

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/interval"
)

// Delay is a party's coming late to a meeting.
type Delay struct {
	Late Approach
	// Early is that of the party that waited longest.
	Early Approach
	By    int64
	// Counted is the late party's lateness for other meetings on its way here, which is no part of By.
	Counted int64
}

// Approach is how a party got to a meeting.
type Approach struct {
	Party    *Party
	Exchange *Exchange
	// Since runs from the end of the same parties' last meeting to the start of this. It may be empty.
	Since interval.Span
}

// findDelays says who was late to each meeting but a party's first, in which it shows only that ranks start at
// different times.
//
// A party is late by how much less it waited than the median of the others. If three wait 8, 9 and 0 ms, the third is
// late by 8.5 ms. But if it had itself waited 6 ms more than they did since they last met, for a rank of another group,
// it only passed those on, and is late by 2.5 ms. The same holds if it was found late by 6 ms in another group
// meanwhile: one slow kernel keeps both groups waiting, and counts once.
func findDelays(parties []*Party, meetings []meeting) []Delay {
	finder := delayFinder{
		waiting: map[*Party]*interval.Cover{},
		latest:  map[*Exchange]int{},
		byParty: map[*Party][]int{},
	}
	for _, party := range parties {
		waiting := &interval.Cover{}
		for i := range party.Exchanges {
			if e := &party.Exchanges[i]; e.Matched() && e.Wait > 0 {
				waiting.Add(e.Waiting())
			}
		}
		finder.waiting[party] = waiting
	}
	slices.SortStableFunc(meetings, func(a, b meeting) int { return cmp.Compare(a[0].done.ended(), b[0].done.ended()) })
	previous := map[string]meeting{}
	for _, m := range meetings {
		members := m.members()
		if len(m) > 1 && !m.isFirst() && !m.repeats(previous[members]) {
			finder.add(m, previous[members])
		}
		previous[members] = m
	}
	return finder.delays
}

func (m meeting) isFirst() bool {
	return slices.ContainsFunc(m, func(s seat) bool { return s.done == s.party.First })
}

// repeats reports whether it is in the same calls as another, as the two directions of a halo exchange are.
func (m meeting) repeats(other meeting) bool {
	return slices.EqualFunc(m, other, func(a, b seat) bool { return a.done == b.done })
}

type delayFinder struct {
	waiting map[*Party]*interval.Cover
	delays  []Delay
	// latest is the index of an exchange's delay. One that keeps two neighbours waiting is late once.
	latest map[*Exchange]int
	// byParty has the indices of each one's delays, in order.
	byParty map[*Party][]int
}

// add takes a meeting, and the one before it of the same parties, or nil.
func (f *delayFinder) add(m, previous meeting) {
	approaches := make([]Approach, len(m))
	waits := make([]float64, len(m))
	ownTimes := make([]float64, len(m))
	counted := make([]int64, len(m))
	for i, s := range m {
		approaches[i] = Approach{Party: s.party, Exchange: s.done}
		waits[i] = float64(s.wait)
		ownTimes[i] = -waits[i] // all that is known without an earlier meeting
		if previous != nil {
			since := interval.Span{Start: previous[i].done.End, End: s.done.Start}
			approaches[i].Since = since
			counted[i] = f.lateIn(s.party, since)
			ownTimes[i] = float64(f.notWaiting(s.party, since) - counted[i])
		}
	}
	early := approaches[slices.Index(waits, slices.Max(waits))]
	othersWaits := sample.OthersMedians(waits)
	othersTimes := sample.OthersMedians(ownTimes)
	for i := range m {
		if by := int64(min(othersWaits[i]-waits[i], ownTimes[i]-othersTimes[i])); by > 0 {
			f.keep(Delay{Late: approaches[i], Early: early, By: by, Counted: counted[i]})
		}
	}
}

// notWaiting is below 0 if the span ends before it starts, as between collectives that run side by side.
func (f *delayFinder) notWaiting(party *Party, span interval.Span) int64 {
	if span.Empty() {
		return span.End - span.Start
	}
	return span.Len() - f.waiting[party].Within(span, new(interval.Cursor))
}

// lateIn is how late a party was found to be for the exchanges that it began in a span.
func (f *delayFinder) lateIn(party *Party, span interval.Span) (late int64) {
	for _, index := range slices.Backward(f.byParty[party]) {
		d := &f.delays[index]
		if d.Late.Exchange.Start < span.Start {
			break
		}
		if d.Late.Exchange.Start < span.End {
			late += d.By
		}
	}
	return late
}

func (f *delayFinder) keep(d Delay) {
	index, known := f.latest[d.Late.Exchange]
	switch {
	case !known:
		f.latest[d.Late.Exchange] = len(f.delays)
		f.byParty[d.Late.Party] = append(f.byParty[d.Late.Party], len(f.delays))
		f.delays = append(f.delays, d)
	case d.By > f.delays[index].By:
		f.delays[index] = d
	}
}
