package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/base/human"
)

// Unit says what a column measures, and so how it is shown.
type Unit uint8

// The units.
const (
	Text  Unit = iota
	ID         // an integer that names something
	Count      // an integer that counts something
	Nanos      // a duration
	Time       // an instant on the export's clock
	Bytes
	Percent // out of 100
	Ratio
	Rate   // bytes per second
	Number // any other real number
	Flag
)

var unitNames = [...]string{
	Text:    "text",
	ID:      "id",
	Count:   "count",
	Nanos:   "ns",
	Time:    "time, ns",
	Bytes:   "bytes",
	Percent: "percent",
	Ratio:   "ratio",
	Rate:    "bytes/s",
	Number:  "number",
	Flag:    "true/false",
}

func (u Unit) String() string { return unitNames[u] }

// Column is declared once; help, every format and the reference page come from it.
type Column struct {
	Name, Title string
	Unit        Unit
	Doc         string
	// Unknown says why a cell may be null. None is set instead where null is an answer, and is shown for it.
	Unknown, None string
	// Decimals fixes the decimals of a float in CSV and TSV, where another program's output is matched.
	Decimals int
	// FormerName is a released name of the column. JSON has the value under both, and users may type either.
	FormerName string
	// HoldsNames is set for names from the export, which print cuts to fit a page. Other text stays whole.
	HoldsNames bool
	// HoldsInputs is set for the paths of exports. People are shown their Titles.
	HoldsInputs bool
	Titles      map[string]string
	// IsTotal is set for a sum over the selection, which --per-step divides.
	IsTotal bool
}

// Shown is a cell's text as people get it.
func (c *Column) Shown(text string) string {
	return cmp.Or(c.Titles[text], text)
}

// Schema is a table's declaration.
type Schema struct {
	Name, Title, Doc string
	Columns          []Column
	// Brief names the columns for human readers. A final "?" leaves a column out if it is all zero
	// or null, and a final "*" if it is the same in every row. Empty means all.
	Brief string
	// Limit is how many rows a terminal shows unless asked; 0 is all.
	Limit int
	// IndentBy names a column of depths, if the rows form a tree in depth-first order.
	IndentBy string
	// LongestBy names the column that orders the rows of several exports together, largest first.
	LongestBy string
	// GroupedBy names a column that comes before LongestBy in that order.
	GroupedBy string
	// OfEvents is set if each row is a single event. Its columns are then no totals, whatever they are elsewhere.
	OfEvents bool
	// ReplacesLead is set if a table that is Quiet for one export is shown for several.
	ReplacesLead bool
	// Terms are what a reader needs defined beyond its columns, as the titles that such columns have elsewhere.
	Terms []string
	// Cross, if set, is how people get the table, unless they choose its columns.
	Cross *Cross
	// Prose, if set, gives the paragraphs that a terminal shows for a row in place of columns.
	Prose func(Row) []string
}

// Index is the position of the named column, or -1.
func (s *Schema) Index(name string) int {
	return slices.IndexFunc(s.Columns, func(c Column) bool { return c.Name == name })
}

// Find is Index for a name that a user typed, in which a unit's suffix may be left off.
func (s *Schema) Find(typed string) (int, error) {
	var names []string
	name := strings.TrimSpace(typed)
	for _, c := range s.Columns {
		names = append(names, c.Name)
	}
	for i, c := range s.Columns {
		if c.FormerName != "" && strings.EqualFold(c.FormerName, name) {
			return i, nil
		}
	}
	underscored := strings.ReplaceAll(name, "-", "_")
	for _, suffix := range []string{"", "_ns", "_bytes", "_pct"} {
		for i, c := range s.Columns {
			if strings.EqualFold(c.Name, name+suffix) || strings.EqualFold(c.Name, underscored+suffix) {
				return i, nil
			}
		}
	}
	return -1, fmt.Errorf("table %s has %w", s.Name, human.Choose("column", name, names))
}
