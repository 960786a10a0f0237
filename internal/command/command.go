// Package command declares nsysq's commands: their help and their flags, which it turns into the options of
// package answer. The command line and a paper's manifest both go through it.
package command

import (
	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Command is one question, as a user types it.
type Command struct {
	Name, Args           string
	Short, Long, Example string
	// Tables are all the tables that it can answer with.
	Tables []*table.Schema
	// UsesLoop is set if the loop matters to it even without --skip.
	UsesLoop bool
	// Declare declares the command's own flags, and returns what reads them.
	Declare func(flags *Flags) Runner
}

// Runner answers for a command's arguments, once its flags are parsed.
type Runner func(s *session.Session, args []string) (*table.Result, error)

// All lists the commands.
var All = []*Command{
	summaryCommand, rangesCommand, kernelsCommand, graphsCommand, transfersCommand,
	callsCommand, linesCommand, memoryCommand,
	idleCommand, utilCommand, checkCommand, ranksCommand,
	pathCommand, whatIfCommand,
	stepsCommand, compareCommand, variantsCommand, sweepCommand,
	methodsCommand, timelineCommand, sqlCommand, statsCommand,
}

// Find returns the named command, or nil.
func Find(name string) *Command {
	for _, c := range All {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// Names lists the commands' names.
func Names() []string {
	var names []string
	for _, c := range All {
		names = append(names, c.Name)
	}
	return names
}

// Bind declares the command's own flags, and returns the function that runs it.
func (c *Command) Bind(flags *pflag.FlagSet) Runner {
	own := &Flags{FlagSet: flags}
	run := c.Declare(own)
	return func(s *session.Session, args []string) (*table.Result, error) {
		s.Settings.Steps.PerStep = own.perStep
		if err := RefuseIdleLoop(s.Settings.Steps); err != nil && !c.UsesLoop {
			return nil, err
		}
		result, err := run(s, args)
		if err != nil {
			return nil, err
		}
		result.Command = c.Name
		result.Inputs = s.Inputs()
		result.Entitle(s.Titles())
		result.Notes.Add(own.unusedNotes()...)
		return result, nil
	}
}

// asker checks a command's flags, and makes its question of them. It runs before any export is read.
type asker func(s *session.Session) (answer.Question, error)

// always is the asker of a command without options.
func always(q answer.Question) asker {
	return func(*session.Session) (answer.Question, error) { return q, nil }
}

// ofOne runs a command that takes a single export.
func ofOne(ask asker) Runner {
	return func(s *session.Session, args []string) (*table.Result, error) {
		question, err := ask(s)
		if err != nil {
			return nil, err
		}
		name, err := s.One(args)
		if err != nil {
			return nil, err
		}
		return answer.LoadAndAsk(s, name, question)
	}
}

// ofEach runs a command that takes many exports, and declares the flags for that.
func ofEach(flags *Flags, ask asker) Runner {
	return ofSeveral(flags, flags.Bool("combine", false, "aggregate the rows of several exports"), ask)
}

// ofSeveral is ofEach without the flag --combine.
func ofSeveral(flags *Flags, combine *bool, ask asker) Runner {
	batch := BatchFlags(flags.FlagSet)
	return func(s *session.Session, args []string) (*table.Result, error) {
		question, err := ask(s)
		if err != nil {
			return nil, err
		}
		names, err := s.Resolve(args)
		if err != nil {
			return nil, err
		}
		return answer.AskEach(s, names, question, answer.Several{Batch: batch(), Combine: *combine})
	}
}
