package paper

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/diag"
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
	Warnings, Notes diag.List

	files   []file
	record  record
	recipes []recipe
	// read has the paths of the inputs.
	read []string
	// terms are what the methods text may have to define, and definitions those of the columns in full.
	terms       []string
	definitions []definition
	// results says how each output was made.
	results []answer.Result
	// captures has what the methods found in each export.
	captures []captureRecord
	// cellSources are kept, since numbers often share a command.
	cellSources map[string]*cellSource
}

type file struct {
	name    string
	content []byte
}

const numbersFile = "numbers.tex"

// Run computes every output, and writes none.
func (m *Manifest) Run(env Environment) (*Build, error) {
	b := &Build{
		Manifest:    m,
		Environment: env,
		cellSources: map[string]*cellSource{},
	}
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
	if err := b.add(numbersFile, []byte(macros)); err != nil {
		return nil, fmt.Errorf("%s: %w", m.path, err)
	}
	// The methods come last, since they describe the others.
	if m.Methods != nil {
		if err := b.methods(*m.Methods); err != nil {
			return nil, m.at("methods", 0, err)
		}
	}
	return b, b.addRecord()
}

// add ignores letter case, as some file systems do.
func (b *Build) add(name string, content []byte) error {
	if slices.ContainsFunc(b.files, func(f file) bool { return strings.EqualFold(f.name, name) }) {
		return fmt.Errorf("two outputs would be %s; rename one", name)
	}
	b.files = append(b.files, file{name, content})
	return nil
}

// noteOn adds notes about one output.
func (b *Build) noteOn(output string, notes diag.List) { b.Notes.Add(notes.From(output)...) }
