package render

import (
	"slices"

	"github.com/nsysq/nsysq/internal/table"
)

func mainTable(r *table.Result) []*table.Table { return []*table.Table{r.MainTable()} }

func allTables(r *table.Result) []*table.Table { return r.Tables }

func visibleOrMain(r *table.Result) []*table.Table {
	if tables := visible(r); len(tables) > 0 {
		return tables
	}
	return mainTable(r)
}

// HasDecimals reports whether Options.Digits applies to a cell.
func HasDecimals(c *table.Column, v table.Value) bool {
	scaled := []table.Unit{table.Nanos, table.Bytes, table.Rate, table.Percent, table.Ratio}
	return v.Kind == table.IsFloat || slices.Contains(scaled, c.Unit)
}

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

// showsAny reports whether a shown cell matches, judged by the first rows. An empty table counts as a row of nulls.
func (f Format) showsAny(r *table.Result, matches func(*table.Column, table.Value) bool) bool {
	for _, t := range f.Tables(r) {
		if f.SelfContained && t.Prose != nil && t.Chosen == nil { // a terminal shows sentences in place of cells
			continue
		}
		v := newView(t, judgedRows, new([]string))
		for _, k := range v.columns {
			c := &t.Columns[k]
			rowMatches := func(row table.Row) bool { return matches(c, row.Cells[k]) }
			if matches(c, table.Null) || slices.ContainsFunc(v.rows, rowMatches) {
				return true
			}
		}
	}
	return false
}
