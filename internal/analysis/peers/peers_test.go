package peers

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/testkit"
)

const (
	us = 1000
	// open stands for the wait of an exchange that was not matched.
	open = -1
)

var (
	allReduce = &Kind{Name: "AllReduce", Role: Symmetric}
	message   = &Kind{Name: "SendRecv", Role: Message}
)

// partyOf takes the start and end of each exchange, in microseconds.
func partyOf(kind *Kind, times ...int64) *Party {
	p := &Party{}
	for pair := range slices.Chunk(times, 2) {
		p.Exchanges = append(p.Exchanges, Exchange{Span: interval.Span{Start: pair[0] * us, End: pair[1] * us}, Kind: kind})
	}
	return p
}

// linked puts all of a party's exchanges into one channel.
func linked(p *Party, channel Channel, place int64) *Party {
	for i := range p.Exchanges {
		p.Links = append(p.Links, Link{Channel: channel, Place: place, Posted: i, Done: i})
	}
	return p
}

func matchOnOneClock(parties ...*Party) Outcome { return Match([]Export{{Parties: parties}}) }

// waitsOf is in microseconds.
func waitsOf(p *Party) []int64 {
	var waits []int64
	for i := range p.Exchanges {
		wait := int64(open)
		if e := &p.Exchanges[i]; e.Matched() {
			wait = e.Wait / us
		}
		waits = append(waits, wait)
	}
	return waits
}

func TestTheShortestParticipantGivesTheTransfer(t *testing.T) {
	a := partyOf(allReduce, 0, 1000, 2900, 3000)
	b := partyOf(allReduce, 500, 1000, 2000, 3000)
	c := partyOf(allReduce, 900, 1000, 2600, 3000)
	matchOnOneClock(a, b, c)
	testkit.Equal(t, [][]int64{{900, 0}, {400, 900}, {0, 300}}, [][]int64{waitsOf(a), waitsOf(b), waitsOf(c)})
	testkit.Equal(t, []bool{true, true}, []bool{b.Exchanges[0].For == c, b.Exchanges[1].For == a})
	testkit.Equal(t, interval.Span{Start: 900 * us, End: 1000 * us}, a.Exchanges[0].Transferring())
}

func TestGroupsAreToldApartByEndingTogether(t *testing.T) {
	// By order alone, the transfer of c and d would look like waiting for b.
	a := partyOf(allReduce, 0, 1000, 10_000, 11_000, 20_000, 21_000)
	b := partyOf(allReduce, 900, 1000, 10_900, 11_000, 20_900, 21_000)
	c := partyOf(allReduce, 0, 3000, 10_000, 13_000, 20_000, 23_000)
	d := partyOf(allReduce, 200, 3000, 10_200, 13_000, 20_200, 23_000)
	matchOnOneClock(a, b, c, d)
	testkit.Equal(t, []int64{900, 900, 900}, waitsOf(a))
	testkit.Equal(t, []int64{200, 200, 200}, waitsOf(c))
}

func TestWhatHasNoCounterpartStaysOpen(t *testing.T) {
	a := partyOf(allReduce, 0, 1000, 2000, 3000, 4000, 5000)
	late := partyOf(allReduce, 2700, 3000, 4800, 5000)
	matchOnOneClock(a, late)
	testkit.Equal(t, []int64{open, 700, 800}, waitsOf(a))

	alone := partyOf(allReduce, 0, 1000)
	otherKind := partyOf(&Kind{Name: "AllGather"}, 500, 1000)
	matchOnOneClock(alone, otherKind)
	testkit.Equal(t, []int64{open}, waitsOf(alone))
}

func TestAPartOfTheRanksMustMeetTwice(t *testing.T) {
	a := partyOf(allReduce, 0, 1000)
	matchOnOneClock(a, partyOf(allReduce, 500, 1000), partyOf(allReduce, 0, 9000))
	testkit.Equal(t, []int64{open}, waitsOf(a))
}

func TestNothingIsGuessedWhileARankIsAbsent(t *testing.T) {
	a := partyOf(allReduce, 0, 1000)
	b := partyOf(allReduce, 500, 1000)
	for _, p := range []*Party{a, b} {
		p.MPI = true
		p.JobSize = 5
	}
	testkit.Equal(t, 3, matchOnOneClock(a, b).Absent)
	testkit.Equal(t, []int64{open}, waitsOf(a))
}

func TestRecordedGroupsThatEndTogetherStayApart(t *testing.T) {
	first := Channel{Group: Group{Root: 0, ID: 1, Size: 2}}
	second := Channel{Group: Group{Root: 2, ID: 1, Size: 2}}
	a := linked(partyOf(allReduce, 0, 1000), first, 0)
	b := linked(partyOf(allReduce, 300, 1000), first, 1)
	c := linked(partyOf(allReduce, 100, 1000), second, 0)
	d := linked(partyOf(allReduce, 900, 1000), second, 1)
	matchOnOneClock(a, b, c, d)
	testkit.Equal(t, []int64{300, 0, 800, 0}, slices.Concat(waitsOf(a), waitsOf(b), waitsOf(c), waitsOf(d)))
}

