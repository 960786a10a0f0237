package report

import (
	"bytes"
	"encoding/base64"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/figure"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// section is one entry of the sidebar. Its parts are shown in this order.
type section struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Subject names the export, job or comparison that it is about, and Selection the part, unless that is all.
	Subject   string   `json:"subject"`
	Selection string   `json:"selection,omitempty"`
	Verdict   string   `json:"verdict,omitempty"`
	Replies   []reply  `json:"replies,omitempty"`
	Lead      []string `json:"lead,omitempty"`
	// Text is prose for the reader to copy.
	Text     []string `json:"text,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	Cards    []card   `json:"cards,omitempty"`
	CardNote string   `json:"cardNote,omitempty"`
	Findings []card   `json:"findings,omitempty"`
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

// addWords takes all that a terminal says beside a result's tables, and says nothing twice.
func (s *section) addWords(r *table.Result) {
	s.Lead = appendNew(s.Lead, r.Lead)
	s.Warnings = appendNew(s.Warnings, render.Remarks(r.Warnings))
	s.Notes = appendNew(s.Notes, slices.Concat(render.Notes(r.Notes), r.Hints))
}

func appendNew(list, texts []string) []string {
	for _, text := range escaped(texts) {
		if !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}

// escaped shows the control characters of names as a terminal does.
func escaped(texts []string) []string {
	var shown []string
	for _, text := range texts {
		shown = append(shown, render.Escape(text))
	}
	return shown
}

// addTables adds tables whose rows lead nowhere.
func (s *section) addTables(tables ...*table.Table) { s.addLinked(nowhere, tables...) }

// addLinked adds tables whose rows lead to the timeline. It leaves out those that have neither rows nor words for that.
func (s *section) addLinked(to link, tables ...*table.Table) {
	for _, t := range tables {
		if t != nil && (t.Len > 0 || t.IfEmpty != "") {
			s.Tables = append(s.Tables, newGrid(t, to))
		}
	}
}

// unlessQuiet is nil for a table that a terminal leaves out.
func unlessQuiet(t *table.Table) *table.Table {
	if t.Quiet {
		return nil
	}
	return t
}

// renamed is for a table whose name another of its section has too. The name is part of its CSV file's.
func renamed(t *table.Table, name string) *table.Table {
	other := *t
	other.Name = name
	return &other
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
