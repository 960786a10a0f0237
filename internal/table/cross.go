package table

import (
	"fmt"
	"slices"
	"strings"
)

// Cross says how people are shown a table that has a row for each pair of two things. Programs get those rows, since
// their columns do not depend on the input.
//
//	part     variant  time_ns
//	kernels  a        5               part     a  b
//	kernels  b        4        ==>    kernels  5  4
//	copies   a        2               copies   2  -
type Cross struct {
	// Down names the columns that tell the rows apart, in the form of Schema.Brief.
	Down string
	// Across names the column whose values become columns, and Cell the one that fills them.
	Across, Cell string
	// AbsentWithout, unless it is "", names a column that is 0 in the rows of pairs that do not occur.
	AbsentWithout string
	// Total, unless it is "", is the name of a last row with the sums.
	Total string
}

// absent stands where there is no such pair. Null would say that its value is unknown.
var absent = Str("-")

// crossRow is a row of a crossed table.
type crossRow struct {
	down      []Value
	cells     map[string]Value
	footnotes []Footnote
}

// Crossed is the table as its schema's Cross lays it out. Rows are in the order of their first cells.
func (t *Table) Crossed() *Table {
	crossed := &Table{
		Schema: Schema{
			Name: t.Name, Title: t.Title, Doc: t.Doc, Brief: t.Cross.Down, Limit: t.Limit, Terms: t.Terms,
		},
		Quiet:     t.Quiet,
		IfEmpty:   t.IfEmpty,
		AskedBy:   t.AskedBy,
		IsCrossed: true,
	}
	var down []int
	for word := range strings.FieldsSeq(t.Cross.Down) {
		k := t.Index(strings.TrimRight(word, "?*"))
		down = append(down, k)
		crossed.Columns = append(crossed.Columns, t.Columns[k])
	}
	rows, across := t.crossRows(down)
	for _, value := range across {
		column := t.Columns[t.Index(t.Cross.Cell)]
		column.Title = t.Columns[t.Index(t.Cross.Across)].Shown(value)
		column.Name = fmt.Sprint(t.Cross.Across, len(crossed.Columns)-len(down)+1)
		crossed.Columns = append(crossed.Columns, column)
		crossed.Brief += " " + column.Name
	}
	if t.Cross.Total != "" && len(rows) > 0 {
		rows = append(rows, t.Cross.totalOf(rows, across))
		crossed.HasTotal = true
	}

	crossed.Len = len(rows)
	crossed.Fill = func(i int, cells []Value) {
		copy(cells, rows[i].down)
		for k, value := range across {
			cell, present := rows[i].cells[value]
			if !present {
				cell = absent
			}
			cells[len(down)+k] = cell
		}
	}
	footnotes := map[string][]Footnote{}
	for _, row := range rows {
		footnotes[keyOf(row.down)] = row.footnotes
	}
	crossed.Footnotes = func(row Row) []Footnote { return footnotes[keyOf(row.Cells[:len(down)])] }
	return crossed
}

func keyOf(cells []Value) string { return fmt.Sprintf("%#v", cells) }

// crossRows also gives the values of the column Across.
func (t *Table) crossRows(down []int) (rows []*crossRow, across []string) {
	across = slices.Clone(t.AcrossOrder)
	byKey := map[string]*crossRow{}
	for _, row := range t.Rows {
		var names []Value
		for _, k := range down {
			names = append(names, row.Cells[k])
		}
		into := byKey[keyOf(names)]
		if into == nil {
			into = &crossRow{down: names, cells: map[string]Value{}}
			byKey[keyOf(names)] = into
			rows = append(rows, into)
		}
		value := row.Get(t.Cross.Across).Str
		if !slices.Contains(across, value) {
			across = append(across, value)
		}
		if row.GetIfAny(t.Cross.AbsentWithout) != Int(0) {
			into.cells[value] = row.Get(t.Cross.Cell)
		}
		if t.Footnotes != nil {
			into.addFootnotes(t.Footnotes(row))
		}
	}
	return rows, across
}

func (r *crossRow) addFootnotes(notes []Footnote) {
	for _, note := range notes {
		if !slices.Contains(r.footnotes, note) {
			r.footnotes = append(r.footnotes, note)
		}
	}
}

// totalOf is unknown in a column with an unknown cell.
func (c *Cross) totalOf(rows []*crossRow, across []string) *crossRow {
	total := &crossRow{down: make([]Value, len(rows[0].down)), cells: map[string]Value{}}
	total.down[len(total.down)-1] = Str(c.Total)
	for _, value := range across {
		var sum int64
		known := true
		for _, row := range rows {
			cell, present := row.cells[value]
			sum += cell.Int
			known = known && (!present || cell != Null)
		}
		total.cells[value] = IntIf(known, sum)
	}
	return total
}
