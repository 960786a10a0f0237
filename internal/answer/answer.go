// Package answer turns the results of the analyses into tables and sentences. It computes nothing.
//
// Each command has a type here that holds its options. The command line, the report, a paper and the Parquet
// export all fill in that type, and get the same [table.Result]. Beside it stand the declarations of its columns,
// from which every format, `nsysq explain` and the reference page are made.
package answer

import (
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Question is something to ask of one export.
type Question interface {
	// Needs says what the export must be loaded with.
	Needs() session.Needs
	answer(c *session.Capture) (*table.Result, error)
}

// These are the questions about one export. The others load their own, in a method Of.
var (
	_ Question = Calls{}
	_ Question = Graphs{}
	_ Question = Idle{}
	_ Question = Kernels{}
	_ Question = Lines{}
	_ Question = Memory{}
	_ Question = Ranges{}
	_ Question = Stats{}
	_ Question = Steps{}
	_ Question = Summary{}
	_ Question = Transfers{}
	_ Question = Util{}
)

// Ask answers a question for an export that is loaded already.
func Ask(c *session.Capture, q Question) (*table.Result, error) {
	result, err := q.answer(c)
	if err != nil {
		return nil, session.About(c.Name, err)
	}
	for _, t := range result.Tables {
		t.Origin = c.Origin
	}
	result.Notes.AddNew(SelectionNotes(c)...)
	if c.Steps.PerStep {
		l, _ := c.Loop() // without one, the capture would not have loaded
		result.Steps = l.TimedSteps()
	}
	return result, nil
}

// LoadAndAsk answers a question for the export with that name.
func LoadAndAsk(s *session.Session, name string, q Question) (*table.Result, error) {
	c, err := s.Load(name, q.Needs())
	if err != nil {
		return nil, err
	}
	result, err := Ask(c, q)
	if err != nil {
		return nil, err
	}
	for _, t := range result.Tables {
		t.Divide(result.Steps)
	}
	return result, nil
}

// headline names the capture and what is selected, before some facts.
func headline(c *session.Capture, facts ...string) string {
	parts := append([]string{c.Title, c.Selected}, facts...)
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return strings.Join(parts, " · ")
}
