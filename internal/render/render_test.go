package render

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/nsysq/nsysq/internal/table"
)

func TestFind(t *testing.T) {
	tests := []struct{ name, path, want string }{
		{"", "", "table"},
		{"", "out", "table"},
		{"", "out.MD", "markdown"},
		{"json", "out.csv", "json"},
		{"", "out.xlsx", "none"},
		{"yaml", "", "none"},
	}
	for _, test := range tests {
		format, ok := Find(test.name, test.path)
		if !ok {
			format.Name = "none"
		}
		checkText(t, format.Name, test.want)
	}
}

type fullDisk struct{}

var errFull = errors.New("full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestEveryFormatReportsAFailedWrite(t *testing.T) {
	for _, format := range Formats {
		if err := format.Write(fullDisk{}, resultOf(rangesTable()), usualOptions); !errors.Is(err, errFull) {
			t.Errorf("%s: got %v", format.Name, err)
		}
	}
}

func TestWhatUnitAndDigitsApplyTo(t *testing.T) {
	terminal := formatNamed(t, "table")
	latex := formatNamed(t, "latex")
	applies := func(f Format, rows *table.Table) []bool {
		return []bool{f.ShowsDurations(resultOf(rows)), f.ShowsDecimals(resultOf(rows))}
	}
	checkList(t, applies(terminal, namesTable("a")), false, false)
	checkList(t, applies(terminal, makeTable([]table.Column{column("sql", table.Text)}, cells{0.5})), false, true)

	instants := makeTable([]table.Column{column("start", table.Time)})
	checkList(t, applies(terminal, instants), false, false)
	checkList(t, applies(latex, instants), false, true)

	ranges := rangesTable()
	checkList(t, applies(terminal, ranges), true, true)
	ranges.Prose = func(table.Row) []string { return nil }
	checkList(t, applies(terminal, ranges), false, false)
	checkList(t, applies(latex, ranges), true, true)
}

// benchmarkRows writes a table like that of ranges --each, whose rows cost nothing to compute.
func benchmarkRows(b *testing.B, name string) {
	columns := []table.Column{column("name", table.Text), column("share", table.Percent), column("lost", table.Count)}
	row := cells{"aten::scaled_dot_product_attention", 62.5, nil}
	for i := range 20 {
		columns = append(columns, column(fmt.Sprint("time", i), table.Nanos))
		row = append(row, 1<<i)
	}
	r := resultOf(makeTable(columns, slices.Repeat([]cells{row}, 1000)...))
	format := formatNamed(b, name)
	b.ReportAllocs()
	for b.Loop() {
		if err := format.Write(io.Discard, r, usualOptions); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkCSVRows(b *testing.B)  { benchmarkRows(b, "csv") }
func BenchmarkJSONRows(b *testing.B) { benchmarkRows(b, "json") }
