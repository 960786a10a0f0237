package table

import (
	"cmp"
	"slices"
	"sort"
)

// pick reorders or filters the rows.
func (t *Table) pick(rows []int32) {
	fill := t.Fill
	t.Len, t.Fill = len(rows), func(i int, cells []Value) { fill(int(rows[i]), cells) }
	t.Preview, t.typed, t.combine = nil, nil, nil
}

// Ascends reports whether a column sorts upwards by default: names and times do, and quantities do not.
func (c *Column) Ascends() bool { return c.Unit == Text || c.Unit == ID || c.Unit == Time }

// Compare orders values that are not null.
func Compare(a, b Value) int {
	switch {
	case a.Kind == IsString || b.Kind == IsString:
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Str, b.Str))
	case a.Kind == IsFloat || b.Kind == IsFloat:
		return cmp.Compare(a.Number(), b.Number())
	}
	return cmp.Compare(a.Int, b.Int)
}

// Sort orders the rows by a column, nulls last. In a tree it orders each node's children.
func (t *Table) Sort(column int, ascending bool) {
	keys := make([]Value, t.Len)
	children := map[int32][]int32{} // by parent; the top rows are under -1
	var above []int32
	for i, row := range t.Rows {
		keys[i] = row.Cells[column]
		parent := int32(-1)
		if t.IndentBy != "" {
			if above = above[:min(len(above), row.Depth())]; len(above) > 0 {
				parent = above[len(above)-1]
			}
			above = append(above, int32(i))
		}
		children[parent] = append(children[parent], int32(i))
	}
	sorted := make([]int32, 0, t.Len)
	var visit func(parent int32)
	visit = func(parent int32) {
		rows := children[parent]
		slices.SortFunc(rows, func(a, b int32) int {
			x, y := keys[a], keys[b]
			switch {
			case x.Kind == IsNull || y.Kind == IsNull:
				return cmp.Or(cmp.Compare(y.Kind, x.Kind), cmp.Compare(a, b))
			case !ascending:
				x, y = y, x
			}
			return cmp.Or(Compare(x, y), cmp.Compare(a, b))
		})
		for _, row := range rows {
			if sorted = append(sorted, row); t.IndentBy != "" {
				visit(row)
			}
		}
	}
	visit(-1)
	t.pick(sorted)
}

// Top keeps the first n rows; 0 keeps all, in a terminal too.
func (t *Table) Top(n int) {
	if t.Topped = true; n > 0 && n < t.Len {
		t.Len, t.Omitted = n, t.Len-n
	}
}

// Source is the column that tells the rows of several exports apart.
var Source = Column{Name: "source", Title: "Source", Unit: Text, Doc: "The export that the row comes from, when there are several."}

// Stack puts the same table of several exports one after another, under a source column.
func Stack(sources []string, tables []*Table) *Table {
	all := *tables[0]
	all.Columns = append([]Column{Source}, all.Columns...)
	if all.Brief != "" {
		all.Brief = "source " + all.Brief
	}
	all.Len, all.typed, all.combine = 0, nil, nil
	var ends []int
	for _, t := range tables {
		// Each export gets its share of a terminal's rows.
		for i := 0; i < min(t.Len, max(t.Limit/len(tables), 1)) && len(all.Preview) < t.Limit; i++ {
			all.Preview = append(all.Preview, all.Len+i)
		}
		all.Len += t.Len
		all.Origin, ends = min(all.Origin, t.Origin), append(ends, all.Len)
	}
	all.Fill = func(i int, cells []Value) {
		k := sort.SearchInts(ends, i+1)
		cells[0] = Str(sources[k])
		tables[k].Fill(i-ends[k]+tables[k].Len, cells[1:])
	}
	return &all
}