func TestAMessageWaitsOnlyUntilItsPeerArrives(t *testing.T) {
	channel := Channel{Direct: true, From: 0, To: 1}
	// The first is sent long before it is received. For the second, the receiver is there 2 ms early.
	sender := linked(partyOf(message, 0, 2, 7000, 7002), channel, 0)
	receiver := linked(partyOf(message, 1000, 1050, 5000, 7400), channel, 1)
	matchOnOneClock(sender, receiver)
	testkit.Equal(t, []int64{0, 0}, waitsOf(sender))
	testkit.Equal(t, []int64{0, 2000}, waitsOf(receiver))
}

func TestACallThatDoesNotBlockWaitsLater(t *testing.T) {
	channel := Channel{Direct: true, From: 0, To: 1}
	sender := linked(partyOf(message, 3000, 3100), channel, 0)
	receiver := partyOf(message, 0, 5, 1000, 3100)
	receiver.Exchanges[0].Kind = &Kind{Name: "MPI_Irecv", Role: Local}
	receiver.Links = []Link{{Channel: channel, Place: 1, Posted: 0, Done: 1}}
	matchOnOneClock(sender, receiver)
	testkit.Equal(t, []int64{0, 2000}, waitsOf(receiver))
}

func TestExportsArePutOnOneClock(t *testing.T) {
	for name, c := range map[string]struct {
		// The second export's clock is ahead by offset µs, and gains drift µs in each round.
		offset, drift int64
		hasUnix       bool
	}{
		"start times that are 7 ms wrong": {offset: 7000, hasUnix: true},
		"no start times":                  {offset: 3_000_000},
		"drift":                           {drift: 2, hasUnix: true},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(3, 4))
			var early, late, want []int64
			var end int64
			for round := range int64(300) {
				end += 2000 + random.Int64N(2000)
				wait := random.Int64N(1000)
				early = append(early, end-wait-100, end)
				ahead := c.offset + c.drift*round
				late = append(late, end+ahead-100, end+ahead)
				want = append(want, wait)
			}
			a := partyOf(allReduce, early...)
			b := partyOf(allReduce, late[2:]...) // it lacks the first, so that order does not tell
			Match([]Export{{Parties: []*Party{a}, HasUnix: c.hasUnix}, {Parties: []*Party{b}, HasUnix: c.hasUnix}})
			want[0] = open
			testkit.Equal(t, want, waitsOf(a))
		})
	}
}

// latenessOf adds up a party's delays, in microseconds.
func latenessOf(outcome Outcome, p *Party) (total int64) {
	for _, d := range outcome.Delays {
		if d.Late.Party == p {
			total += d.By / us
		}
	}
	return total
}

func TestLatenessIsAgainstTheMedianOfTheOthers(t *testing.T) {
	// The first meeting is start-up, and no delay.
	a := partyOf(allReduce, 900, 1000, 3000, 11_100)
	b := partyOf(allReduce, 0, 1000, 2000, 11_100)
	c := partyOf(allReduce, 0, 1000, 11_000, 11_100)
	outcome := matchOnOneClock(a, b, c)
	testkit.Equal(t, []int64{0, 0, 8500}, []int64{latenessOf(outcome, a), latenessOf(outcome, b), latenessOf(outcome, c)})
}

func TestARankThatWasHeldUpItselfIsNotLate(t *testing.T) {
	// In each round, the middle one waits 6 ms for the slow one, and then keeps the last waiting for 6.5 ms.
	slow, middle, last := &Party{}, &Party{}, &Party{}
	gather := &Kind{Name: "AllGather"}
	add := func(p *Party, kind *Kind, start, end int64) {
		p.Exchanges = append(p.Exchanges, partyOf(kind, start, end).Exchanges...)
	}
	for _, at := range []int64{0, 10_000, 20_000} {
		add(slow, allReduce, at+7000, at+7100)
		add(middle, allReduce, at+1000, at+7100)
		add(middle, gather, at+8000, at+8100)
		add(last, gather, at+1500, at+8100)
	}
	outcome := matchOnOneClock(slow, middle, last)
	testkit.Equal(t, []int64{2 * 6000, 2 * 500}, []int64{latenessOf(outcome, slow), latenessOf(outcome, middle)})
}

func TestARankThatKeepsTwoGroupsWaitingIsLateOnce(t *testing.T) {
	// In each round, the slow one works 6 ms longer than the others, and then meets one after the other.
	slow, first, second := &Party{}, &Party{}, &Party{}
	gather := &Kind{Name: "AllGather"}
	add := func(p *Party, kind *Kind, start, end int64) {
		p.Exchanges = append(p.Exchanges, partyOf(kind, start, end).Exchanges...)
	}
	for _, at := range []int64{0, 10_000, 20_000} {
		add(first, allReduce, at+1000, at+7100)
		add(slow, allReduce, at+7000, at+7100)
		add(slow, gather, at+8000, at+8100)
		add(second, gather, at+2000, at+8100)
	}
	testkit.Equal(t, 2*6000, latenessOf(matchOnOneClock(slow, first, second), slow))
}
