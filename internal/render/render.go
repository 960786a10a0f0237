// Package render turns a result into bytes, with a file per format. Whatever the format, names stay text.
package render

import (
	"bufio"
	"io"
	"path/filepath"
	"strings"

	"github.com/nsysq/nsysq/internal/table"
)

// Options are the choices of presentation.
type Options struct {
	// Width is the terminal's; Colour and OnTerminal are false in a pipe.
	Width              int
	Colour, OnTerminal bool
	// Unit fixes the unit of durations and Digits the decimals; "" and a negative number choose them.
	Unit           string
	Digits         int
	Caption, Label string
}

// Format is a way to write a result.
type Format struct {
	Name       string
	Extensions []string
	// SelfContained is set if the output shows the warnings and notes to its reader.
	SelfContained bool
	// Exact is set if numbers are written for programs, whatever the unit and digits.
	Exact bool
	// HasCaption is set if it has a place for one, and Print if it is typeset, and so can have a label.
	HasCaption, Print bool
	// Tables lists those of a result that it writes.
	Tables func(*table.Result) []*table.Table
	write  func(w *bufio.Writer, r *table.Result, o Options) error
}

// Formats lists every format, the default first.
var Formats = []Format{
	{Name: "table", Extensions: []string{".txt"}, SelfContained: true, Tables: visible, write: writeTerminal},
	{Name: "csv", Extensions: []string{".csv"}, Exact: true, Tables: mainTable, write: separated(',')},
	{Name: "tsv", Extensions: []string{".tsv"}, Exact: true, Tables: mainTable, write: separated('\t')},
	{Name: "json", Extensions: []string{".json"}, Exact: true, Tables: allTables, write: writeJSON},
	{Name: "markdown", Extensions: []string{".md", ".markdown"}, HasCaption: true, Tables: visibleOrMain,
		write: writeMarkdown},
	{Name: "latex", Extensions: []string{".tex"}, HasCaption: true, Print: true, Tables: mainTable, write: writeLaTeX},
	{Name: "typst", Extensions: []string{".typ"}, HasCaption: true, Print: true, Tables: mainTable, write: writeTypst},
}

// Names lists the formats' names.
func Names() (names []string) {
	for _, f := range Formats {
		names = append(names, f.Name)
	}
	return names
}

// Find returns the format with that name or, if name is empty, with the path's extension.
func Find(name, path string) (Format, bool) {
	for _, f := range Formats {
		for _, extension := range f.Extensions {
			if f.Name == name || name == "" && strings.EqualFold(filepath.Ext(path), extension) {
				return f, true
			}
		}
	}
	return Formats[0], name == "" && filepath.Ext(path) == ""
}

// Write writes the result.
func (f Format) Write(w io.Writer, r *table.Result, o Options) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	if err := f.write(buffered, r, o); err != nil {
		return err
	}
	return buffered.Flush()
}

// put writes to a buffer, which keeps the first error for Flush.
func put(w *bufio.Writer, texts ...string) {
	for _, text := range texts {
		_, _ = w.WriteString(text)
	}
}
