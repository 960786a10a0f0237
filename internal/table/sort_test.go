package table

import "testing"

func TestSortPutsNullsLastAndKeepsTies(t *testing.T) {
	for ascending, want := range map[bool]string{true: "d b e c a f", false: "c b e d a f"} {
		table := items(
			item{"a", -1, 0}, item{"b", 5, 0}, item{"c", 10, 0}, item{"d", 0, 0}, item{"e", 5, 0}, item{"f", -1, 0})
		table.Sort(costColumn, ascending)
		checkColumn(t, table, "name", want)
	}
}

func TestSortKeepsChildrenUnderTheirParents(t *testing.T) {
	tree := defineItems(Schema{IndentBy: "depth"}).Of([]item{
		{"a", 1, 0},
		{"a1", 2, 1},
		{"a1x", 3, 2},
		{"a1y", 90, 2},
		{"a2", 50, 1},
		{"b", 7, 0},
		{"b1", 1, 1},
	})
	tree.Sort(costColumn, false)
	checkColumn(t, tree, "name", "b b1 a a2 a1 a1y a1x")
}

func TestSortForgetsWhatDependedOnTheOrder(t *testing.T) {
	table := addingItems(Merger[item]{}).Of([]item{{name: "b"}, {name: "a"}})
	table.Preview = []int{1}
	table.Sort(nameColumn, true)
	checkColumn(t, table, "name", "a b")
	if table.Preview != nil || table.CanCombine() {
		t.Errorf("preview %v, can combine %v", table.Preview, table.CanCombine())
	}
}

func TestCompare(t *testing.T) {
	rising := []Value{Int(-1), Float(0.5), Int(1), Int(int64(1) << 60), Int(int64(1)<<60 + 1), Str("10"), Str("9")}
	for i, a := range rising {
		for k, b := range rising {
			if got := Compare(a, b); got < 0 != (i < k) || got == 0 != (i == k) {
				t.Errorf("Compare(%v, %v) = %d", a, b, got)
			}
		}
	}
}

func TestTop(t *testing.T) {
	tests := []struct {
		n, omitted int
		want       string
	}{{0, 0, "a b c"}, {1, 2, "a"}, {3, 0, "a b c"}, {9, 0, "a b c"}}
	for _, test := range tests {
		table := items(item{name: "a"}, item{name: "b"}, item{name: "c"})
		table.Top(test.n)
		checkColumn(t, table, "name", test.want)
		if table.Omitted != test.omitted || !table.Topped {
			t.Errorf("Top(%d): omitted %d, topped %v", test.n, table.Omitted, table.Topped)
		}
	}
}
