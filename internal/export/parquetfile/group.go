package parquetfile

import "github.com/nsysq/nsysq/internal/table"

// group is some rows of a table, by column. Its memory serves group after group.
type group struct {
	rows    int
	columns []column
}

func newGroup(t *table.Table) *group {
	room := min(t.Len, rowsPerGroup)
	g := &group{}
	for _, c := range t.Columns {
		g.columns = append(g.columns, column{
			name:    c.Name,
			kind:    typeOf(c.Unit),
			numbers: make([]int64, 0, room),
		})
	}
	return g
}

// batchRows is how many rows are computed before they are dealt to the columns. A batch stays in the processor's
// cache, and each column is then written in one run.
const batchRows = 64

// fill takes the rows [from, to), or none if to is less.
func (g *group) fill(t *table.Table, from, to int) {
	g.rows = max(to-from, 0)
	for k := range g.columns {
		g.columns[k].reset(g.rows)
	}
	width := len(g.columns)
	batch := make([]table.Value, batchRows*width)
	for first := from; first < to; first += batchRows {
		rows := min(batchRows, to-first)
		for i := range rows {
			t.Fill(first+i, batch[i*width:(i+1)*width])
		}
		for k := range g.columns {
			g.columns[k].take(first-from, batch[k:rows*width], width)
		}
	}
}
