package table

import (
	"slices"
	"testing"
)

func TestStack(t *testing.T) {
	def := defineItems(Schema{Brief: "name"})
	tables := []*Table{def.Of([]item{{name: "a"}, {name: "b"}}), def.Of(nil), def.Of([]item{{name: "c"}})}
	for i, origin := range []int64{30, 10, 20} {
		tables[i].Origin = origin
	}
	all := Stack([]string{"x", "empty", "y"}, tables)
	checkColumn(t, all, "source", "x x y")
	checkColumn(t, all, "name", "a b c")
	if all.Brief != "source name" || all.Origin != 10 {
		t.Errorf("brief %q, origin %d", all.Brief, all.Origin)
	}
	checkColumn(t, tables[0], "name", "a b")
}

func TestStackSharesThePreview(t *testing.T) {
	tests := []struct {
		limit int
		want  []int
	}{
		{0, nil},
		{2, []int{0, 4}},
		{7, []int{0, 1, 4, 5, 6}},
	}
	for _, test := range tests {
		def := defineItems(Schema{Limit: test.limit})
		tables := []*Table{def.Of(make([]item, 4)), def.Of(make([]item, 1)), def.Of(make([]item, 4))}
		if got := Stack([]string{"x", "y", "z"}, tables).Preview; !slices.Equal(got, test.want) {
			t.Errorf("limit %d: preview %v, want %v", test.limit, got, test.want)
		}
	}
}
