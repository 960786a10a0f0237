package table

import (
	"slices"

	"github.com/nsysq/nsysq/internal/diag"
)

// Result is the whole answer of a command.
type Result struct {
	Command string
	Inputs  []string
	// Headline and Lead are the answer in words, for human readers.
	Headline string
	Lead     []string
	// Text is prose that is part of the answer, in every format that can hold it.
	Text   []string
	Tables []*Table
	// Main names the table that one-table formats write; by default it is the first.
	Main     string
	Warnings diag.List
	// Notes say what was chosen or left out, and go with every format.
	Notes diag.List
	// Hints are only for a terminal.
	Hints []string
	// Picture draws what a terminal shows before the tables.
	Picture func(width int, colour bool) string
	// Exit is the exit code once the result is written, and Verdict the reason for it.
	Exit    int
	Verdict string
}

// Table returns the named table, or nil.
func (r *Result) Table(name string) *Table {
	if i := slices.IndexFunc(r.Tables, func(t *Table) bool { return t.Name == name }); i >= 0 {
		return r.Tables[i]
	}
	return nil
}

// MainTable is the table that one-table formats write.
func (r *Result) MainTable() *Table {
	if t := r.Table(r.Main); t != nil {
		return t
	}
	return r.Tables[0]
}
