package report

import (
	"math"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/base/abridge"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// grid is a table as the page shows it.
type grid struct {
	Name    string   `json:"name"`
	Title   string   `json:"title"`
	Empty   string   `json:"empty"`
	Columns []column `json:"columns"`
	// Shown lists the columns that are shown at first.
	Shown []int `json:"shown"`
	Rows  []row `json:"rows"`
	// Total is the number of rows before any were left out, and CSVRows of those in CSV.
	Total     int      `json:"total"`
	CSV       string   `json:"csv"`
	CSVRows   int      `json:"csvRows"`
	Footnotes []string `json:"footnotes,omitempty"`
	Tree      bool     `json:"tree,omitempty"`
	Link      link     `json:"link"`
	// events are the times of the rows that have a Jump.
	events []interval.Span
}

type column struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Doc     string `json:"doc"`
	Unknown string `json:"unknown,omitempty"`
	Text    bool   `json:"text,omitempty"`
}

type row struct {
	// Cells are the texts, null for unknown; Keys are the numbers to sort by.
	Cells []*string `json:"c"`
	Keys  []float64 `json:"k"`
	Depth int       `json:"d,omitempty"`
	Marks []int     `json:"m,omitempty"`
	Jump  *jump     `json:"j,omitempty"`
}

// These keep a page of any capture small enough to send.
const (
	mostRows    = 1000
	mostCSVRows = 3000
	// A kernel's full name can take kilobytes.
	mostCSVBytes = 600_000
	longestText  = 4000
)

func newGrid(t *table.Table, to link) *grid {
	g := &grid{
		Name:  t.Name,
		Title: t.Title,
		Empty: t.IfEmpty,
		Shown: render.ShownColumns(t),
		Rows:  []row{},
		Total: t.Len,
		Tree:  t.IndentBy != "",
		Link:  to,
	}
	for _, c := range t.Columns {
		g.Columns = append(g.Columns, column{
			Name:    c.Name,
			Title:   c.Title,
			Doc:     c.Doc,
			Unknown: c.Unknown,
			Text:    c.Unit == table.Text,
		})
	}
	g.CSV, g.CSVRows = firstRowsAsCSV(t)
	for i := range min(g.CSVRows, mostRows) {
		g.addRow(t, t.Row(i))
	}
	return g
}

func (g *grid) addRow(t *table.Table, r table.Row) {
	added := row{Depth: r.Depth()}
	if g.Link != nowhere && !g.Link.ByName {
		added.Jump = jumpOf(r, t.Origin)
		g.events = append(g.events, spanOf(r))
	}
	for k, value := range r.Cells {
		added.Cells = append(added.Cells, cellText(&t.Columns[k], value, t.Origin))
		added.Keys = append(added.Keys, sortKey(&t.Columns[k], value, t.Origin))
	}
	if t.Footnotes != nil {
		for _, note := range t.Footnotes(r) {
			added.Marks = append(added.Marks, g.numberOf(note.String()))
		}
	}
	g.Rows = append(g.Rows, added)
}

// numberOf counts footnotes from 1, in order of their first use.
func (g *grid) numberOf(footnote string) int {
	if !slices.Contains(g.Footnotes, footnote) {
		g.Footnotes = append(g.Footnotes, footnote)
	}
	return slices.Index(g.Footnotes, footnote) + 1
}

// cellText is nil for an unknown value.
func cellText(c *table.Column, value table.Value, origin int64) *string {
	if value == table.Null && c.None == "" {
		return nil
	}
	return new(shownText(render.Cell(c, value, origin, render.Options{Digits: -1})))
}

// shownText is a name as the tables and the timeline both have it, so that the one finds it in the other.
func shownText(text string) string { return render.Escape(abridge.One(text, longestText)) }

// sortKey counts times from the origin, so that a float holds them exactly.
func sortKey(c *table.Column, value table.Value, origin int64) float64 {
	if c.Unit == table.Time {
		return float64(value.Int - origin)
	}
	if math.IsNaN(value.Number()) { // which JSON cannot hold
		return 0
	}
	return value.Number()
}

// firstRowsAsCSV has as many as fit, and at least one.
func firstRowsAsCSV(t *table.Table) (text string, rows int) {
	rows = min(t.Len, mostCSVRows)
	for {
		text = asCSV(t, rows)
		if len(text) <= mostCSVBytes || rows <= 1 {
			return text, rows
		}
		rows = max(rows*mostCSVBytes/len(text), 1)
	}
}

// asCSV names the exports as the page does, and not by their paths.
func asCSV(t *table.Table, rows int) string {
	head := *t
	head.Len = rows
	head.Fill = func(i int, cells []table.Value) {
		t.Fill(i, cells)
		for k := range t.Columns {
			if c := &t.Columns[k]; c.HoldsInputs && cells[k] != table.Null {
				cells[k] = table.Str(c.Shown(cells[k].Str))
			}
		}
	}
	format, _ := render.Find("csv", "")
	var csv strings.Builder
	// Writing to memory cannot fail.
	_ = format.Write(&csv, &table.Result{Tables: []*table.Table{&head}}, render.Options{})
	return csv.String()
}
