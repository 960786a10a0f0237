package render

import (
	"slices"

	"github.com/nsysq/nsysq/internal/table"
)

func mainTable(r *table.Result) []*table.Table { return []*table.Table{r.MainTable()} }

func allTables(r *table.Result) []*table.Table { return r.Tables }

// visibleTables lists the tables that human readers get.
func visibleTables(r *table.Result) []*table.Table {
	return slices.DeleteFunc(slices.Clone(r.Tables), func(t *table.Table) bool { return t.Quiet })
}

// visibleOrMain is for a format that has no lead or picture to show in place of a quiet table.
func visibleOrMain(r *table.Result) []*table.Table {
	if tables := visibleTables(r); len(tables) > 0 {
		return tables
	}
	return mainTable(r)
}

// showsProse reports whether a terminal shows a table as sentences in place of cells.
func showsProse(t *table.Table) bool { return t.Prose != nil && t.Chosen == nil }

// ShowsDurations reports whether Options.Unit applies to anything that a format for human readers shows.
func (f Format) ShowsDurations(r *table.Result) bool {
	return f.showsAny(r, func(c *table.Column, _ table.Value) bool { return c.Unit == table.Nanos })
}

// ShowsDecimals is the same for Options.Digits.
func (f Format) ShowsDecimals(r *table.Result) bool {
	return f.showsAny(r, func(c *table.Column, v table.Value) bool {
		// Print gives instants in seconds, with a column's decimals.
		return HasDecimals(c, v) || c.Unit == table.Time && f.Print
	})
}

// cellTest is a question about a cell of a column.
type cellTest func(*table.Column, table.Value) bool

// showsAny reports whether a shown cell matches, judged by the first rows.
func (f Format) showsAny(r *table.Result, matches cellTest) bool {
	for _, t := range f.Tables(r) {
		if f.SelfContained && showsProse(t) {
			continue
		}
		if sampleView(t).hasCell(matches) {
			return true
		}
	}
	return false
}

// hasCell reports whether any cell matches. An empty table counts as a row of nulls.
func (v *view) hasCell(matches cellTest) bool {
	for _, column := range v.columns {
		c := &v.Columns[column]
		rowMatches := func(row table.Row) bool { return matches(c, row.Cells[column]) }
		if matches(c, table.Null) || slices.ContainsFunc(v.rows, rowMatches) {
			return true
		}
	}
	return false
}
