package answer

import (
	"fmt"
	"math"
	"strconv"

	"github.com/nsysq/nsysq/internal/analysis/compare"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
)

// SlowdownGate is the largest slowdown that passes.
type SlowdownGate struct {
	Fraction float64
	// Typed is that as the user wrote it.
	Typed string
}

// judge gives the exit code and its reason. With onlyRows, the run as a whole has no say.
func (g *SlowdownGate) judge(c comparison, onlyRows bool) (exit int, reason string) {
	var slower []string
	for i := range c.Verdicts {
		if !onlyRows {
			slower = append(slower, g.slowerAsAWhole(&c.Verdicts[i], c.sides[i+1].title)...)
		}
	}
	for i := range c.Rows {
		slower = append(slower, g.slowerIn(&c.Rows[i])...)
	}
	if len(slower) > 0 {
		return diag.ExitGate, fmt.Sprintf("significantly slower by more than %s: %s", g.Typed, human.List(slower, 5))
	}
	for i := range c.Verdicts {
		v := &c.Verdicts[i]
		switch {
		case v.Unlike && !v.Settled() && !onlyRows:
			return diag.ExitUntested, "the loops are unlike, so --fail-above cannot pass; name one with --range or --anchor"
		case !v.Inconclusive():
		case onlyRows:
			return diag.ExitUntested, "most of the chosen rows' time could not be paired or tested, " +
				"so --fail-above cannot pass; give more steps or runs, or choose fewer rows"
		case !v.Settled():
			return diag.ExitUntested, "neither the run nor most of its time could be tested, " +
				"so --fail-above cannot pass; give more steps, or 4 runs a side with --base and --new"
		}
	}
	return 0, "nothing is shown to be slower by more than " + g.Typed
}

func (g *SlowdownGate) slowerAsAWhole(v *compare.Verdict, title string) []string {
	var slower []string
	switch {
	case v.SlowerBy(g.Fraction):
		slower = append(slower, fmt.Sprintf("%s as a whole (%s)", title, times(v.Ratio)))
	case v.Mean != nil && v.Mean.SlowerBy(g.Fraction):
		slower = append(slower, fmt.Sprintf("the mean step of %s (%s)", title, times(v.Mean.Ratio)))
	}
	if v.Second != nil && v.Second.SlowerBy(g.Fraction) {
		slower = append(slower, fmt.Sprintf("the second loop of %s (%s)", title, times(v.Second.Ratio)))
	}
	return slower
}

// slowerIn names the row if it fails the gate, or else those of its shapes that do.
func (g *SlowdownGate) slowerIn(r *compare.Row) []string {
	name := strconv.Quote(human.Clip(r.String()))
	if r.Shapes == nil && r.SlowerBy(g.Fraction) {
		return []string{fmt.Sprintf("%s (%s)", name, times(r.Ratio))}
	}
	var slower []string
	for i := range r.Shapes {
		if s := &r.Shapes[i]; s.SlowerBy(g.Fraction) {
			slower = append(slower, fmt.Sprintf("%s with %s (%s)", name, describeShape(s), times(s.Ratio)))
		}
	}
	return slower
}

func times(ratio float64) string {
	if math.IsInf(ratio, 0) {
		return "unbounded"
	}
	return fmt.Sprintf("%.2f×", ratio)
}
