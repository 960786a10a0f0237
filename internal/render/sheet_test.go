package render

import (
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/table"
)

func TestSheetGivesAColumnOneUnit(t *testing.T) {
	tests := []struct {
		unit    table.Unit
		values  cells
		options Options
		want    string // the unit, and then the cells
	}{
		{table.Nanos, cells{0, 1, 2500, 3_000_000, nil}, usualOptions, "µs|0.00|<0.01|2.50|3000.00|n/a"},
		{table.Nanos, cells{12}, usualOptions, "ns|12"},
		{table.Nanos, cells{1_250_000, 40}, Options{Unit: "ms", Digits: 1}, "ms|1.3|<0.1"},
		{table.Time, cells{1_002_500}, usualOptions, "s|0.001002"},
		{table.Bytes, cells{512}, usualOptions, "B|512"},
		{table.Bytes, cells{512, 2_000_000}, usualOptions, "MB|<0.01|2.00"},
		{table.Rate, cells{1.5e9}, usualOptions, "GB/s|1.50"},
		{table.Ratio, cells{1.5}, usualOptions, "×|1.50"},
		{table.Number, cells{0.5, 12.34, 700.0}, usualOptions, "|0.5|12.3|700.0"},
		{table.ID, cells{12345}, Options{Digits: 2}, "|12345"},
	}
	for _, test := range tests {
		var rows []cells
		for _, value := range test.values {
			rows = append(rows, cells{value})
		}
		values := makeTable([]table.Column{column("x", test.unit)}, rows...)
		values.Origin = 500
		s := newSheet(values, test.options)
		got := strings.Trim(strings.Join(s.headings[0].lines[1:], ""), "()")
		for _, row := range s.rows {
			got += "|" + row.cells[0]
		}
		checkText(t, got, test.want)
	}
}

func TestSheetGivesAllDurationsOneUnit(t *testing.T) {
	columns := []table.Column{column("a", table.Nanos), column("b", table.Nanos), column("c", table.Nanos)}
	s := newSheet(makeTable(columns, cells{20_000, 3_000_000, 4_000_000_000}), usualOptions)
	checkList(t, s.rows[0].cells, "0.02", "3.00", "4000.00")
}

func TestSheetShortensOnlyNames(t *testing.T) {
	long := strings.Repeat("x", 60)
	rows := makeTable([]table.Column{{HoldsNames: true}, {}}, cells{long, long})
	checkList(t, newSheet(rows, Options{Digits: -1, PageWidth: 1000}).rows[0].cells, long[:28]+"…"+long[:19], long)
}

func TestSheetTakesTheLargerUnitWhileTwoDigitsAreLeft(t *testing.T) {
	columns := []table.Column{column("a", table.Nanos), column("b", table.Nanos), column("c", table.Nanos)}
	s := newSheet(makeTable(columns, cells{70_000, 680_000, 17_295_280}), usualOptions)
	checkList(t, s.rows[0].cells, "0.07", "0.68", "17.30")
	s = newSheet(makeTable(columns, cells{70_000, 680_000, 900_000}), usualOptions)
	checkList(t, s.rows[0].cells, "70.00", "680.00", "900.00")
}

func TestATotalSetsTheUnitAndHasARule(t *testing.T) {
	parts := makeTable([]table.Column{column("a", table.Nanos)},
		cells{10_000}, cells{20_000}, cells{30_000}, cells{4_000_000}, cells{4_060_000})
	parts.HasTotal = true
	s := newSheet(parts, usualOptions)
	checkList(t, s.rows[0].cells, "0.01")
	checkList(t, []bool{s.hasRuleAbove(3), s.hasRuleAbove(4)}, false, true)
}

func TestOnlyACharacterWithoutAGlyphIsAsWideAsItsCodePoint(t *testing.T) {
	checkList(t, []float64{printedWidth("–"), printedWidth("č"), printedWidth("漢")}, 5, wideLetter, codePointWidth)
}
