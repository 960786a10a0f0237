package render

import (
	"slices"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/table"
)

var usualOptions = Options{Digits: -1}

// cells are a row of a hand-made table: ints, floats, strings, bools and nil for null.
type cells []any

func valueOf(cell any) table.Value {
	switch cell := cell.(type) {
	case int:
		return table.Int(cell)
	case float64:
		return table.Float(cell)
	case string:
		return table.Str(cell)
	case bool:
		return table.Bool(cell)
	}
	return table.Null
}

// column has its name, with a capital, as its title.
func column(name string, unit table.Unit) table.Column {
	return table.Column{Name: name, Title: strings.ToUpper(name[:1]) + name[1:], Unit: unit}
}

func makeTable(columns []table.Column, rows ...cells) *table.Table {
	values := make([][]table.Value, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			values[i] = append(values[i], valueOf(cell))
		}
	}
	return &table.Table{
		Schema: table.Schema{Name: "rows", Columns: columns},
		Len:    len(rows),
		Fill:   func(i int, into []table.Value) { copy(into, values[i]) },
	}
}

// namesTable has one column of text.
func namesTable(names ...string) *table.Table {
	var rows []cells
	for _, name := range names {
		rows = append(rows, cells{name})
	}
	return makeTable([]table.Column{column("name", table.Text)}, rows...)
}

// rangesTable is a small tree with an unknown cell, a negative one, a footnote, and a column that people do not get.
func rangesTable() *table.Table {
	columns := []table.Column{
		column("name", table.Text),
		column("calls", table.Count),
		column("wall", table.Nanos),
		column("share", table.Percent),
		column("depth", table.Count),
	}
	t := makeTable(columns,
		cells{"step", 1200, 2_500_000, 62.5, 0},
		cells{"a_b&c", 3, -1_250_000, nil, 1})
	t.Title = "Ranges"
	t.Brief = "name calls wall share"
	t.IndentBy = "depth"
	t.Footnotes = func(row table.Row) []table.Footnote {
		if row.Get("share") == table.Null {
			return []table.Footnote{{Text: "Too low by 5%."}}
		}
		return nil
	}
	return t
}

func resultOf(tables ...*table.Table) *table.Result { return &table.Result{Tables: tables} }

func formatNamed(t testing.TB, name string) Format {
	t.Helper()
	format, ok := Find(name, "")
	if !ok {
		t.Fatalf("no format %s", name)
	}
	return format
}

func written(t *testing.T, format string, r *table.Result, o Options) string {
	t.Helper()
	var b strings.Builder
	if err := formatNamed(t, format).Write(&b, r, o); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// checkText ignores a newline at the start of want, so that its lines can stand under each other.
func checkText(t *testing.T, got, want string) {
	t.Helper()
	want = strings.TrimPrefix(want, "\n")
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func checkList[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("\n got %#v\nwant %#v", got, want)
	}
}
