package answer

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/compare"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/loop"
)

// verdictsInWords is how many new sides get a sentence each; the table has them all.
const verdictsInWords = 4

func (c comparison) verdictLeads() []string {
	var leads []string
	for i := range min(len(c.Verdicts), verdictsInWords) {
		v := &c.Verdicts[i]
		sentences := append([]string{c.verdictLead(v, c.sides[0].title, c.sides[i+1].title)}, reservations(v)...)
		sentences = append(sentences, commChange(v)...)
		leads = append(leads, strings.Join(sentences, " "))
	}
	return leads
}

// reservations says what the median period of one loop does not.
func reservations(v *compare.Verdict) []string {
	if v.Basis != compare.ByPeriod {
		return nil
	}
	var sentences []string
	if v.MeanDisagrees() {
		sentences = append(sentences, fmt.Sprintf("But the steps are uneven, and on average they take %s times as long.",
			factor(v.Mean.Ratio)))
	}
	if second := v.Second; second != nil && second.Change != compare.Unknown {
		sentences = append(sentences, fmt.Sprintf("A second loop, of %s, takes %s a step against %s (%s).",
			v.SecondLoop, duration(second.New.Median), duration(second.Base.Median), changeInWords(second.Change)))
	}
	if !v.BaseLoop.SameWork(v.NewLoop.Likeness) {
		sentences = append(sentences, fmt.Sprintf("A step has %s against %s, so check that both do the same work in one.",
			human.Plural(int(math.Round(v.NewLoop.Kernels)), "kernel"), human.Count(int(math.Round(v.BaseLoop.Kernels)))))
	}
	return sentences
}

// commChange is there if communication takes a fiftieth of either side.
func commChange(v *compare.Verdict) []string {
	const leastPart = 50
	c := v.Comm
	if c == nil || leastPart*c.Total.Base < c.Whole.Base && leastPart*c.Total.New < c.Whole.New {
		return nil
	}
	both := func(p compare.Part) string { return human.Duration(p.New) + " against " + human.Duration(p.Base) }
	sentence := "Communication that no compute hides takes " + both(c.Total)
	if v.Basis == compare.ByPeriod {
		sentence += " of a mean step"
	}
	if c.IsSplit {
		sentence += fmt.Sprintf(": transfer %s, and waiting for other ranks %s", both(c.Transfer), both(c.Wait))
	}
	return []string{sentence + "."}
}

func changeInWords(change compare.Change) string {
	if change == compare.NoneShown {
		return "no change shown"
	}
	return string(change)
}

func (c comparison) verdictLead(v *compare.Verdict, base, changed string) string {
	if v.Change == compare.Unknown {
		why := "neither a loop nor GPU work"
		if v.Basis == compare.ByPeriod {
			why = "no whole step left after --skip"
		}
		return fmt.Sprintf("Whether %s is faster than %s is unknown: a side has %s.", changed, base, why)
	}
	what := "a step"
	if v.Basis == compare.ByWhole {
		what = "from first op to last"
	}
	both := fmt.Sprintf("%s %s against %s", duration(v.New.Median), what, duration(v.Base.Median))
	switch {
	case v.Change == compare.Faster:
		return fmt.Sprintf("%s is %s times as fast as %s: %s (%s).",
			changed, factor(v.Speedup()), base, both, c.evidence(v, 1/v.RatioHigh, 1/v.RatioLow))
	case v.Change == compare.Slower:
		return fmt.Sprintf("%s is slower than %s, and takes %s times as long: %s (%s).",
			changed, base, factor(v.Ratio), both, c.evidence(v, v.RatioLow, v.RatioHigh))
	case v.Tested:
		return fmt.Sprintf("No difference is shown between %s and %s: %s (ratio %s; %s).",
			changed, base, both, factor(v.Ratio), c.evidence(v, v.RatioLow, v.RatioHigh))
	case v.Change == compare.NoneShown:
		return fmt.Sprintf("%s and %s take just the same time: %s %s.", changed, base, duration(v.New.Median), what)
	}
	return fmt.Sprintf("%s took %s times as long as %s: %s. That is untested: %s too few.",
		changed, factor(v.Ratio), base, both, c.sizes(v))
}

