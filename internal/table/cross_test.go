package table

import (
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

type pairRow struct {
	part, variant string
	count         int64
	time          Value
}

var pairsTable = Define(
	Schema{Name: "pairs", Cross: &Cross{
		Down: "part", Across: "variant", Cell: "time_ns", AbsentWithout: "count", Total: "Total",
	}},
	Fields(
		TextCol("part", "Part", "", func(r *pairRow) string { return r.part }),
		TextCol("variant", "Variant", "", func(r *pairRow) string { return r.variant }),
		IntCol("count", "Count", Count, "", func(r *pairRow) int64 { return r.count }),
		Col("time_ns", "Time", Nanos, "", func(r *pairRow) Value { return r.time }),
	),
)

func TestCrossedTellsAbsentFromUnknown(t *testing.T) {
	crossed := pairsTable.Of([]pairRow{
		{"kernels", "a", 1, Int(5)},
		{"kernels", "b", 1, Int(4)},
		{"kernels", "c", 1, Null},
		{"copies", "a", 1, Int(2)},
		{"copies", "b", 0, Null},
		{"copies", "c", 1, Int(3)},
	}).Crossed()
	var titles []string
	for _, column := range crossed.Columns {
		titles = append(titles, column.Title)
	}
	testkit.Equal(t, []string{"Part", "a", "b", "c"}, titles)
	testkit.Equal(t, 3, crossed.Len)
	testkit.Equal(t, []Value{Str("kernels"), Int(5), Int(4), Null}, crossed.Row(0).Cells)
	testkit.Equal(t, []Value{Str("copies"), Int(2), Str("-"), Int(3)}, crossed.Row(1).Cells)
	testkit.Equal(t, []Value{Str("Total"), Int(7), Int(4), Null}, crossed.Row(2).Cells)
}

func TestCrossedKeepsTheOrderOfColumnsThatItIsGiven(t *testing.T) {
	sorted := pairsTable.Of([]pairRow{{"kernels", "b", 1, Int(9)}, {"kernels", "a", 1, Int(5)}})
	sorted.AcrossOrder = []string{"a", "b"}
	testkit.Equal(t, []Value{Str("kernels"), Int(5), Int(9)}, sorted.Crossed().Row(0).Cells)
}
