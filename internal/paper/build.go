package paper

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/command/plots"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/figure"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// Environment is what a build needs from outside.
type Environment struct {
	Context  context.Context
	Version  string
	Notice   func(string)
	Progress func(what string, share float64)
}

// Build is every output of a manifest, in memory.
type Build struct {
	*Manifest
	Environment
	// Warnings and Notes are those of all commands, each once.
	Warnings []diag.Remark
	Notes    []string

	files   []file
	record  record
	recipes []recipe
	read    []string
	metrics []table.Column
	// dropping lists, for each note on what was dropped, the outputs that it holds for.
	dropping map[string][]string
	results  map[string]*answer // of the numbers, which often share a command
}

type file struct {
	name    string
	content []byte
}

// Run computes every output, and writes none.
func (m *Manifest) Run(env Environment) (*Build, error) {
	b := &Build{Manifest: m, Environment: env, results: map[string]*answer{}, dropping: map[string][]string{}}
	for i, t := range m.Tables {
		if err := b.table(t); err != nil {
			return nil, m.at("table", i, err)
		}
	}
	for i, f := range m.Figures {
		if err := b.figure(f); err != nil {
			return nil, m.at("figure", i, err)
		}
	}
	macros := "% Written by nsysq paper. Change the manifest, not this file.\n"
	for i, n := range m.Numbers {
		text, err := b.number(n)
		if err != nil {
			return nil, m.at("number", i, err)
		}
		macros += fmt.Sprintf("\\newcommand{\\%s}{%s}\n", n.Name, text)
	}
	if err := b.add("numbers.tex", []byte(macros)); err != nil {
		return nil, fmt.Errorf("%s: %w", m.path, err)
	}
	if m.Methods != nil {
		if err := b.methods(*m.Methods); err != nil {
			return nil, m.at("methods", 0, err)
		}
	}
	return b, b.addRecord()
}

func (b *Build) add(name string, content []byte) error {
	if slices.ContainsFunc(b.files, func(f file) bool { return strings.EqualFold(f.name, name) }) {
		return fmt.Errorf("two outputs would be %s; rename one", name)
	}
	b.files = append(b.files, file{name, content})
	return nil
}

// run parses an item's flags, which the caller has declared, and calls work in a session.
func (b *Build) run(flags *pflag.FlagSet, item Item, extra []string, work func(s *command.Session, paths []string) (*table.Result, error)) (*table.Result, error) {
	reading := command.NewReading(flags)
	flags.SetOutput(io.Discard)
	flags.Usage = func() {}
	if err := flags.Parse(slices.Concat(item.Flags, extra)); err != nil {
		return nil, fmt.Errorf(`flags: %w; write each word apart, such as ["--top", "10"]`, err)
	}
	if flags.NArg() > 0 && flags.Name() != "sql" {
		return nil, fmt.Errorf("flags: %q is no flag; exports go under captures", flags.Arg(0))
	}
	// A manifest may come from a co-author, so it cannot run a program or write elsewhere.
	for _, name := range []string{"nsys", "output"} {
		if flags.Changed(name) {
			return nil, fmt.Errorf("flags: --%s is not for manifests; remove it", name)
		}
	}
	var paths []string
	if !flags.Changed("base") {
		var err error
		if paths, err = b.paths(item.Captures); err != nil {
			return nil, err
		}
	} else if len(item.Captures) > 0 {
		b.noteOn(item.Name, command.NoEffectOf("captures", "--base and --new name the exports"))
	}
	s := &command.Session{Context: b.Context, Reading: reading, Folder: filepath.Dir(b.path), Version: b.Environment.Version, Notice: b.Notice, Progress: b.Progress}
	result, err := work(s, append(paths, flags.Args()...))
	if err != nil {
		return nil, err
	}
	if result.Exit != 0 {
		return nil, errors.New(result.Verdict)
	}
	b.read = append(b.read, s.FilesRead()...)
	for _, w := range result.Warnings {
		if w.Source = cmp.Or(w.Source, strings.Join(s.Inputs(), ", ")); !slices.Contains(b.Warnings, w) {
			b.Warnings = append(b.Warnings, w)
		}
	}
	for _, note := range result.Notes {
		if !slices.Contains(b.Notes, note) {
			b.Notes = append(b.Notes, note)
		}
		if strings.Contains(note, "Dropped ") && !slices.Contains(b.dropping[note], item.Name) {
			b.dropping[note] = append(b.dropping[note], item.Name)
		}
	}
	return result, nil
}

// words lists flags whose values are not empty, from names and values in turn.
func words(pairs ...string) (flags []string) {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			flags = append(flags, "--"+pairs[i]+"="+pairs[i+1])
		}
	}
	return flags
}

// ask runs a command with the output flags.
func (b *Build) ask(name string, item Item, extra []string) (*table.Result, *command.Writing, error) {
	var names []string
	for _, c := range command.All() {
		names = append(names, c.Name)
	}
	if err := human.Choose("command", name, names); err != nil {
		return nil, nil, err
	}
	c, flags := command.Find(name), pflag.NewFlagSet(name, pflag.ContinueOnError)
	run, writing := c.Bind(flags), command.NewWriting(flags)
	result, err := b.run(flags, item, extra, func(s *command.Session, paths []string) (*table.Result, error) {
		if err := writing.Check(c); err != nil {
			return nil, err
		}
		result, err := run(s, paths)
		if err != nil {
			return nil, err
		}
		return result, writing.Arrange(result)
	})
	return result, writing, err
}