// factor has two decimals, or as many more as keep it from reading 1 or 0.
func factor(x float64) string {
	if math.IsInf(x, 0) { // a side takes no time
		return "infinitely many"
	}
	const most = 6
	decimals := 2
	for decimals < most && x != 1 && min(math.Abs(x-1), x/10) < math.Pow10(-decimals) {
		decimals++
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

func (c comparison) evidence(v *compare.Verdict, low, high float64) string {
	counts := fmt.Sprintf("%s against %s", human.Plural(len(v.New.Values), c.value()), human.Count(len(v.Base.Values)))
	if math.IsNaN(low) {
		return counts
	}
	return fmt.Sprintf("95%% interval %s to %s, from %s", factor(low), factor(high), counts)
}

// value is what a sample of the verdict is made of.
func (c comparison) value() string {
	if c.ByRuns {
		return "run"
	}
	return "step"
}

func (c comparison) sizes(v *compare.Verdict) string {
	if v.Basis == compare.ByWhole && !c.ByRuns {
		return "one run a side is"
	}
	return fmt.Sprintf("%s against %d are", human.Plural(len(v.New.Values), c.value()), len(v.Base.Values))
}

// basisNotes says what a step is on each side, or why there is none.
func (c comparison) basisNotes(options loop.Options) diag.List {
	var notes diag.List
	for i := range c.Verdicts {
		sides := []sideLoop{{c.sides[0].title, c.Verdicts[i].BaseLoop}, {c.sides[i+1].title, c.Verdicts[i].NewLoop}}
		own := wholeNotes(sides)
		if c.Verdicts[i].Basis == compare.ByPeriod {
			own = periodNotes(sides, options.Skip)
		}
		notes.AddNew(own...)
	}
	return notes
}

// sideLoop has nil for a side without one.
type sideLoop struct {
	title string
	*compare.Loop
}

func describeLoops(sides []sideLoop) string {
	var words []string
	for _, one := range sides {
		words = append(words, describeLikeness(one.Likeness)+" in "+one.title)
	}
	return strings.Join(words, ", and ")
}

func wholeNotes(sides []sideLoop) diag.List {
	var loopless []string
	for _, one := range sides {
		if one.Loop == nil {
			loopless = append(loopless, one.title)
		}
	}
	why := "There is no loop in " + strings.Join(loopless, " or ")
	if len(loopless) == 0 {
		why = "The loops are unlike (" + describeLoops(sides) + ")"
	}
	return diag.List{diag.Newf(diag.StepChoice,
		"%s, so whole runs are compared, start-up included. --range or --anchor names a loop.", why)}
}

func periodNotes(sides []sideLoop, skip loop.Skip) diag.List {
	var notes diag.List
	base := sides[0]
	changed := sides[1]
	switch {
	case base.String() != changed.String():
		notes.Addf(diag.StepChoice, "The sides' steps start differently: %s.", describeLoops(sides))
	case base.Steps != changed.Steps:
		notes.Addf(diag.StepChoice, "A step runs from one start of %s to the next. The verdict is on one step, "+
			"of which %s has %s and %s %s.",
			base.Mark, changed.title, human.Count(changed.Steps), base.title, human.Count(base.Steps))
	default:
		notes.Addf(diag.StepChoice, "A step runs from one start of %s to the next.", base.Mark)
	}
	var warmUps []string
	for _, one := range sides {
		if one.WarmUp > 0 {
			warmUps = append(warmUps, human.Plural(one.WarmUp, "step")+" of "+one.title)
		}
	}
	if len(warmUps) > 0 && !skip.Given {
		notes.Addf(diag.WarmUp, "The verdict and what changed leave out warm-up as --skip auto would: %s. "+
			"The rows keep it.", strings.Join(warmUps, " and "))
	}
	return notes
}
