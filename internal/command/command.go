// Package command is the list of nsysq's questions: options in, tables out. The command line,
// paper manifests and the HTML report all run it.
package command

import (
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// Command is one question.
type Command struct {
	Name, Args           string
	Short, Long, Example string
	// Tables are all the tables that it can answer with.
	Tables []*table.Schema
	// Several is set if it takes many exports, with --combine and --keep-going.
	Several bool
	// A command has one of these. Each declares the command's own flags and returns what reads them.
	// PerCapture answers for one export at a time; Whole does its own loading.
	PerCapture func(flags *pflag.FlagSet) Analyser
	Whole      func(flags *pflag.FlagSet) Runner
}

// Runner answers for the command's arguments.
type Runner func(s *Session, args []string) (*table.Result, error)

// Analyser answers for one export.
type Analyser struct {
	// Needs checks the flags, and says what to load.
	Needs   func() (Needs, error)
	Analyse func(c *Capture) (*table.Result, error)
}

// Needs is what an analysis wants of a capture beyond its ops, calls and ranges.
type Needs struct {
	Parts        trace.Parts
	LinkBackward bool
	// AsNsys keeps names whole and ownership on one thread, unless flags say otherwise.
	AsNsys bool
}

func needing(parts trace.Parts) func() (Needs, error) {
	return func() (Needs, error) { return Needs{Parts: parts}, nil }
}

// All lists the commands.
func All() []*Command {
	return []*Command{summaryCommand, rangesCommand, kernelsCommand, transfersCommand, callsCommand, linesCommand, memoryCommand,
		idleCommand, utilCommand, checkCommand, ranksCommand, stepsCommand, compareCommand, sweepCommand, methodsCommand, timelineCommand, sqlCommand, statsCommand}
}

// Find returns the named command, or nil.
func Find(name string) *Command {
	if i := slices.IndexFunc(All(), func(c *Command) bool { return c.Name == name }); i >= 0 {
		return All()[i]
	}
	return nil
}

// Bind declares the command's own flags, and returns the function that runs it.
func (c *Command) Bind(flags *pflag.FlagSet) Runner {
	var run Runner
	if c.Whole != nil {
		run = c.Whole(flags)
	} else {
		run = c.eachCapture(flags)
	}
	return func(s *Session, args []string) (*table.Result, error) {
		result, err := run(s, args)
		if err == nil {
			result.Command, result.Inputs = c.Name, s.Inputs()
			result.Notes = append(result.Notes, mootFlags(c.Name, flags)...)
		}
		return result, err
	}
}

// Ask answers a PerCapture command for an export that is loaded already.
func (c *Command) Ask(capture *Capture, args ...string) (*table.Result, error) {
	flags := pflag.NewFlagSet(c.Name, pflag.ContinueOnError)
	analyser := c.PerCapture(flags)
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if _, err := analyser.Needs(); err != nil {
		return nil, err
	}
	result, err := capture.answer(analyser)
	if err == nil {
		result.Command = c.Name
	}
	return result, err
}

// UsageError is a mistake in the command line rather than in an input.
type UsageError struct{ error }

// Usagef makes a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// The exit codes.
const (
	ExitFailure  = 1
	ExitUsage    = 2
	ExitGate     = 3
	ExitUntested = 4
)
