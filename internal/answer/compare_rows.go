package answer

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/analysis/compare"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
)

// This file has the sentences on the rows of a comparison.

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
		return []string{fmt.Sprintf("Keep it on the GPU? For %q the speed-up over the CPU-only run is %s%s: %s.",
			human.Clip(r.Name), times(r.GPUSpeedup()), caveat, r.Placement())}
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
	switch {
	case len(rows) > 0:
	case q.By == compare.ByRange:
		notes.Addf(diag.NoMatch, "There is no range to compare. `nsysq compare --table runs` has the verdict, "+
			"and `nsysq compare --by kernel` needs no ranges.")
	default:
		notes.Addf(diag.NoMatch, "There is no kernel to compare. `nsysq compare --table runs` has the verdict.")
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
	if q.By != compare.ByRange {
		return "kernel time"
	}
	return "time"
}
