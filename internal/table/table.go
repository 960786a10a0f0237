// Package table is the one form in which every command answers: columns that know their unit and
// meaning, and rows that are computed when they are read.
package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/base/parallel"
)

// Table is a schema with rows. It is not safe for concurrent use.
type Table struct {
	Schema
	Len int
	// Fill writes row i into cells. Reading in order is fastest.
	Fill func(i int, cells []Value)
	// Chosen are the columns that the user asked for, or nil.
	Chosen []int
	// Omitted counts rows that --top cut, and Topped is set if it was given.
	Omitted int
	Topped  bool
	// Sorted is set if --sort ordered the rows.
	Sorted bool
	// AskedBy is the flag that named this table, which is in vain if the format then leaves it out.
	AskedBy string
	// Preview, if not nil, lists the rows that a terminal shows in place of the first.
	Preview []int
	// Origin is subtracted from times for human readers.
	Origin int64
	// Quiet keeps the table out of views for human readers, unless it is asked for.
	Quiet bool
	// IfEmpty is shown in place of a table without rows.
	IfEmpty string
	// Footnotes gives what qualifies the numbers of a row.
	Footnotes func(Row) []Footnote
	// HasTotal is set if the last row, unless --top cut it, holds the sums of the others.
	HasTotal bool
	// AcrossOrder has the values of [Cross.Across] in the order of their columns. Others follow as they come.
	AcrossOrder []string
	// IsCrossed is set if the columns are values, none of which a printed table may lose.
	IsCrossed bool

	typed   any // the rows of a table that can be combined
	combine func(tables ...*Table) *Table
}

// Footnote qualifies the numbers of a row.
type Footnote struct {
	Text string
	// Hint is what only someone who runs nsysq can use, such as a flag. Print leaves it out.
	Hint string
}

// String is the text and its hint.
func (f Footnote) String() string { return strings.TrimSpace(f.Text + " " + f.Hint) }

// Row is the cells of one row.
type Row struct {
	Schema *Schema
	Cells  []Value
}

// Get is the cell of the named column. It panics if there is none: a misspelt name must not read as 0.
func (r Row) Get(name string) Value {
	i := r.Schema.Index(name)
	if i < 0 {
		panic(fmt.Sprintf("table %s has no column %q", r.Schema.Name, name))
	}
	return r.Cells[i]
}

// GetIfAny is for code that serves tables with and without a column. It is null where there is none.
func (r Row) GetIfAny(name string) Value {
	if i := r.Schema.Index(name); i >= 0 {
		return r.Cells[i]
	}
	return Null
}

// Source is the export that the row comes from, or "" in the table of a single export.
func (r Row) Source() string { return r.GetIfAny(Source.Name).Str }

// Shown is the text of the named column as people get it, or "" if there is no such column.
func (r Row) Shown(name string) string {
	i := r.Schema.Index(name)
	if i < 0 {
		return ""
	}
	return r.Schema.Columns[i].Shown(r.Cells[i].Str)
}

// Depth is the row's depth in a tree, and 0 in any other table.
func (r Row) Depth() int {
	if r.Schema.IndentBy == "" {
		return 0
	}
	return int(r.Get(r.Schema.IndentBy).Int)
}

// Row returns row i in memory of its own.
func (t *Table) Row(i int) Row {
	row := Row{&t.Schema, make([]Value, len(t.Columns))}
	t.Fill(i, row.Cells)
	return row
}

// Rows visits the rows in order. Each is valid only until the next.
func (t *Table) Rows(yield func(int, Row) bool) {
	row := Row{&t.Schema, make([]Value, len(t.Columns))}
	for i := range t.Len {
		t.Fill(i, row.Cells)
		if !yield(i, row) {
			return
		}
	}
}

// cellsAhead is 4 MB of them. Each batch has to wake a core, which makes smaller ones slower.
const cellsAhead = 1 << 17

// RowsAhead is Rows for a caller that touches the table in no other way meanwhile. It computes some rows on
// another goroutine while the caller deals with those before.
func (t *Table) RowsAhead(yield func(int, Row) bool) {
	width := len(t.Columns)
	batchRows := max(cellsAhead/max(width, 1), 1)
	if t.Len <= batchRows {
		t.Rows(yield)
		return
	}
	fill := func(cells []Value, first int) {
		for i := range min(batchRows, t.Len-first) {
			t.Fill(first+i, cells[i*width:(i+1)*width])
		}
		fetchTexts(cells)
	}
	ready := make([]Value, batchRows*width)
	next := make([]Value, batchRows*width)
	fill(ready, 0)
	goesOn := true
	for first := 0; first < t.Len && goesOn; first += batchRows {
		var ahead parallel.Group
		ahead.Go(func() { fill(next, first+batchRows) })
		for i := 0; i < min(batchRows, t.Len-first) && goesOn; i++ {
			goesOn = yield(first+i, Row{&t.Schema, ready[i*width : (i+1)*width]})
		}
		ahead.Wait()
		ready, next = next, ready
	}
}

// fetchTexts brings the cells' texts into the processor's cache. The names of a sorted table lie all over the memory.
// Here many are fetched at once, where their reader would wait for each. Inlined, it would be dropped as unused.
//
//go:noinline
func fetchTexts(cells []Value) (unused byte) {
	for i := range cells {
		if text := cells[i].Str; text != "" {
			unused += text[0]
		}
	}
	return unused
}

// Written lists the columns that machine formats hold.
func (t *Table) Written() []int {
	if t.Chosen != nil {
		return t.Chosen
	}
	all := make([]int, len(t.Columns))
	for i := range all {
		all[i] = i
	}
	return all
}

// Divide divides the totals by a number of steps, unless that is 0. Counts may become fractions.
func (t *Table) Divide(steps float64) {
	var totals []int
	for k := range t.Columns {
		if t.Columns[k].IsTotal {
			totals = append(totals, k)
		}
	}
	if steps == 0 || t.OfEvents || len(totals) == 0 {
		return
	}
	fill := t.Fill
	columns := t.Columns
	t.Fill = func(i int, cells []Value) {
		fill(i, cells)
		for _, k := range totals {
			share := cells[k].Number() / steps
			if columns[k].Unit == Count && share != math.Trunc(share) {
				cells[k] = Float(share)
			} else {
				cells[k] = Round(share)
			}
		}
	}
	t.Title += ", per step"
	t.forgetTypedRows()
}

// Entitle gives titles to those columns of exports that have none yet.
func (t *Table) Entitle(titles map[string]string) {
	t.Columns = slices.Clone(t.Columns)
	for k := range t.Columns {
		if c := &t.Columns[k]; c.HoldsInputs && c.Titles == nil {
			c.Titles = titles
		}
	}
}
