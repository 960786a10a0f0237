package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/base/abridge"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/table"
)

// articleWidth is the text width of LaTeX's class article at 10 pt, in points.
const articleWidth = 343

// setting is how tightly a table is set.
type setting struct {
	// size is LaTeX's command for the font's size, and scale how wide that is beside the usual one.
	size  string
	scale float64
	// padding is the points on each side of a cell.
	padding float64
	// longestName is the most characters of a name.
	longestName int
}

// settings are tried in turn. A smaller font comes before names are cut, and that before a column is dropped.
var settings = []setting{
	{"", 1, 6, longestPrintedName},
	{"", 1, 4, longestPrintedName},
	{`\small`, 0.925, 3.5, longestPrintedName},
	{`\footnotesize`, 0.85, 3, longestPrintedName},
	{`\footnotesize`, 0.85, 3, 36},
	{`\footnotesize`, 0.85, 2.5, 26},
}

func (s *sheet) isTight() bool { return s.setting != settings[0] }

// newSheet sets a table as loosely as fits the width. Of columns that the user did not choose, it drops the last until
// the rest fit.
func newSheet(t *table.Table, o Options) *sheet {
	var notes footnotes
	v := newView(t, t.Len, &notes)
	groups := takeGroups(v)
	var constants string
	mayDrop := v.isBrief() && !v.IsCrossed
	if mayDrop {
		constants = takeConstants(v)
	}
	var dropped []string
	for {
		s := loosestSheet(v, o)
		if s.excess <= 0 || !mayDrop || len(v.columns) <= max(leastColumns, s.namePosition+2) {
			s.footnotes = notes
			s.constants = constants
			s.dropped = dropped
			for i, group := range groups {
				s.rows[i].group = group
			}
			return s
		}
		dropped = append(dropLast(v), dropped...)
	}
}

// dropLast drops a column, or both ends of an interval, and gives their names.
func dropLast(v *view) []string {
	var names []string
	for _, column := range v.columns[len(v.columns)-2:] {
		names = append(names, v.Columns[column].Name)
	}
	if isInterval := strings.Replace(names[0], "_low", "_high", 1) == names[1]; !isInterval {
		names = names[1:]
	}
	v.columns = v.columns[:len(v.columns)-len(names)]
	return names
}

// loosestSheet is the tightest if none fits.
func loosestSheet(v *view, o Options) (s *sheet) {
	for _, setting := range settings {
		s = setSheet(v, o, setting)
		s.excess = s.width(func(heading) bool { return true }) - cmp.Or(o.PageWidth, articleWidth)
		if s.excess <= 0 {
			break
		}
	}
	return s
}

// takeGroups moves a first column of exports into lines above their rows, if those follow each other. It gives that
// line for each row, which is "" except at the start of a group.
func takeGroups(v *view) []string {
	if len(v.columns) < 2 || !v.Columns[v.columns[0]].HoldsInputs {
		return nil
	}
	groups := make([]string, len(v.rows))
	seen := map[string]bool{}
	previous := ""
	for i := range v.rows {
		label := v.cell(i, v.columns[0], Options{Digits: -1})
		if label == previous {
			continue
		}
		if seen[label] {
			return nil
		}
		seen[label] = true
		groups[i] = abridge.One(Escape(label), longestPrintedName)
		previous = label
	}
	if len(seen) < 2 || len(seen) == len(v.rows) {
		return nil
	}
	v.columns = v.columns[1:]
	return groups
}

// takeConstants drops the columns that are empty, and those of words or counts that are the same in every row. It gives
// a sentence on the latter, or "".
func takeConstants(v *view) string {
	if len(v.rows) < 2 {
		return ""
	}
	name := v.columns[v.namePosition()]
	var facts []string
	v.columns = slices.DeleteFunc(slices.Clone(v.columns), func(column int) bool {
		c := &v.Columns[column]
		if column == name || varies(v.rows, column) {
			return false
		}
		if first := v.rows[0].Cells[column]; first == table.Null || first == table.Str("") {
			return true
		}
		isMeasure := c.Unit != table.Text && c.Unit != table.ID && c.Unit != table.Count
		if isMeasure && holdsAnything(v.rows, column) {
			return false
		}
		value := Escape(v.cell(0, column, Options{Digits: -1}))
		facts = append(facts, c.Title+" is "+abridge.One(value, longestPrintedName))
		return true
	})
	if facts == nil {
		return ""
	}
	return "In every row, " + human.List(facts, len(facts)) + "."
}

// breakTitle gives two lines of about equal width if the title is wider than the cells, and has a space.
func breakTitle(title string, cells float64) []string {
	lines := []string{title}
	narrowest := printedWidth(title)
	if narrowest <= cells {
		return lines
	}
	for i, letter := range title {
		if letter != ' ' {
			continue
		}
		if width := max(printedWidth(title[:i]), printedWidth(title[i+1:])); width < narrowest {
			narrowest = width
			lines = []string{title[:i], title[i+1:]}
		}
	}
	return lines
}

// Fit says how a table fits a printed page.
type Fit struct {
	// Columns are those that are printed, and Dropped the names of those that there was no room for.
	Columns []int
	Dropped []string
	// Excess is the points by which it is still too wide, or at most 0.
	Excess float64
}

// FitOf is that of LaTeX and Typst.
func FitOf(t *table.Table, o Options) Fit {
	s := newSheet(t, o)
	return Fit{Columns: s.columns, Dropped: s.dropped, Excess: s.excess}
}
