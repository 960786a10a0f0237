package command

import (
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// Unused has a note for each output flag that changes nothing in what Write makes of an arranged result.
func (w *Writing) Unused(r *table.Result) diag.List {
	var notes diag.List
	note := func(why string, names ...string) { notes.Add(NoEffect(w.flags, why, names...)...) }
	format := w.Format
	if !format.HasCaption {
		note("format "+format.Name+" has no caption", "caption")
	}
	if !format.Print {
		note("format "+format.Name+" has no label", "label")
		note("format "+format.Name+" is not typeset", "width")
	}
	if format.Exact {
		note("format "+format.Name+" holds exact numbers, with durations in nanoseconds", "unit", "digits")
	} else {
		// The columns of sql have no declared unit.
		if w.unit.Given && r.Command != sqlCommand.Name && !format.ShowsDurations(r) {
			note("no column shown is a duration", "unit")
		}
		if w.digits.Given && !format.ShowsDecimals(r) {
			note("no column shown has decimals", "digits")
		}
	}
	written := format.Tables(r)
	if !slices.ContainsFunc(written, func(t *table.Table) bool { return t.Sorted }) {
		note("no table shown has that column; --table chooses another", "sort")
	}
	if !slices.ContainsFunc(written, func(t *table.Table) bool { return t.Topped }) {
		note("no list is shown; --table chooses one", "top")
	}
	for _, t := range r.Tables {
		if t.AskedBy != "" && !slices.Contains(written, t) {
			why := fmt.Sprintf("format %s holds one table, which is %s", format.Name, r.MainTable().Name)
			notes.Add(diag.NoEffectOf(t.AskedBy, why))
		}
	}
	return notes
}

// ForCell gives the options for writing a single cell, and notes the flags that only suit a whole table.
func (w *Writing) ForCell() (render.Options, diag.List) {
	notes := NoEffect(w.flags, "a number is a single cell", "format", "columns", "caption", "label", "width")
	return render.Options{Unit: w.unit.Is, Digits: w.digits.Or(-1)}, notes
}
