package ranks

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/peers"
	"github.com/nsysq/nsysq/internal/base/interval"
)

// traffic is a rank's communication. Its sets are not clipped to the selection.
type traffic struct {
	// Either may be nil. The GPUs of one process share its calls.
	kernels, calls *peers.Party
	// selected are the exchanges that start in the selection.
	selected []*peers.Exchange

	// Of all, inKernels is the part in kernels, exposed that with no compute beside it, and idling that with no op.
	all, inKernels, exposed, idling interval.Set
	// These are parts of all that do not overlap. They are known after the match.
	transferring, waiting interval.Set
}

func newTraffic(kernels, calls *peers.Party) traffic {
	t := traffic{kernels: kernels, calls: calls, inKernels: timeOf(kernels)}
	t.all = interval.Merge(t.inKernels, timeOf(calls))
	return t
}

func timeOf(party *peers.Party) interval.Set {
	if party == nil {
		return nil
	}
	var set interval.Set
	for i := range party.Exchanges {
		set = set.Add(party.Exchanges[i].Span)
	}
	return set
}

// parties lists those that it has.
func (t *traffic) parties() []*peers.Party {
	return slices.DeleteFunc([]*peers.Party{t.kernels, t.calls}, func(p *peers.Party) bool { return p == nil })
}

// exchanges yields all, selected or not.
func (t *traffic) exchanges(yield func(*peers.Exchange) bool) {
	for _, party := range t.parties() {
		for i := range party.Exchanges {
			if !yield(&party.Exchanges[i]) {
				return
			}
		}
	}
}

func (t *traffic) selectExchanges(selected interval.Set) {
	for e := range t.exchanges {
		if selected.Contains(e.Start) {
			t.selected = append(t.selected, e)
		}
	}
}

// divide follows the match. While one exchange transfers and another waits, the rank is transferring.
func (t *traffic) divide() {
	var transferring, waiting []interval.Span
	for e := range t.exchanges {
		if e.Matched() {
			transferring = append(transferring, e.Transferring())
			waiting = append(waiting, e.Waiting())
		}
	}
	t.transferring = interval.Union(transferring)
	t.waiting = interval.Union(waiting).Minus(t.transferring)
}

// UsesMPI reports whether it has calls that communicate.
func (t *traffic) UsesMPI() bool { return t.calls != nil && len(t.calls.Exchanges) > 0 }

// UsesKernels reports whether it has kernels that do.
func (t *traffic) UsesKernels() bool { return t.kernels != nil }

// Split divides some time of communication. What is neither Transfer nor Wait was not matched.
type Split struct{ Total, Transfer, Wait int64 }

// Add adds another rank's.
func (s *Split) Add(other Split) {
	s.Total += other.Total
	s.Transfer += other.Transfer
	s.Wait += other.Wait
}

// Unmatched is the rest.
func (s Split) Unmatched() int64 { return s.Total - s.Transfer - s.Wait }

// mostUnmatched leaves room for the first and last exchanges of a capture, whose peers' are often cut off.
const mostUnmatched = 0.2

// Known reports whether enough was matched for Transfer and Wait to describe it.
func (s Split) Known() bool { return float64(s.Unmatched()) <= mostUnmatched*float64(s.Total) }

// Times is a rank's communication in some time.
type Times struct {
	// Exposed is the part of All that no compute hides, and ExposedKernels the part of that in kernels.
	All, Exposed, ExposedKernels Split
	// Idling is the part of All in which its GPU ran nothing.
	Idling int64
}

// Add adds another rank's.
func (t *Times) Add(other Times) {
	t.All.Add(other.All)
	t.Exposed.Add(other.Exposed)
	t.ExposedKernels.Add(other.ExposedKernels)
	t.Idling += other.Idling
}

// During measures any time, once the job is joined.
func (t *traffic) During(time interval.Set) Times {
	split := func(set interval.Set) Split {
		return Split{Total: set.Len(), Transfer: set.Intersect(t.transferring).Len(), Wait: set.Intersect(t.waiting).Len()}
	}
	exposed := t.exposed.Intersect(time)
	return Times{
		All:            split(t.all.Intersect(time)),
		Exposed:        split(exposed),
		ExposedKernels: split(exposed.Intersect(t.inKernels)),
		Idling:         t.idling.Intersect(time).Len(),
	}
}
