package table

import (
	"strings"
	"testing"
)

// item is a row of the tests' tables. A negative cost is unknown.
type item struct {
	name        string
	cost, depth int64
}

func defineItems(schema Schema) *Def[item] {
	schema.Name = "items"
	return Define(schema, Fields(
		TextCol("name", "Name", "", func(i *item) string { return i.name }),
		Col("cost_ns", "Cost", Nanos, "", func(i *item) Value { return IntIf(i.cost >= 0, i.cost) }),
		IntCol("depth", "Depth", Count, "", func(i *item) int64 { return i.depth })))
}

// The positions of the columns.
const (
	nameColumn = 0
	costColumn = 1
)

func items(rows ...item) *Table { return defineItems(Schema{}).Of(rows) }

// addingItems declares a table whose rows of one name add up.
func addingItems(m Merger[item]) *Def[item] {
	m.Key = func(i *item) string { return i.name }
	m.Add = func(into, other *item) { into.cost += other.cost }
	return defineItems(Schema{}).Combining(m)
}

// checkColumn compares a column of text with the words of want.
func checkColumn(t *testing.T, table *Table, column, want string) {
	t.Helper()
	var words []string
	for _, row := range table.Rows {
		words = append(words, row.Get(column).Str)
	}
	if got := strings.Join(words, " "); got != want {
		t.Errorf("column %s is %q, want %q", column, got, want)
	}
}
