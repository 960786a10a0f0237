package trace

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/nsysq/nsysq/trace/internal/btree"
)

// column is a column to read. A table's columns are a list whose keys are constants, and those constants then index
// its rows, whatever order the file has:
//
//	var stringColumns = []column{stringID: {name: "id"}, stringValue: {name: "value", text: true}}
//	id := r[stringID].Int
//
// The zero column is not read, and is null in every row.
type column struct {
	name string
	// optional is set if a table may lack the column, which is then null in every row.
	optional bool
	// text is set if the column holds text, and real if it holds floats. Others hold integers.
	text, real bool
	// only, if set, has the column read only for those parts.
	only Parts
}

// row holds a value for each of a list of columns: of the column's kind, or null, which as an integer is 0.
type row = []btree.Value

func (c column) isRead() bool { return c.name != "" }

func (c column) kind() btree.Kind {
	switch {
	case c.text:
		return btree.Bytes
	case c.real:
		return btree.Float
	}
	return btree.Int
}

// columnsFor blanks the columns that the parts do not need. The others keep their positions.
func columnsFor(parts Parts, columns []column) []column {
	needed := slices.Clone(columns)
	for i, c := range needed {
		if !parts.includes(c.only) {
			needed[i] = column{}
		}
	}
	return needed
}

// mend gives each value the kind of its column. Tools such as pandas rewrite integers as floats,
// which is harmless until digits are lost.
func (s *source) mend(r row) error {
	for i := range s.columns {
		c := &s.columns[i]
		if r[i].IsNull() || r[i].Kind == c.kind() {
			continue
		}
		if c.text {
			r[i] = btree.Value{Kind: btree.Bytes, Data: []byte(formatNumber(&r[i]))}
			continue
		}
		if c.real {
			r[i] = asFloat(&r[i])
			continue
		}
		number, exact := exactInteger(&r[i])
		if !exact {
			return fmt.Errorf("column %s of table %s holds a value that is not an exact integer; "+
				"export the report again", c.name, s.table)
		}
		r[i] = btree.Value{Kind: btree.Int, Int: number}
	}
	return nil
}

// asFloat converts an integer, as which SQLite stores a whole float. Text is no number, and becomes null.
func asFloat(v *btree.Value) btree.Value {
	if v.Kind != btree.Int {
		return btree.Value{}
	}
	return btree.Value{Kind: btree.Float, Int: int64(math.Float64bits(float64(v.Int)))}
}

func formatNumber(v *btree.Value) string {
	if v.Kind == btree.Float {
		return strconv.FormatFloat(math.Float64frombits(uint64(v.Int)), 'f', -1, 64)
	}
	return strconv.FormatInt(v.Int, 10)
}

// exactInteger converts a float or a text.
func exactInteger(v *btree.Value) (number int64, exact bool) {
	if v.Kind == btree.Bytes {
		number, err := strconv.ParseInt(string(v.Data), 10, 64)
		return number, err == nil
	}
	const largestExact = 1 << 53 // beyond it, floats skip integers
	float := math.Float64frombits(uint64(v.Int))
	return int64(float), float == math.Trunc(float) && math.Abs(float) <= largestExact
}
