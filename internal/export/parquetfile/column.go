package parquetfile

import (
	"bytes"
	"sync"

	"github.com/parquet-go/parquet-go/format"

	"github.com/nsysq/nsysq/internal/table"
)

// column holds the cells of one column in a group.
type column struct {
	name string
	kind format.Type
	// levels has a 1 for each cell that has a value, and a 0 for each null.
	levels []byte
	// numbers has each value: an integer, the bits of a float, 0 or 1, or a text's index in the dictionary.
	numbers []int64
	dictionary
}

// noNulls are the levels of a full group in which every cell has a value.
var noNulls = sync.OnceValue(func() []byte { return bytes.Repeat([]byte{1}, rowsPerGroup) })

// reset readies the column for some rows. All count as having a value, so that only a null need write its level.
func (c *column) reset(rows int) {
	c.levels = append(c.levels[:0], noNulls()[:rows]...)
	c.numbers = c.numbers[:0]
	c.forgetTexts()
}

// take adds every stride-th of some cells, from the first on, as the rows from row on.
//
// Numbers have a loop of their own. It calls nothing, so its variables stay in registers; see BenchmarkFill.
func (c *column) take(row int, cells []table.Value, stride int) {
	if c.kind == format.ByteArray {
		c.takeTexts(row, cells, stride)
	} else {
		c.takeNumbers(row, cells, stride)
	}
}

func (c *column) takeNumbers(row int, cells []table.Value, stride int) {
	count := len(c.numbers)
	room := c.numbers[:cap(c.numbers)]
	for at := 0; at < len(cells); at += stride {
		if cell := &cells[at]; cell.Kind == table.IsNull {
			c.levels[row] = 0
		} else {
			room[count] = cell.Int
			count++
		}
		row++
	}
	c.numbers = room[:count]
}

func (c *column) takeTexts(row int, cells []table.Value, stride int) {
	for at := 0; at < len(cells); at += stride {
		if cell := &cells[at]; cell.Kind == table.IsNull {
			c.levels[row] = 0
		} else {
			c.numbers = append(c.numbers, int64(c.index(cell.Str)))
		}
		row++
	}
}
