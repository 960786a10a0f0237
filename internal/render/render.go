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
	write         func(w *bufio.Writer, r *table.Result, o Options) error
}

// Formats lists every format, the default first.
var Formats = []Format{
	{"table", []string{".txt"}, true, writeTerminal},
	{"csv", []string{".csv"}, false, separated(',')},
	{"tsv", []string{".tsv"}, false, separated('\t')},
	{"json", []string{".json"}, false, writeJSON},
	{"markdown", []string{".md", ".markdown"}, false, writeMarkdown},
	{"latex", []string{".tex"}, false, writeLaTeX},
	{"typst", []string{".typ"}, false, writeTypst},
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
