package table

import (
	"slices"
	"testing"
)

type holder struct{ part *item }

var heldFields = Within(func(h *holder) *item { return h.part },
	TextCol("name", "Name", "", func(i *item) string { return i.name }),
	IntCol("cost", "Cost", ID, "", func(i *item) int64 { return i.cost }),
)

func TestWithinIsNullWithoutItsPart(t *testing.T) {
	table := Define(Schema{}, heldFields).Of([]holder{{&item{name: "a", cost: 5}}, {nil}})
	cells := make([]Value, 2)
	for row, want := range [][]Value{{Str("a"), Int(5)}, {Null, Null}} {
		table.Fill(row, cells)
		if !slices.Equal(cells, want) {
			t.Errorf("row %d is %v", row, cells)
		}
	}
}

func TestFieldsOfAPartMayBeParted(t *testing.T) {
	name := heldFields[0]
	cost := heldFields[1]
	other := IntCol("other", "Other", ID, "", func(*holder) int64 { return 7 })
	outer := func(h **holder) *holder { return *h }
	fields := Within(outer, cost, name, other, name, cost, name, name)
	got := Define(Schema{}, fields).Of([]*holder{{&item{name: "a", cost: 5}}}).Row(0).Cells
	if want := []Value{Int(5), Str("a"), Int(7), Str("a"), Int(5), Str("a"), Str("a")}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

// BenchmarkWithin fills 20 cells from a part of a part, as the table of range instances does.
func BenchmarkWithin(b *testing.B) {
	costs := slices.Repeat(Fields(IntCol("cost", "Cost", ID, "", func(i *item) int64 { return i.cost })), 20)
	held := Within(func(h *holder) *item { return h.part }, costs...)
	together := Within(func(h **holder) *holder { return *h }, held...)
	var apart []Field[*holder]
	for _, f := range together {
		apart = append(apart, As(f.Column, f.Get))
	}
	for name, fields := range map[string][]Field[*holder]{"together": together, "one by one": apart} {
		b.Run(name, func(b *testing.B) {
			table := Define(Schema{}, fields).Of([]*holder{{&item{}}})
			cells := make([]Value, len(fields))
			for b.Loop() {
				table.Fill(0, cells)
			}
		})
	}
}
