package render

import (
	"math"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/table"
)

// sheet is a table as print wants it: the unit in the header, and in each column the same
// number of decimals, so that aligning to the right aligns the points.
type sheet struct {
	*view
	titles, units []string
	text          []bool
	cells         [][]string // by row; numbers hold only digits, signs, "," "." and "<"
	footnotes     []string
}

// printedName is the most characters of a name that fit a printed table.
const printedName = 48

func newSheet(t *table.Table, o Options) *sheet {
	s := &sheet{}
	s.view = newView(t, t.Len, &s.footnotes)
	s.cells = make([][]string, len(s.rows))
	// One unit for all durations lets a reader compare across columns.
	times := TimeScale(o.Unit, s.typical(func(c *table.Column) bool { return c.Unit == table.Nanos }))
	for _, k := range s.columns {
		c := &t.Columns[k]
		typical := s.typical(func(other *table.Column) bool { return other == c })
		scale, digits := Scale{Size: 1}, 2
		switch c.Unit {
		case table.Nanos:
			scale = times
		case table.Time:
			scale, digits = timeScales[0], 6
		case table.Bytes:
			scale = scaleFor(byteScales, typical)
		case table.Rate:
			scale = Scale{"GB/s", 1e9}
		case table.Percent:
			scale.Name, digits = "%", 1
		case table.Ratio:
			scale.Name = "×"
		case table.Number:
			digits = min(significant(typical, 3), 3)
		}
		if o.Digits >= 0 {
			digits = o.Digits
		} else if scale.Name == "ns" || scale.Name == "B" {
			digits = 0
		}
		s.titles, s.units, s.text = append(s.titles, c.Title), append(s.units, scale.Name), append(s.text, s.isText(k))
		for i, row := range s.rows {
			s.cells[i] = append(s.cells[i], printed(c, row.Cells[k], t.Origin, scale, digits))
		}
	}
	return s
}

// typical is the median size of the values, other than 0, in the shown columns that match.
func (s *sheet) typical(matches func(*table.Column) bool) float64 {
	var sizes []float64
	for _, k := range s.columns {
		for i := 0; i < len(s.rows) && matches(&s.Columns[k]); i++ {
			if size := math.Abs(s.rows[i].Cells[k].Number()); size > 0 {
				sizes = append(sizes, size)
			}
		}
	}
	if slices.Sort(sizes); len(sizes) == 0 {
		return 0
	}
	return sizes[len(sizes)/2]
}

func printed(c *table.Column, v table.Value, origin int64, scale Scale, digits int) string {
	switch {
	case v.Kind == table.IsString && c.HoldsNames:
		return Shorten(Escape(v.Str), printedName)
	case v.Kind == table.IsInt && c.Unit == table.Count:
		return human.Count(v.Int)
	case v.Kind != table.IsFloat && (v.Kind != table.IsInt || scale.Name == ""):
		return Cell(c, v, origin, Options{Digits: -1})
	case c.Unit == table.Time:
		v.Int -= origin
	}
	text := Fixed(v, scale, digits)
	if v.Number() > 0 && strings.Trim(text, "0.") == "" { // a small number is not 0
		return "<" + text[:len(text)-1] + "1"
	}
	return text
}

// long reports whether a text column holds sentences, which must wrap.
func (s *sheet) long(position int) bool {
	most := printedName
	if !slices.Contains(s.text, false) && position > 0 { // a table of words has to fit one column of a page
		most /= 2
	}
	return s.text[position] && slices.ContainsFunc(s.cells, func(row []string) bool { return len([]rune(row[position])) > most })
}
