// Package table is the one form in which every command answers: columns that know their unit and
// meaning, and rows that are computed when they are read.
package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
)

// Unit says what a column measures, and so how it is shown.
type Unit uint8

// The units.
const (
	Text  Unit = iota
	ID         // an integer that names something
	Count      // an integer that counts something
	Nanos      // a duration
	Time       // an instant on the export's clock
	Bytes
	Percent // out of 100
	Ratio
	Rate   // bytes per second
	Number // any other real number
	Flag
)

func (u Unit) String() string {
	return [...]string{"text", "id", "count", "ns", "time, ns", "bytes", "percent", "ratio", "bytes/s", "number", "true/false"}[u]
}

// Kind is the type of a value.
type Kind uint8

// The kinds of value.
const (
	IsNull Kind = iota
	IsInt
	IsFloat
	IsString
	IsBool
)

// Value is one cell. The zero value is null: unknown, which is never zero.
type Value struct {
	Kind Kind
	Int  int64 // for a float, its bits
	Str  string
}

// Null is an unknown value.
var Null Value

// Int is an integer cell.
func Int[N int | int32 | int64](n N) Value { return Value{Kind: IsInt, Int: int64(n)} }

// IntIf is an integer cell, or null if it is not known.
func IntIf(known bool, n int64) Value {
	if !known {
		return Null
	}
	return Int(n)
}

// Float is a real cell, or null for NaN and the infinities.
func Float(x float64) Value {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return Null
	}
	return Value{Kind: IsFloat, Int: int64(math.Float64bits(x))}
}

// Round is an integer cell from a statistic, or null if that is not finite or too large for one.
func Round(x float64) Value {
	if math.IsNaN(x) || math.Abs(x) >= math.MaxInt64 {
		return Null
	}
	return Int(int64(math.Round(x)))
}

// Share is part as a percentage of whole, or null if whole is 0.
func Share(part, whole int64) Value { return Float(100 * (float64(part) / float64(whole))) }

// Str is a text cell.
func Str(s string) Value { return Value{Kind: IsString, Str: s} }

// StrOrNull is a text cell, or null for "".
func StrOrNull(s string) Value {
	if s == "" {
		return Null
	}
	return Str(s)
}

// Bool is a true or false cell.
func Bool(b bool) Value {
	if b {
		return Value{Kind: IsBool, Int: 1}
	}
	return Value{Kind: IsBool}
}

// Number is a numeric cell as a float, and NaN for any other.
func (v Value) Number() float64 {
	switch v.Kind {
	case IsInt, IsBool:
		return float64(v.Int)
	case IsFloat:
		return math.Float64frombits(uint64(v.Int))
	}
	return math.NaN()
}

// Column is declared once; help, every format and the reference page come from it.
type Column struct {
	Name, Title string
	Unit        Unit
	Doc         string
	// Unknown says why a cell may be null. None is set instead where null is an answer, and is shown for it.
	Unknown, None string
	// Decimals fixes the decimals of a float in CSV and TSV, where another program's output is matched.
	Decimals int
	// FormerName is a released name of the column. JSON has the value under both, and users may type either.
	FormerName string
	// HoldsNames is set for names from the export, which print cuts to fit a page. Other text stays whole.
	HoldsNames bool
}

// Schema is a table's declaration.
type Schema struct {
	Name, Title, Doc string
	Columns          []Column
	// Brief names the columns for human readers. A final "?" leaves a column out if it is all zero
	// or null, and a final "*" if it is the same in every row. Empty means all.
	Brief string
	// Limit is how many rows a terminal shows unless asked; 0 is all.
	Limit int
	// IndentBy names a column of depths, if the rows form a tree in depth-first order.
	IndentBy string
	// LongestBy names the column that orders the rows of several exports together, largest first.
	LongestBy string
	// ReplacesLead is set if a table that is Quiet for one export is shown for several.
	ReplacesLead bool
	// Prose, if set, gives the paragraphs that a terminal shows for a row in place of columns.
	Prose func(Row) []string
}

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
	Footnotes func(Row) []string

	typed   any // the rows of a table that can be combined
	combine func(tables ...*Table) *Table
}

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

// Depth is the row's depth in a tree, and 0 in any other table.
func (r Row) Depth() int {
	if r.Schema.IndentBy == "" {
		return 0
	}
	return int(r.Get(r.Schema.IndentBy).Int)
}

// Index is the position of the named column, or -1.
func (s *Schema) Index(name string) int {
	return slices.IndexFunc(s.Columns, func(c Column) bool { return c.Name == name })
}

// Find is Index for a name that a user typed, in which a unit's suffix may be left off.
func (s *Schema) Find(typed string) (int, error) {
	var names []string
	name := strings.TrimSpace(typed)
	for _, c := range s.Columns {
		names = append(names, c.Name)
	}
	for i, c := range s.Columns {
		if c.FormerName != "" && strings.EqualFold(c.FormerName, name) {
			return i, nil
		}
	}
	for _, suffix := range []string{"", "_ns", "_bytes", "_pct"} {
		for i, c := range s.Columns {
			if strings.EqualFold(c.Name, name+suffix) || strings.EqualFold(c.Name, strings.ReplaceAll(name, "-", "_")+suffix) {
				return i, nil
			}
		}
	}
	return -1, fmt.Errorf("table %s has %w", s.Name, human.Choose("column", name, names))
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
		if t.Fill(i, row.Cells); !yield(i, row) {
			return
		}
	}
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

// Result is the whole answer of a command.
type Result struct {
	Command string
	Inputs  []string
	// Headline and Lead are the answer in words, for human readers.
	Headline string
	Lead     []string
	// Text is prose that is part of the answer, in every format that can hold it.
	Text   []string
	Tables []*Table
	// Main names the table that one-table formats write; by default it is the first.
	Main     string
	Warnings diag.List
	// Notes say what was chosen or left out, and go with every format. Hints are only for a terminal.
	Notes, Hints []string
	// Picture draws what a terminal shows before the tables.
	Picture func(width int, colour bool) string
	// Exit is the exit code once the result is written, and Verdict the reason for it.
	Exit    int
	Verdict string
}

// Table returns the named table, or nil.
func (r *Result) Table(name string) *Table {
	if i := slices.IndexFunc(r.Tables, func(t *Table) bool { return t.Name == name }); i >= 0 {
		return r.Tables[i]
	}
	return nil
}

// MainTable is the table that one-table formats write.
func (r *Result) MainTable() *Table {
	if t := r.Table(r.Main); t != nil {
		return t
	}
	return r.Tables[0]
}