func (b *Build) write(name string, result *table.Result, writing *command.Writing) (string, error) {
	var content bytes.Buffer
	name += writing.Format.Extensions[0]
	b.noteOn(name, writing.Unused(result)...)
	if err := writing.Write(&content, result, render.Options{}); err != nil {
		return name, err
	}
	return name, b.add(name, content.Bytes())
}

func (b *Build) table(t Table) error {
	extra := words("caption", t.Caption, "label", t.Label, "format", t.Format)
	item := t.Item
	item.Flags = append(words("format", "latex"), t.Flags...)
	result, writing, err := b.ask(t.Command, item, extra)
	if err != nil {
		return err
	}
	main := result.MainTable()
	for _, k := range render.ShownColumns(main) {
		b.uses(main.Columns[k])
	}
	for _, row := range main.Rows {
		if metric, err := command.FindMetric(row.GetIfAny("metric").Str); err == nil {
			b.uses(metric)
		}
	}
	name, err := b.write(t.Name, result, writing)
	b.recipes = append(b.recipes, recipe{name, "", t.Command, result.Inputs, slices.Concat(item.Flags, extra)})
	return err
}

// uses notes a measure for the methods text to define.
func (b *Build) uses(c table.Column) {
	measure := c.Unit == table.Nanos || c.Unit == table.Percent || c.Unit == table.Ratio || c.Unit == table.Rate || c.Unit == table.Bytes
	if measure && c.Doc != "" && !slices.ContainsFunc(b.metrics, func(other table.Column) bool { return other.Doc == c.Doc }) {
		b.metrics = append(b.metrics, c)
	}
}

func (b *Build) figure(f Figure) error {
	format := cmp.Or(f.Format, "pdf")
	if err := cmp.Or(human.Choose("kind", f.Kind, plots.Names()), human.Choose("format", format, figure.Formats)); err != nil {
		return err
	}
	flags := pflag.NewFlagSet("plot", pflag.ContinueOnError)
	draw, extra := plots.Kinds[slices.Index(plots.Names(), f.Kind)].Bind(flags), words("width", f.Width)
	var content bytes.Buffer
	result, err := b.run(flags, f.Item, extra, func(s *command.Session, paths []string) (*table.Result, error) {
		result, drawn, err := draw(s, paths)
		if err != nil {
			return nil, err
		}
		return result, drawn.Write(&content, format)
	})
	if err != nil {
		return err
	}
	b.recipes = append(b.recipes, recipe{f.Name + "." + format, "", "plot " + f.Kind, result.Inputs, slices.Concat(f.Flags, extra)})
	return b.add(f.Name+"."+format, content.Bytes())
}

func (b *Build) methods(m Methods) error {
	method := command.Method{Metrics: b.metrics}
	for _, note := range b.Notes {
		if outputs := b.dropping[note]; outputs != nil {
			method.Steps = append(method.Steps, fmt.Sprintf("For %s: %s", human.List(outputs, len(outputs)), strings.Replace(note, "Dropped ", "dropped ", 1)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Facts)) {
		method.Facts = append(method.Facts, fmt.Sprintf("%s=%v", name, m.Facts[name]))
	}
	// The text must not claim the default scope for numbers that were made with another.
	for _, r := range b.recipes {
		for i, flag := range r.Flags {
			if name, _, joined := strings.Cut(flag, "="); slices.Contains([]string{"--scope", "--within", "--from", "--to", "--pid", "--device", "--blocked-after"}, name) {
				if !joined && i+1 < len(r.Flags) {
					flag += " " + r.Flags[i+1]
				}
				method.Steps = append(method.Steps, fmt.Sprintf("%s was made with %s.", cmp.Or(r.Macro, r.File), flag))
			}
		}
	}
	item := Item{Captures: m.Captures, Flags: m.Flags}
	if len(item.Captures) == 0 {
		item.Captures = slices.Sorted(maps.Keys(b.Captures))
	}
	flags := pflag.NewFlagSet("methods", pflag.ContinueOnError)
	writing, extra := command.NewWriting(flags), words("format", cmp.Or(m.Format, "latex"), "caption", m.Caption)
	if m.Format == "" && slices.ContainsFunc(m.Flags, isFormatFlag) {
		extra = words("caption", m.Caption)
	}
	result, err := b.run(flags, item, extra, func(s *command.Session, paths []string) (*table.Result, error) {
		if err := writing.Check(command.Find("methods")); err != nil {
			return nil, err
		}
		result, err := command.Methods(s, paths, method)
		if err != nil {
			return nil, err
		}
		result.Inputs = s.Inputs()
		return result, writing.Arrange(result)
	})
	if err != nil {
		return err
	}
	name, err := b.write("methods", result, writing)
	b.recipes = append(b.recipes, recipe{name, "", "methods", result.Inputs, slices.Concat(m.Flags, extra)})
	return err
}

func isFormatFlag(word string) bool {
	return word == "--format" || strings.HasPrefix(word, "--format=")
}
