package render

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nsysq/nsysq/internal/base/abridge"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/table"
)

// longestPrintedName is the most characters of a name that fit a printed table.
const longestPrintedName = 48

// sheet is a table as print wants it: the unit in the header, and in each column the same
// number of decimals, so that aligning to the right aligns the points.
type sheet struct {
	headings []heading
	rows     []sheetRow
	// namePosition is the column that takes indentation and footnote marks.
	namePosition int
	footnotes    footnotes
	// constants is a sentence on the columns that were left out for being so, or "".
	constants string
	setting   setting
	// These are as in [Fit].
	columns []int
	dropped []string
	excess  float64
}

// heading describes a column of a sheet.
type heading struct {
	// lines are the title, and under it the unit in brackets if there is one.
	lines []string
	// wraps is set for sentences.
	isText, wraps bool
}

type sheetRow struct {
	// cells are not escaped for any markup. A number begins with "-" only if it is negative.
	cells  []string
	indent int
	marks  []int
	// group, unless it is "", is a line that stands above this row.
	group   string
	isTotal bool
}

// hasRuleAbove takes the index of a row.
func (s *sheet) hasRuleAbove(i int) bool {
	return i > 0 && (s.rows[i].group != "" || s.rows[i].isTotal)
}

func setSheet(v *view, o Options, setting setting) *sheet {
	s := &sheet{setting: setting, columns: v.columns, namePosition: v.namePosition()}
	for i := range v.rows {
		s.rows = append(s.rows, sheetRow{indent: v.indent(i), marks: v.marks[i], isTotal: v.isTotal(i)})
	}
	durations := durationScale(v, o)
	var units []string
	for _, column := range v.columns {
		style := usualStyle(v.Columns[column].Unit, typicalSize(v.rows, column), durations)
		style.digits = o.digitsOr(style.digits)
		units = append(units, style.scale.Name)
		s.headings = append(s.headings, heading{isText: v.isText(column)})
		for i, cell := range style.cells(v, column, setting.longestName) {
			s.rows[i].cells = append(s.rows[i].cells, cell)
		}
	}
	var titles []string
	for _, column := range v.columns {
		titles = append(titles, v.Columns[column].Title)
	}
	if v.IsCrossed { // they are the user's labels, of any length
		titles = abridge.Apart(titles, setting.longestName)
	}
	for position := range v.columns {
		h := &s.headings[position]
		h.wraps = s.holdsSentences(position)
		h.lines = []string{titles[position]}
		if s.isTight() {
			h.lines = breakTitle(h.lines[0], s.bodyWidth(position))
		}
		if units[position] != "" {
			h.lines = append(h.lines, "("+units[position]+")")
		}
	}
	return s
}

// durationScale is one unit for all durations, which lets a reader compare across columns.
func durationScale(v *view, o Options) Scale {
	var columns []int
	for _, column := range v.columns {
		if v.Columns[column].Unit == table.Nanos {
			columns = append(columns, column)
		}
	}
	rows := v.rows
	if last := len(rows) - 1; last > 0 && v.isTotal(last) { // parts are read in the unit of their whole
		rows = rows[last:]
	}
	// Two decimals show 0.68 ms well enough, which spares its neighbours from being 17295.28 µs.
	const roundsUp = 10
	return TimeScale(o.Unit, min(roundsUp*typicalSize(rows, columns...), largestSize(rows, columns)))
}

func largestSize(rows []table.Row, columns []int) (largest float64) {
	for _, column := range columns {
		for _, row := range rows {
			if size := math.Abs(row.Cells[column].Number()); size > largest { // never so for null
				largest = size
			}
		}
	}
	return largest
}

// typicalSize is the median size of the numbers in some columns, without the zeros.
func typicalSize(rows []table.Row, columns ...int) float64 {
	var sizes []float64
	for _, column := range columns {
		for _, row := range rows {
			if size := math.Abs(row.Cells[column].Number()); size > 0 {
				sizes = append(sizes, size)
			}
		}
	}
	if len(sizes) == 0 {
		return 0
	}
	slices.Sort(sizes)
	return sizes[len(sizes)/2]
}

// columnStyle is how all numbers of a printed column are written.
type columnStyle struct {
	scale  Scale
	digits int
}

// usualStyle suits a column whose numbers have that typical size.
func usualStyle(unit table.Unit, typical float64, durations Scale) columnStyle {
	const digits = 2
	switch unit {
	case table.Nanos:
		return wholeAtSmallest(durations, digits)
	case table.Bytes:
		return wholeAtSmallest(scaleFor(byteScales, typical), digits)
	case table.Time:
		return columnStyle{scale: seconds, digits: 6}
	case table.Rate:
		return columnStyle{scale: Scale{"GB/s", 1e9}, digits: digits}
	case table.Percent:
		return columnStyle{scale: Scale{"%", 1}, digits: 1}
	case table.Ratio:
		return columnStyle{scale: Scale{"×", 1}, digits: digits}
	case table.Number:
		return columnStyle{scale: unscaled, digits: significantDecimals(typical, usualDecimals)}
	}
	return columnStyle{scale: unscaled, digits: digits}
}

// wholeAtSmallest gives no decimals to nanoseconds and bytes, which have no parts.
func wholeAtSmallest(scale Scale, digits int) columnStyle {
	if scale.Size == 1 {
		digits = 0
	}
	return columnStyle{scale: scale, digits: digits}
}

func (s columnStyle) cells(v *view, column, longestName int) []string {
	c := &v.Columns[column]
	var cells []string
	for _, row := range v.rows {
		cells = append(cells, s.cell(c, row.Cells[column], v.Origin))
	}
	if c.HoldsNames {
		return abridge.Apart(cells, longestName)
	}
	return cells
}

func (s columnStyle) cell(c *table.Column, v table.Value, origin int64) string {
	switch {
	case v.Kind == table.IsString && c.HoldsNames:
		return Escape(v.Str)
	case v.Kind == table.IsInt && c.Unit == table.Count:
		return human.Count(v.Int)
	case v.Kind == table.IsFloat, v.Kind == table.IsInt && s.scale != unscaled:
		if c.Unit == table.Time {
			v.Int -= origin
		}
		return s.number(v)
	}
	if text := Cell(c, v, origin, Options{Digits: -1}); text != "-" {
		return text
	}
	return "–" // among numbers, a hyphen would be set as a minus sign
}

// number writes a positive number that would round to "0.00" as "<0.01".
func (s columnStyle) number(v table.Value) string {
	text := Fixed(v, s.scale, s.digits)
	if v.Number() > 0 && strings.Trim(text, "0.") == "" {
		return "<" + strings.TrimSuffix(text, "0") + "1"
	}
	return text
}

// holdsSentences reports whether a column has text so long that it must wrap.
func (s *sheet) holdsSentences(position int) bool {
	if !s.headings[position].isText {
		return false
	}
	longest := s.setting.longestName
	hasNumbers := slices.ContainsFunc(s.headings, func(h heading) bool { return !h.isText })
	if !hasNumbers && position > 0 { // a table of words has to fit one column of a page
		longest = longestPrintedName / 2
	}
	return slices.ContainsFunc(s.rows, func(row sheetRow) bool {
		return utf8.RuneCountInString(row.cells[position]) > longest
	})
}

func (s *sheet) wrappedColumns() (count int) {
	for _, h := range s.headings {
		if h.wraps {
			count++
		}
	}
	return count
}
