package paper

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// An item of a manifest holds a command's flags as its user would type them, and the record repeats them.
// So this file parses them with that command's own declarations.

// asFlag is a key of an item as the flag that it stands for, or nothing if the key is not set.
func asFlag(name, value string) []string {
	if value == "" {
		return nil
	}
	return []string{"--" + name + "=" + value}
}

// run parses an item's flags, of which the caller has declared all but the shared ones, and calls work with them.
func (b *Build) run(flags *pflag.FlagSet, item Item, work command.Runner) (*table.Result, error) {
	reading := command.NewReading(flags)
	if err := parseFlags(flags, item.Flags); err != nil {
		return nil, err
	}
	paths, err := b.exportsOf(item, flags)
	if err != nil {
		return nil, err
	}
	settings, err := reading.Settings()
	if err != nil {
		return nil, err
	}
	s := b.newSession(settings)
	s.Folder = filepath.Dir(b.path)
	for _, name := range item.Captures {
		s.Name(name, b.Captures[name])
	}
	result, err := work(s, append(paths, flags.Args()...))
	if err != nil {
		return nil, err
	}
	if result.Exit != 0 {
		return nil, errors.New(result.Verdict)
	}
	b.read = append(b.read, s.FilesRead()...)
	b.keepRemarks(result)
	b.results = append(b.results, treatmentOf(s, result))
	return result, nil
}

func (e Environment) newSession(settings session.Settings) *session.Session {
	return &session.Session{
		Context:  e.Context,
		Settings: settings,
		Version:  e.Version,
		Notice:   e.Notice,
		Progress: e.Progress,
	}
}

func parseFlags(flags *pflag.FlagSet, words []string) error {
	flags.SetOutput(io.Discard)
	flags.Usage = func() {}
	if err := flags.Parse(words); err != nil {
		return fmt.Errorf(`flags: %w; write each word apart, such as ["--top", "10"]`, err)
	}
	if takesQuery := flags.Name() == "sql"; flags.NArg() > 0 && !takesQuery {
		return fmt.Errorf("flags: %q is no flag; exports go under captures", flags.Arg(0))
	}
	// A manifest may come from a co-author, so it cannot run a program or write elsewhere.
	for _, name := range []string{"nsys", "output"} {
		if flags.Changed(name) {
			return fmt.Errorf("flags: --%s is not for manifests; remove it", name)
		}
	}
	return nil
}

func (b *Build) exportsOf(item Item, flags *pflag.FlagSet) ([]string, error) {
	if !flags.Changed("base") {
		return b.paths(item.Captures)
	}
	if len(item.Captures) > 0 {
		b.noteOn(item.Name, diag.List{diag.NoEffectOf("captures", "--base and --new name the exports")})
	}
	return nil, nil
}

func (b *Build) keepRemarks(result *table.Result) {
	for _, w := range result.Warnings {
		// Some commands name an export by its label, which would count as another export.
		w.Source = cmp.Or(b.Captures[w.Source], w.Source, strings.Join(result.Inputs, ", "))
		if !slices.Contains(b.Warnings, w) {
			b.Warnings.Add(w)
		}
	}
	for _, note := range result.Notes {
		if !slices.Contains(b.Notes, note) {
			b.Notes.Add(note)
		}
	}
}

// ask runs the command with that name, and arranges its result as the output flags say.
// A number names its row, and so keeps the names that programs get.
func (b *Build) ask(name string, item Item, forNumber bool) (*table.Result, *command.Writing, error) {
	if err := human.Choose("command", name, command.Names()); err != nil {
		return nil, nil, err
	}
	c := command.Find(name)
	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	run := c.Bind(flags)
	return b.runAndArrange(c, flags, item, func(s *session.Session, paths []string) (*table.Result, error) {
		s.ForPeople = !forNumber
		return run(s, paths)
	})
}

func (b *Build) runAndArrange(
	c *command.Command, flags *pflag.FlagSet, item Item, work command.Runner,
) (*table.Result, *command.Writing, error) {
	writing := command.NewWriting(flags)
	result, err := b.run(flags, item, func(s *session.Session, paths []string) (*table.Result, error) {
		return writing.Run(c, work, s, paths)
	})
	return result, writing, err
}
