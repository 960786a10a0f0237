package answer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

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
		leads = append(leads, c.verdictLead(&c.Verdicts[i], c.sides[0].title, c.sides[i+1].title))
	}
	return leads
}

func (c comparison) verdictLead(v *compare.Verdict, base, changed string) string {
	if v.Change == compare.Unknown {
		return fmt.Sprintf("Whether %s is faster than %s is unknown: one of them has neither a loop nor GPU work.",
			changed, base)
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
func (c comparison) basisNotes(runs [][]compare.Run, options loop.Options) diag.List {
	var notes diag.List
	var marks, loops, warmUps, loopless []string
	for i, own := range runs {
		title := c.sides[i].title
		if slices.ContainsFunc(own, func(r compare.Run) bool { return r.Loop.Steps == 0 }) {
			loopless = append(loopless, title)
			continue
		}
		marks = append(marks, own[0].Loop.String())
		loops = append(loops, describeLikeness(own[0].Loop)+" in "+title)
		most := slices.MaxFunc(own, func(a, b compare.Run) int { return cmp.Compare(a.WarmUp, b.WarmUp) }).WarmUp
		if most > 0 {
			warmUps = append(warmUps, human.Plural(most, "step")+" of "+title)
		}
	}
	if len(loopless) > 0 {
		notes.Addf(diag.StepChoice, "There is no loop in %s, so whole runs are compared, start-up included. "+
			"--range or --anchor names one.", human.List(loopless, 4))
	}
	if slices.ContainsFunc(c.Verdicts, func(v compare.Verdict) bool { return v.Unlike }) {
		notes.Addf(diag.StepChoice, "The loops are unlike (%s), so whole runs are compared, start-up included. "+
			"--range or --anchor names the same loop on both sides.", human.List(loops, 4))
	}
	if !slices.ContainsFunc(c.Verdicts, func(v compare.Verdict) bool { return v.Basis == compare.ByPeriod }) {
		return notes
	}
	if len(slices.Compact(slices.Clone(marks))) > 1 {
		notes.Addf(diag.StepChoice, "The sides' steps start differently: %s. Check that both do the same work in one.",
			human.List(loops, 4))
	} else {
		notes.Addf(diag.StepChoice, "A step runs from one start of %s to the next.", marks[0])
	}
	if len(warmUps) > 0 && !options.Skip.Given {
		notes.Addf(diag.WarmUp, "The verdict and what changed leave out warm-up as --skip auto would: %s. "+
			"The rows keep it.", human.List(warmUps, 4))
	}
	return notes
}

func countRows(rows []compare.Row, matches func(*compare.Row) bool) int {
	n := 0
	for i := range rows {
		if matches(&rows[i]) {
			n++
		}
	}
	return n
}

func countChange(rows []compare.Row, change compare.Change) int {
	return countRows(rows, func(r *compare.Row) bool { return r.Change == change })
}

// placementLead speaks of the costliest row that has a placement, if any does.
func placementLead(rows []compare.Row) []string {
	for i := range rows {
		r := &rows[i]
		if r.Placement() == compare.NotAsked {
			continue
		}
		caveat := ""
		if !r.Tested {
			caveat = " (untested)"
		}
		return []string{fmt.Sprintf("Keep it on the GPU? For %q the speed-up over the CPU-only run is %.2f×%s: %s.",
			human.Clip(r.Name), r.GPUSpeedup(), caveat, r.Placement())}
	}
	return nil
}

var changesInOrder = []compare.Change{
	compare.Faster, compare.Slower, compare.NoneShown, compare.Untested,
	compare.OnlyBase, compare.OnlyNew, compare.Unknown,
}

func tallyChanges(rows []compare.Row) string {
	var parts []string
	for _, change := range changesInOrder {
		words := string(change)
		if change == compare.NoneShown {
			words = "with no change shown (~)"
		}
		if n := countChange(rows, change); n > 0 {
			parts = append(parts, human.Count(n)+" "+words)
		}
	}
	return human.List(parts, len(parts))
}

func doubtLead(rows []compare.Row) []string {
	n := countRows(rows, (*compare.Row).Incomplete)
	if n == 0 {
		return nil
	}
	return []string{"Launches left no GPU record in " + human.Plural(n, "row") + ", whose numbers are in doubt."}
}

func (q Compare) rowNotes(c comparison) diag.List {
	rows := c.Rows
	var notes diag.List
	for i := range c.Verdicts {
		v := &c.Verdicts[i]
		if own := c.RowsAgainst(i); len(own) > 0 {
			notes.Addf(diag.Method, "Rows: %s. Tested rows hold %s of the %s of %s, and %s of that of %s.",
				tallyChanges(own),
				human.Percent(100*v.BaseCompared), q.comparedTime(), c.sides[0].title,
				human.Percent(100*v.NewCompared), c.sides[i+1].title)
		}
	}
	if n := countRows(rows, (*compare.Row).Recounted); n > 0 {
		notes.Addf(diag.Method, "The count differs in %s. That changes totals, not the cost of an instance: "+
			"a capture that holds fewer is not faster.", human.Plural(n, "row"))
	}
	if countChange(rows, compare.Untested) > 0 {
		notes.Addf(diag.TooLittle, "Untested rows have too few values for any outcome to be significant: "+
			"it takes 4 a side for one row, and more for many. --range narrows the rows.")
	}
	return notes
}

func (q Compare) comparedTime() string {
	if q.By == compare.ByKernel {
		return "kernel time"
	}
	return "time"
}
