package parquetfile

import (
	"github.com/parquet-go/parquet-go/format"

	"github.com/nsysq/nsysq/internal/table"
)

// group is some rows of a table, by column. Its memory serves group after group.
type group struct {
	rows    int
	columns []column
}

// column holds the cells of one column in a group.
type column struct {
	name string
	kind format.Type
	// levels has a 1 for each cell that has a value, and a 0 for each null.
	levels []byte
	// numbers has each value: an integer, the bits of a float, 0 or 1, or a text's index in texts.
	numbers []int64
	texts   []string
	indexOf map[string]int64
	// latest is the index of the last text. Many columns repeat theirs, which spares a look-up.
	latest int64
}

func newGroup(t *table.Table) *group {
	room := min(t.Len, rowsPerGroup)
	g := &group{}
	for _, c := range t.Columns {
		g.columns = append(g.columns, column{
			name:    c.Name,
			kind:    typeOf(c.Unit),
			levels:  make([]byte, room),
			numbers: make([]int64, 0, room),
			indexOf: map[string]int64{},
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
		g.columns[k].reset()
	}
	width := len(g.columns)
	batch := make([]table.Value, batchRows*width)
	for first := from; first < to; first += batchRows {
		rows := min(batchRows, to-first)
		for i := range rows {
			t.Fill(first+i, batch[i*width:(i+1)*width])
		}
		for k := range g.columns {
			g.columns[k].take(batch[k:rows*width], width)
		}
	}
}

func (c *column) reset() {
	c.levels = c.levels[:0]
	c.numbers = c.numbers[:0]
	c.texts = c.texts[:0]
	clear(c.indexOf)
}

// take adds every stride-th of some cells, from the first on.
func (c *column) take(cells []table.Value, stride int) {
	rows := (len(cells) + stride - 1) / stride
	levels := c.levels[len(c.levels):][:rows]
	numbers := c.numbers[len(c.numbers):][:rows]
	count := 0
	for row := range levels {
		cell := &cells[row*stride]
		switch cell.Kind {
		case table.IsNull:
			levels[row] = 0
			continue
		case table.IsString:
			numbers[count] = c.index(cell.Str)
		default:
			numbers[count] = cell.Int
		}
		levels[row] = 1
		count++
	}
	c.levels = c.levels[:len(c.levels)+rows]
	c.numbers = c.numbers[:len(c.numbers)+count]
}

func (c *column) index(text string) int64 {
	if len(c.texts) > 0 && c.texts[c.latest] == text {
		return c.latest
	}
	index, known := c.indexOf[text]
	if !known {
		index = int64(len(c.texts))
		c.indexOf[text] = index
		c.texts = append(c.texts, text)
	}
	c.latest = index
	return index
}
