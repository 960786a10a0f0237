package check

import (
	"slices"
	"sync"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
)

// checker is what the rules share.
type checker struct {
	*model.Model
	Options

	// observed is the physical GPUs' selected time from first to last op, added up.
	observed int64
	// life is the processes' selected time from first to last event, added up.
	life int64
	// gpuLife is the part of life in processes that have an op.
	gpuLife int64

	// gapTallies is costly, so it is worked out once, and only if a rule asks.
	gapTallies func() *gapTallies
}

func newChecker(m *model.Model, o Options) *checker {
	c := &checker{Model: m, Options: o}
	c.gapTallies = sync.OnceValue(func() *gapTallies { return tallyGaps(m) })
	c.measureRun()
	return c
}

// measureRun sets the lengths of which a finding is a share.
func (c *checker) measureRun() {
	lives := slices.Clone(c.Lifetimes())
	for _, sharers := range c.Groups(model.MergeCertain) {
		c.observed += c.ObservedAsOne(sharers).Len()
	}
	for _, gpu := range c.GPUs() {
		process := c.Trace.GPUs[gpu].Process
		lives[process] = lives[process].Hull(c.Busy(gpu).Extent())
	}
	running := c.Running()
	for process, life := range lives {
		selected := interval.Set{}.Add(life).Intersect(c.SelectedTime(int32(process))).Len()
		c.life += selected
		if running[process].Count() > 0 {
			c.gpuLife += selected
		}
	}
}

// wholeFor is the length of which a rule's findings are a share.
func (c *checker) wholeFor(r Rule) int64 {
	if r.onCPU {
		return c.life
	}
	return c.observed
}

// matters reports whether some time, out of a whole, passes the thresholds.
func (t Thresholds) matters(atStake, of int64) bool {
	return atStake > 0 && atStake >= t.MinTime && float64(atStake) >= t.MinShare*float64(of)
}

// ifMatters is a list with the finding if that passes the thresholds, and else empty.
func (c *checker) ifMatters(f Finding) []Finding {
	if !c.matters(f.AtStake, f.Of) {
		return nil
	}
	return []Finding{f}
}

// ranNothing is what may be said of a GPU without a recorded op.
func ranNothing(doubtful bool) string {
	if doubtful {
		return "shows no work"
	}
	return "ran nothing"
}
