package report

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/figure"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// section is one entry of the sidebar.
type section struct {
	ID       string   `json:"id"`
	Title    string   `json:"title"`
	Cards    []card   `json:"cards,omitempty"`
	Lead     []string `json:"lead,omitempty"`
	Findings []card   `json:"findings,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	Figures  []image  `json:"figures,omitempty"`
	Tables   []*grid  `json:"tables,omitempty"`
	Notes    []string `json:"notes,omitempty"`
	// Files has the lines of each source file that a table names.
	Files map[string][]string `json:"files,omitempty"`
}

type card struct {
	Title  string `json:"title"`
	Value  string `json:"value"`
	Detail string `json:"detail"`
	Advice string `json:"advice,omitempty"`
}

type image struct {
	Source string `json:"source"`
	Alt    string `json:"alt"`
}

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
	Depth int64     `json:"d,omitempty"`
	Marks []int     `json:"m,omitempty"`
	// Jump is the row's stretch of the timeline.
	Jump []int64 `json:"j,omitempty"`
}

// These keep a page of any capture small enough to send.
const (
	mostRows    = 1000
	mostCSVRows = 3000
	longestCell = 400
)

// add takes a result's words, and the named tables or else all that a terminal shows.
func (s *section) add(r *table.Result, names ...string) {
	s.Lead, s.Notes = append(append(s.Lead, r.Lead...), r.Text...), append(s.Notes, r.Notes...)
	tables := slices.DeleteFunc(slices.Clone(r.Tables), func(t *table.Table) bool { return t.Quiet })
	if len(names) > 0 {
		tables = nil
		for _, name := range names {
			tables = append(tables, r.Table(name))
		}
	}
	for _, t := range tables {
		if t != nil && (t.Len > 0 || t.IfEmpty != "") {
			s.Tables = append(s.Tables, newGrid(t))
		}
	}
}

func newGrid(t *table.Table) *grid {
	g := &grid{Name: t.Name, Title: t.Title, Empty: t.IfEmpty, Total: t.Len, Tree: t.IndentBy != "", Shown: render.ShownColumns(t), Rows: []row{}}
	for _, c := range t.Columns {
		g.Columns = append(g.Columns, column{c.Name, c.Title, c.Doc, c.Unknown, c.Unit == table.Text})
	}
	for i, r := range t.Rows {
		if i == mostRows {
			break
		}
		out := row{Depth: int64(r.Depth())}
		for k, v := range r.Cells {
			var cell *string
			if c := &t.Columns[k]; v != table.Null || c.None != "" {
				cell = new(render.Escape(render.Shorten(render.Cell(c, v, t.Origin, render.Options{Digits: -1}), longestCell)))
			}
			key := v.Number()
			if t.Columns[k].Unit == table.Time {
				key = float64(v.Int - t.Origin)
			}
			if math.IsNaN(key) {
				key = 0
			}
			out.Cells, out.Keys = append(out.Cells, cell), append(out.Keys, key)
		}
		if t.Footnotes != nil {
			for _, note := range t.Footnotes(r) {
				if !slices.Contains(g.Footnotes, note) {
					g.Footnotes = append(g.Footnotes, note)
				}
				out.Marks = append(out.Marks, slices.Index(g.Footnotes, note)+1)
			}
		}
		if start, length := r.GetIfAny("start_ns"), cmp.Or(r.GetIfAny("duration_ns"), r.GetIfAny("wall_ns")); start != table.Null && length != table.Null {
			out.Jump = []int64{start.Int - t.Origin, start.Int - t.Origin + max(length.Int, r.GetIfAny("elapsed_ns").Int)}
		}
		g.Rows = append(g.Rows, out)
	}
	var csv bytes.Buffer
	head := *t
	head.Len = min(t.Len, mostCSVRows)
	format, _ := render.Find("csv", "")
	_ = format.Write(&csv, &table.Result{Tables: []*table.Table{&head}}, render.Options{}) // a buffer takes everything
	g.CSV, g.CSVRows = csv.String(), head.Len
	return g
}

// addFigure adds a figure, if there is anything to draw.
func (s *section) addFigure(draw func(*table.Result, figure.Options) (*figure.Figure, error), r *table.Result, alt string) {
	var svg bytes.Buffer
	if f, err := draw(r, figure.Options{Width: figure.DoubleColumn, Top: 10, Metric: "elapsed"}); err == nil && f.Write(&svg, "svg") == nil && svg.Len() < 1<<20 {
		s.Figures = append(s.Figures, image{"data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes()), alt})
	}
}
