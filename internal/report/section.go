package report

import (
	"bytes"
	"encoding/base64"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/figure"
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

// add takes a result's words, and the named tables or else all that a terminal shows.
func (s *section) add(r *table.Result, names ...string) {
	s.Lead = slices.Concat(s.Lead, r.Lead, r.Text)
	s.Notes = append(s.Notes, r.Notes.Texts()...)
	for _, name := range names {
		s.addTables(r.Table(name))
	}
	if len(names) > 0 {
		return
	}
	for _, t := range r.Tables {
		if !t.Quiet {
			s.addTables(t)
		}
	}
}

// addTables leaves out those that have neither rows nor words for that.
func (s *section) addTables(tables ...*table.Table) {
	for _, t := range tables {
		if t.Len > 0 || t.IfEmpty != "" {
			s.Tables = append(s.Tables, newGrid(t))
		}
	}
}

// drawing is a kind of figure.
type drawing func(*table.Result, figure.Options) (*figure.Figure, error)

// addFigure adds a figure, if there is anything to draw and it is not too large.
func (s *section) addFigure(draw drawing, r *table.Result, alt string) {
	const mostBars, mostBytes = 10, 1 << 20
	options := figure.Options{Width: figure.DoubleColumn, Top: mostBars, Metric: steps.DefaultMetric.String()}
	drawn, err := draw(r, options)
	if err != nil {
		return
	}
	var svg bytes.Buffer
	if err := drawn.Write(&svg, "svg"); err != nil || svg.Len() >= mostBytes {
		return
	}
	source := "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes())
	s.Figures = append(s.Figures, image{Source: source, Alt: alt})
}
