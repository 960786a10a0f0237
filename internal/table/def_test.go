package table

import (
	"slices"
	"testing"
)

func costs(table *Table) []int64 {
	var all []int64
	for _, row := range table.Rows {
		all = append(all, row.Get("cost_ns").Int)
	}
	return all
}

func TestCombineAddsRowsWithOneKey(t *testing.T) {
	def := addingItems(Merger[item]{Before: func(a, b *item) bool { return a.cost > b.cost }})
	table := def.Of([]item{{"a", 5, 0}, {"b", 4, 0}})
	table.Combine(def.Of([]item{{"c", 1, 0}, {"b", 3, 0}}))
	table.Combine(def.Of([]item{{"c", 5, 0}}))
	checkColumn(t, table, "name", "b c a")
	if got := costs(table); !slices.Equal(got, []int64{7, 6, 5}) {
		t.Errorf("costs %v", got)
	}
}

func TestCombinedSettlesTheMergedRows(t *testing.T) {
	def := addingItems(Merger[item]{Settle: func(rows []item) []item { return rows[1:] }})
	table := def.Of([]item{{"a", 1, 0}, {"b", 2, 0}, {"b", 3, 0}})
	if got := costs(table.Combined()); !slices.Equal(got, []int64{5}) {
		t.Errorf("combined costs %v", got)
	}
	if got := costs(table); !slices.Equal(got, []int64{1, 2, 3}) {
		t.Errorf("the table's own costs became %v", got)
	}
}

func TestOnlyTablesWithAMergerCombine(t *testing.T) {
	if items().CanCombine() || !addingItems(Merger[item]{}).Of(nil).CanCombine() {
		t.Error("CanCombine does not follow the declaration")
	}
}

// BenchmarkIntCol fills 20 cells, beside the same fields declared with Col.
func BenchmarkIntCol(b *testing.B) {
	direct := IntCol("cost", "Cost", ID, "", func(i *item) int64 { return i.cost })
	for name, field := range map[string]Field[item]{"IntCol": direct, "Col": As(direct.Column, direct.Get)} {
		b.Run(name, func(b *testing.B) {
			table := Define(Schema{}, slices.Repeat(Fields(field), 20)).Of([]item{{}})
			cells := make([]Value, len(table.Columns))
			for b.Loop() {
				table.Fill(0, cells)
			}
		})
	}
}
