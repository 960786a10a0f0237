package answer

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/analysis/compare"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
)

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

func tallyLead(rows []compare.Row) []string {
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
	if len(parts) == 0 {
		return nil
	}
	return []string{"Cost per instance: " + human.List(parts, len(parts)) + "."}
}

func doubtLead(rows []compare.Row) []string {
	n := countRows(rows, (*compare.Row).Incomplete)
	if n == 0 {
		return nil
	}
	return []string{"That is in doubt for " + human.Plural(n, "row") + ", in which launches left no GPU record."}
}

func comparisonNotes(rows []compare.Row) diag.List {
	var notes diag.List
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
