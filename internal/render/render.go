// Package render turns a result into bytes, with a file per format. Whatever the format, names stay text.
//
// CSV, TSV and JSON are for programs: they stream every row, with exact numbers. The other formats are for people, and
// start from a view, which is the rows, columns and footnotes worth showing. The terminal and Markdown give each cell
// a unit of its own (Cell). LaTeX and Typst lay the view out as a sheet, which has one unit for a whole column.
package render

import (
	"bufio"
	"io"
	"path/filepath"
	"slices"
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
	// PageWidth is the points that a printed table may take, or 0 for those of a plain article.
	PageWidth float64
}

// fixesDigits reports whether the user chose the number of decimals.
func (o Options) fixesDigits() bool { return o.Digits >= 0 }

// digitsOr is the number of decimals that the user chose, or else the usual one.
func (o Options) digitsOr(usual int) int {
	if o.fixesDigits() {
		return o.Digits
	}
	return usual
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
	{
		Name:          "table",
		Extensions:    []string{".txt"},
		SelfContained: true,
		Tables:        visibleTables,
		write:         writeTerminal,
	},
	{
		Name:       "csv",
		Extensions: []string{".csv"},
		Exact:      true,
		Tables:     mainTable,
		write:      writeCSV,
	},
	{
		Name:       "tsv",
		Extensions: []string{".tsv"},
		Exact:      true,
		Tables:     mainTable,
		write:      writeTSV,
	},
	{
		Name:       "json",
		Extensions: []string{".json"},
		Exact:      true,
		Tables:     allTables,
		write:      writeJSON,
	},
	{
		Name:       "markdown",
		Extensions: []string{".md", ".markdown"},
		HasCaption: true,
		Tables:     visibleOrMain,
		write:      writeMarkdown,
	},
	{
		Name:       "latex",
		Extensions: []string{".tex"},
		HasCaption: true,
		Print:      true,
		Tables:     mainTable,
		write:      writeLaTeX,
	},
	{
		Name:       "typst",
		Extensions: []string{".typ"},
		HasCaption: true,
		Print:      true,
		Tables:     mainTable,
		write:      writeTypst,
	},
}

// Names lists the formats' names.
func Names() []string {
	var names []string
	for _, f := range Formats {
		names = append(names, f.Name)
	}
	return names
}

// Find returns the format with that name or, if name is empty, with the path's extension. With neither a name nor an
// extension, it finds the default.
func Find(name, path string) (Format, bool) {
	extension := filepath.Ext(path)
	for _, f := range Formats {
		if f.Name == name || name == "" && f.hasExtension(extension) {
			return f, true
		}
	}
	return Formats[0], name == "" && extension == ""
}

func (f Format) hasExtension(extension string) bool {
	return slices.ContainsFunc(f.Extensions, func(own string) bool { return strings.EqualFold(own, extension) })
}

const bufferBytes = 64 << 10

// Write writes the result.
func (f Format) Write(w io.Writer, r *table.Result, o Options) error {
	buffered := bufio.NewWriterSize(w, bufferBytes)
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

// putLine is put, and ends the line.
func putLine(w *bufio.Writer, texts ...string) {
	put(w, texts...)
	put(w, "\n")
}

// blockWriter writes blocks of lines, such as paragraphs and tables, with an empty line between them.
type blockWriter struct {
	w       *bufio.Writer
	started bool
}

func (b *blockWriter) startBlock() {
	if b.started {
		put(b.w, "\n")
	}
	b.started = true
}
