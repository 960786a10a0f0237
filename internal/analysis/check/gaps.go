package check

import (
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
)

// gapTallies is what the rules that look at every gap have counted. They share one walk over the ops.
type gapTallies struct {
	dry  dryTally
	tiny tinyTally
}

// tallyGaps counts each gap of a physical GPU whole if the op that ends it is selected and has a launch.
// It leaves out the gaps that lost launches may have filled.
func tallyGaps(m *model.Model) *gapTallies {
	t := m.Trace
	losses := quality.AllLosses(m.Facts)
	tallies := &gapTallies{dry: newDryTally(m), tiny: tinyTally{blockedAfter: m.BlockedAfter}}
	for _, sharers := range m.Unselected().Groups(model.MergeCertain) {
		for gap := range m.Gaps(m.OpsOnAll(sharers)) {
			index := gap.Following[0]
			next := &t.Ops[index]
			if next.Launch == model.None || !m.OpSelected(int(index)) {
				continue
			}
			if _, lost := losses.FirstBefore(next.Launch); lost {
				continue
			}
			launch := &t.Calls[next.Launch]
			tallies.dry.add(gap.Span, launch)
			tallies.tiny.add(gap.Span, next, launch)
		}
	}
	return tallies
}
