package render

import (
	"testing"

	"github.com/nsysq/nsysq/internal/table"
)

func TestCell(t *testing.T) {
	const origin = 1_000_000_000
	digits := func(n int) Options { return Options{Digits: n} }
	unit := func(name string) Options { return Options{Unit: name, Digits: -1} }
	tests := []struct {
		unit    table.Unit
		value   any
		options Options
		want    string
	}{
		{table.Nanos, nil, usualOptions, "n/a"},
		{table.Text, "a\nb", usualOptions, "a\nb"},
		{table.Flag, true, usualOptions, "yes"},
		{table.Flag, false, usualOptions, "no"},
		{table.ID, 12345, usualOptions, "12345"},
		{table.Count, 12345, usualOptions, "12,345"},
		{table.Count, 0.125, usualOptions, "0.125"},

		{table.Nanos, 1_234_567, usualOptions, "1.2 ms"},
		{table.Nanos, 12.6, usualOptions, "13 ns"},
		{table.Nanos, 1_234_567, unit("us"), "1234.567 µs"},
		{table.Nanos, 1_234_567, unit("s"), "0.001 s"},
		{table.Nanos, 1_234_567, unit("ns"), "1234567 ns"},
		{table.Nanos, -1_250_000, digits(1), "-1.3 ms"},
		{table.Time, 1_002_500_000, usualOptions, "0.002500 s"},

		{table.Bytes, 1_536_000, usualOptions, "1.5 MB"},
		{table.Bytes, 1_536_000, digits(3), "1.536 MB"},
		{table.Bytes, 512, digits(3), "512 B"},
		{table.Rate, 2.5e12, digits(2), "2.50 TB/s"},

		{table.Percent, 99.99, usualOptions, ">99.9%"},
		{table.Percent, 99.99, digits(2), "99.99%"},
		{table.Ratio, 1.5, usualOptions, "1.50×"},
		{table.Ratio, 123.4, usualOptions, "123×"},
		{table.Ratio, 0.01234, usualOptions, "0.012×"},
		{table.Ratio, 0.0004, usualOptions, "<0.001×"},
		{table.Ratio, 0.0004, digits(4), "0.0004×"},

		{table.Number, 0.0, usualOptions, "0"},
		{table.Number, 0.001234, usualOptions, "0.00123"},
		{table.Number, 0.0000123, usualOptions, "1.2e-05"},
		{table.Number, -0.5, usualOptions, "-0.500"},
		{table.Number, 1234.6, usualOptions, "1235"},
	}
	for _, test := range tests {
		got := Cell(&table.Column{Unit: test.unit}, valueOf(test.value), origin, test.options)
		if got != test.want {
			t.Errorf("%v as %v with %+v: got %q, want %q", test.value, test.unit, test.options, got, test.want)
		}
	}
}

func TestCellFollowsItsColumn(t *testing.T) {
	checkText(t, Cell(&table.Column{None: "all"}, table.Null, 0, usualOptions), "all")
	checkText(t, Cell(&table.Column{Unit: table.Number, Decimals: 1}, table.Float(1234.56), 0, usualOptions), "1234.6")
}

func TestFixedKeepsEveryDigitOfAnInteger(t *testing.T) {
	checkText(t, Fixed(table.Int(int64(1)<<53+1), seconds, 9), "9007199.254740993")
}

func TestAppendPlain(t *testing.T) {
	tests := []struct {
		value    any
		decimals int
		want     string
	}{
		{nil, 0, ""},
		{-7, 2, "-7"},
		{true, 0, "true"},
		{0.0, 0, "0"},
		{0.25, 1, "0.3"},
		{0.000001, 0, "0.000001"},
		{0.0000005, 0, "5e-07"},
		{-1e21, 0, "-1e+21"},
	}
	for _, test := range tests {
		checkText(t, string(AppendPlain(nil, valueOf(test.value), test.decimals)), test.want)
	}
}
