package render

import (
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/table"
)

const (
	// judgedRows is how many of the first rows decide what a table shows.
	judgedRows = 1000
	// deepestIndent is the most levels by which a row of a tree is indented.
	deepestIndent = 12
)

// view is the part of a table that a human reader gets.
type view struct {
	*table.Table
	// columns are the shown ones, as indexes of Table.Columns. A "position" is an index of this list.
	columns []int
	rows    []table.Row
	// marks are, per row, the numbers of its footnotes.
	marks [][]int
}

// newView takes up to limit rows, and adds their footnotes to notes.
func newView(t *table.Table, limit int, notes *footnotes) *view {
	v := plainView(t, limit, notes)
	if v.isBrief() {
		v.joinDomains()
	}
	return v
}

// isTotal reports whether a row holds the sums of the others.
func (v *view) isTotal(row int) bool { return v.HasTotal && v.Omitted == 0 && row == v.Len-1 }

// joinDomains writes a range as "domain:name", as flags take it. A column for the domain would be nearly empty.
func (v *view) joinDomains() {
	domain := v.Index("domain")
	name := v.Index("name")
	if !slices.Contains(v.columns, domain) || !slices.Contains(v.columns, name) {
		return
	}
	for _, row := range v.rows {
		if prefix := row.Cells[domain].Str; prefix != "" {
			row.Cells[name].Str = prefix + ":" + row.Cells[name].Str
		}
	}
	v.columns = slices.DeleteFunc(v.columns, func(column int) bool { return column == domain })
}

// plainView has every cell as it is in the table.
func plainView(t *table.Table, limit int, notes *footnotes) *view {
	v := &view{Table: t, columns: t.Written()}
	previews := limit == len(t.Preview) && limit < t.Len
	for i := range min(limit, t.Len) {
		if previews {
			i = t.Preview[i]
		}
		row := t.Row(i)
		v.rows = append(v.rows, row)
		v.marks = append(v.marks, notes.mark(t, row))
	}
	if v.isBrief() {
		v.columns = briefColumns(t, v.rows)
	}
	return v
}

// sampleView is a view of enough rows to judge what the table shows.
func sampleView(t *table.Table) *view { return plainView(t, judgedRows, new(footnotes)) }

// ShownColumns are the columns that a human reader gets, judged by the first rows.
func ShownColumns(t *table.Table) []int { return sampleView(t).columns }

// isBrief reports whether the columns are the schema's choice, and not the user's or simply all.
func (v *view) isBrief() bool { return v.Chosen == nil && v.Brief != "" }

// briefColumns are the columns of Schema.Brief that are worth showing for these rows.
func briefColumns(t *table.Table, rows []table.Row) []int {
	var columns []int
	for _, word := range strings.Fields(t.Brief) {
		name := strings.TrimRight(word, "?*")
		column := t.Index(name)
		if column < 0 || slices.Contains(columns, column) {
			continue
		}
		worthShowing := true
		switch {
		case strings.HasSuffix(word, "*"):
			worthShowing = varies(rows, column)
		case strings.HasSuffix(word, "?"):
			worthShowing = holdsAnything(rows, column)
		}
		if worthShowing {
			columns = append(columns, column)
		}
	}
	return columns
}

func varies(rows []table.Row, column int) bool {
	return slices.ContainsFunc(rows, func(row table.Row) bool {
		return row.Cells[column] != rows[0].Cells[column]
	})
}

// holdsAnything reports whether any cell of a column is other than null, zero or empty.
func holdsAnything(rows []table.Row, column int) bool {
	return slices.ContainsFunc(rows, func(row table.Row) bool {
		return row.Cells[column].Int != 0 || row.Cells[column].Str != ""
	})
}

// isText reports whether a column is aligned to the left. A query's column is declared as text, and may hold numbers.
func (v *view) isText(column int) bool {
	hasNumber := func(row table.Row) bool {
		kind := row.Cells[column].Kind
		return kind == table.IsInt || kind == table.IsFloat
	}
	return v.Columns[column].Unit == table.Text && !slices.ContainsFunc(v.rows, hasNumber)
}

// namePosition is the position of the column that takes indentation and footnote marks.
func (v *view) namePosition() int {
	for position, column := range v.columns {
		if v.Columns[column].Name == "name" {
			return position
		}
	}
	for position, column := range v.columns {
		c := &v.Columns[column]
		if c.Unit == table.Text && c.Name != table.Source.Name {
			return position
		}
	}
	return 0
}

// indent is the number of levels by which a row's name is indented.
func (v *view) indent(row int) int { return min(v.rows[row].Depth(), deepestIndent) }

// cell writes a cell of the view with Cell.
func (v *view) cell(row, column int, o Options) string {
	return Cell(&v.Columns[column], v.rows[row].Cells[column], v.Origin, o)
}
