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
	// BriefLead, if it is set, takes the place of Lead beside the answers for other exports.
	BriefLead []string
	// Text is prose that is part of the answer, in every format that can hold it.
	Text   []string
	Tables []*Table
	// Main names the table that one-table formats write; by default it is the first.
	Main     string
	Warnings diag.List
	// Notes say what was chosen or left out, and go with every format.
	Notes diag.List
	// Hints help to read the answer, in a terminal and in the report.
	Hints []string
	// UsageHints say what else to type, such as a flag of the command, so they are only for a terminal.
	UsageHints []string
	// Closing is what a terminal shows last.
	Closing []string
	// Picture draws what a terminal shows before the tables.
	Picture func(width int, colour bool) string
	// Exit is the exit code once the result is written, and Verdict the reason for it.
	Exit    int
	Verdict string
	// Terms are those of a figure that is drawn of it, as in [Schema].
	Terms []string
	// Gate is nil unless the user set one.
	Gate *Gate
	// Steps is what --per-step divides the totals by, or 0.
	Steps float64
}

// Gate is what became of --fail-above or --fail-on. Its JSON form is released.
type Gate struct {
	// Result is "passed", "failed" or "untested".
	Result string `json:"result"`
	Reason string `json:"reason"`
}

var gateResults = map[int]string{0: "passed", diag.ExitGate: "failed", diag.ExitUntested: "untested"}

// SetGate records a gate's outcome, by its exit code.
func (r *Result) SetGate(exit int, reason string) {
	r.Gate = &Gate{Result: gateResults[exit], Reason: reason}
	if exit != 0 {
		r.Exit = exit
		r.Verdict = reason
	}
}

// Entitle makes people see titles in place of the paths of exports. Machine formats keep the paths.
func (r *Result) Entitle(titles map[string]string) {
	for _, t := range r.Tables {
		t.Entitle(titles)
	}
	for i := range r.Warnings {
		r.Warnings[i].Title = titles[r.Warnings[i].Source]
	}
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
