package table

import (
	"fmt"
	"slices"
	"testing"

	"github.com/nsysq/nsysq/internal/files/scratch"
)

func TestDetachedRowsSurviveTheDisk(t *testing.T) {
	defer scratch.Close()
	row := func(i int) []Value { return []Value{Int(-i), Str(fmt.Sprint(i % 7)), Float(float64(i) / 3), Null} }
	big := &Table{
		Schema: Schema{Columns: make([]Column, 4)},
		Len:    3 * spillBytes / (4 * cellBytes),
		Fill:   func(i int, cells []Value) { copy(cells, row(i)) },
	}
	if err := big.Detach(); err != nil {
		t.Fatal(err)
	}
	for _, i := range []int{big.Len - 1, 0, 1, big.Len / 2, big.Len/2 - 1} {
		if got := big.Row(i).Cells; !slices.Equal(got, row(i)) {
			t.Errorf("row %d: %v", i, got)
		}
	}
	for i, got := range big.Rows {
		if !slices.Equal(got.Cells, row(i)) {
			t.Fatalf("row %d, read in order: %v", i, got.Cells)
		}
	}
}

func TestDetachedRowsOutliveTheirSource(t *testing.T) {
	source := []item{{name: "a"}, {name: "b"}, {name: "a"}}
	table := items(source...)
	if err := table.Detach(); err != nil {
		t.Fatal(err)
	}
	clear(source)
	checkColumn(t, table, "name", "a b a")
}
