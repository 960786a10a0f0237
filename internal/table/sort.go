package table

import (
	"cmp"
	"slices"
)

// Ascends reports whether a column sorts upwards by default: names and times do, and quantities do not.
func (c *Column) Ascends() bool { return c.Unit == Text || c.Unit == ID || c.Unit == Time }

// Compare orders values that are not null. Numbers come before text.
func Compare(a, b Value) int {
	switch {
	case a.Kind == IsString || b.Kind == IsString:
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Str, b.Str))
	case a.Kind == IsFloat || b.Kind == IsFloat:
		return cmp.Compare(a.Number(), b.Number())
	}
	return cmp.Compare(a.Int, b.Int)
}

// compareNullsLast orders any two values. Nulls are last in either direction, since unknown is not small.
func compareNullsLast(a, b Value, ascending bool) int {
	switch {
	case a.Kind == IsNull && b.Kind == IsNull:
		return 0
	case a.Kind == IsNull:
		return 1
	case b.Kind == IsNull:
		return -1
	case ascending:
		return Compare(a, b)
	}
	return Compare(b, a)
}

// Sort orders the rows by a column, nulls last, and keeps the order of ties. In a tree it orders each node's children.
func (t *Table) Sort(column int, ascending bool) {
	keys, tree := t.sortKeys(column)
	byKey := func(a, b int32) int {
		return cmp.Or(compareNullsLast(keys[a], keys[b], ascending), cmp.Compare(a, b))
	}
	for _, siblings := range tree {
		slices.SortFunc(siblings, byKey)
	}
	if t.IndentBy == "" {
		t.pick(tree[noParent])
		return
	}
	t.pick(tree.appendDescendants(make([]int32, 0, t.Len), noParent))
}

// rowTree has the numbers of each row's children. All rows of a flat table are under noParent.
type rowTree map[int32][]int32

// noParent is the parent of the top rows.
const noParent int32 = -1

// sortKeys reads a column and the shape of the tree in one pass, because reading a row computes it.
func (t *Table) sortKeys(column int) ([]Value, rowTree) {
	keys := make([]Value, t.Len)
	tree := rowTree{}
	var ancestors []int32
	for i, row := range t.Rows {
		keys[i] = row.Cells[column]
		ancestors = ancestors[:min(len(ancestors), row.Depth())]
		parent := noParent
		if len(ancestors) > 0 {
			parent = ancestors[len(ancestors)-1]
		}
		tree[parent] = append(tree[parent], int32(i))
		ancestors = append(ancestors, int32(i))
	}
	return keys, tree
}

// appendDescendants appends the rows under parent, each followed by its own.
func (tree rowTree) appendDescendants(rows []int32, parent int32) []int32 {
	for _, child := range tree[parent] {
		rows = append(rows, child)
		rows = tree.appendDescendants(rows, child)
	}
	return rows
}

// pick makes the listed rows those of the table.
func (t *Table) pick(rows []int32) {
	fill := t.Fill
	t.Len = len(rows)
	t.Fill = func(i int, cells []Value) { fill(int(rows[i]), cells) }
	t.Preview = nil
	t.forgetTypedRows()
}

// forgetTypedRows is for a table whose rows are no longer those that it was made of, and so cannot be combined.
func (t *Table) forgetTypedRows() {
	t.typed = nil
	t.combine = nil
}

// Top keeps the first n rows; 0 keeps all, in a terminal too.
func (t *Table) Top(n int) {
	t.Topped = true
	if n > 0 && n < t.Len {
		t.Omitted = t.Len - n
		t.Len = n
	}
}
