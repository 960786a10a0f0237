package table

import "sort"

// Source is the column that tells the rows of several exports apart.
var Source = Column{
	Name:        "source",
	Title:       "Source",
	Unit:        Text,
	HoldsInputs: true,
	Doc:         "The export that the row comes from, when there are several.",
}

// Stack puts the same table of several exports one after another, under a source column.
func Stack(sources []string, tables []*Table) *Table {
	all := *tables[0]
	all.Columns = append([]Column{Source}, all.Columns...)
	if all.Brief != "" {
		all.Brief = Source.Name + " " + all.Brief
	}
	all.forgetTypedRows()

	all.Len = 0
	var ends []int // for each table, the number of the row after its last
	for _, t := range tables {
		all.previewShareOf(t, len(tables))
		all.Len += t.Len
		all.Origin = min(all.Origin, t.Origin)
		ends = append(ends, all.Len)
	}
	all.Fill = func(i int, cells []Value) {
		k := sort.SearchInts(ends, i+1)
		start := ends[k] - tables[k].Len
		cells[0] = Str(sources[k])
		tables[k].Fill(i-start, cells[1:])
	}
	return &all
}

// previewShareOf adds to the preview the first rows of the table that is stacked next. Each export gets its share of
// a terminal's rows, which the first would otherwise take alone.
func (t *Table) previewShareOf(next *Table, exports int) {
	share := max(next.Limit/exports, 1)
	room := next.Limit - len(t.Preview)
	for i := range min(next.Len, share, room) {
		t.Preview = append(t.Preview, t.Len+i)
	}
}
