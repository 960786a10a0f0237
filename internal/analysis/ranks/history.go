package ranks

import (
	"cmp"
	"slices"
	"sort"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/peers"
	"github.com/nsysq/nsysq/internal/base/interval"
)

// history is enough of a rank's trace to say what it did between two exchanges.
type history struct {
	// marks are in order, at each start and end of an exchange.
	marks []mark
	// gaps are the longer ones, in order.
	gaps []gap
}

// mark has the time that the GPU had spent on something by then.
type mark struct{ time, computing, copying int64 }

// gap is the idle time of one cause in a stretch.
type gap struct {
	interval.Span
	reason
	ns int64
}

func (h *history) mark(parties []*peers.Party, computing, copying *interval.Cover) {
	var times []int64
	for _, party := range parties {
		for i := range party.Exchanges {
			times = append(times, party.Exchanges[i].Start, party.Exchanges[i].End)
		}
	}
	slices.Sort(times)
	var sums mark
	var computeCursor, copyCursor interval.Cursor
	for i := range times {
		since := interval.Span{Start: times[max(i-1, 0)], End: times[i]}
		sums.time = times[i]
		sums.computing += computing.Within(since, &computeCursor)
		sums.copying += copying.Within(since, &copyCursor)
		h.marks = append(h.marks, sums)
	}
}

func (h *history) setGaps(gaps []idle.Gap) {
	for _, g := range gaps {
		span := interval.Span{Start: g.Start, End: g.Start + g.Duration}
		for cause, ns := range g.Causes {
			if ns > 0 {
				h.gaps = append(h.gaps, gap{span, idleReason(idle.Cause(cause), g.Range), ns})
			}
		}
	}
	slices.SortStableFunc(h.gaps, func(a, b gap) int { return cmp.Compare(a.Start, b.Start) })
}

func (h *history) at(time int64) mark {
	return h.marks[sort.Search(len(h.marks), func(i int) bool { return h.marks[i].time >= time })]
}

// tally adds, times a factor, what the rank did from the end of one exchange to the start of another.
// A gap that reaches beyond that counts with no more than its part inside.
func (h *history) tally(span interval.Span, factor float64, times map[reason]float64) {
	if span.Empty() || len(h.marks) == 0 {
		return
	}
	from := h.at(span.Start)
	to := h.at(span.End)
	times[reason{Activity: Computing}] += factor * float64(to.computing-from.computing)
	times[reason{Activity: Copying}] += factor * float64(to.copying-from.copying)
	first := sort.Search(len(h.gaps), func(i int) bool { return h.gaps[i].End > span.Start })
	for _, g := range h.gaps[first:] {
		if g.Start >= span.End {
			return
		}
		inside := factor * float64(min(g.ns, g.Clip(span).Len()))
		times[g.reason] += inside
		times[g.widened()] += inside
	}
}
