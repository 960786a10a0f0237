package paper

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// measures are the units of the columns that a reader needs defined.
var measures = []table.Unit{table.Nanos, table.Percent, table.Ratio, table.Rate, table.Bytes}

// uses notes a column for the methods text to define.
func (b *Build) uses(c table.Column) {
	known := slices.ContainsFunc(b.metrics, func(other table.Column) bool { return other.Doc == c.Doc })
	if slices.Contains(measures, c.Unit) && c.Doc != "" && !known {
		b.metrics = append(b.metrics, c)
	}
}

// usesMetricOf is for a row that names a metric, as those of the summary of steps do.
func (b *Build) usesMetricOf(row table.Row) {
	name := row.GetIfAny("metric").Str
	if name == "" {
		return
	}
	if metric, err := answer.FindMetric(name); err == nil {
		b.uses(metric)
	}
}

func (b *Build) methods(m Methods) error {
	q := answer.Methods{Metrics: b.metrics, Treatment: append(b.warmUpSentences(), b.selectionSentences()...)}
	for _, name := range slices.Sorted(maps.Keys(m.Facts)) {
		fact, err := answer.ParseFact(fmt.Sprintf("%s=%v", name, m.Facts[name]))
		if err != nil {
			return err
		}
		q.Facts = append(q.Facts, fact)
	}
	format := m.Format
	if !slices.ContainsFunc(m.Flags, isFormatFlag) {
		format = cmp.Or(format, defaultTableFormat)
	}
	item := Item{
		Captures: m.Captures,
		Flags:    slices.Concat(m.Flags, asFlag("format", format), asFlag("caption", m.Caption)),
	}
	if len(item.Captures) == 0 {
		item.Captures = slices.Sorted(maps.Keys(b.Captures))
	}

	c := command.Find("methods")
	describe := func(s *session.Session, paths []string) (*table.Result, error) {
		names, err := s.Resolve(paths)
		if err != nil {
			return nil, err
		}
		result, err := q.Of(s, names)
		if err != nil {
			return nil, err
		}
		result.Command = c.Name
		result.Inputs = names
		return result, nil
	}
	result, writing, err := b.runAndArrange(c, pflag.NewFlagSet(c.Name, pflag.ContinueOnError), item, describe)
	if err != nil {
		return err
	}
	return b.write(recipe{File: c.Name, Command: c.Name, Flags: item.Flags}, result, writing)
}

func isFormatFlag(word string) bool {
	return word == "--format" || strings.HasPrefix(word, "--format=")
}

// warmUpSentences say which steps each output lacks.
func (b *Build) warmUpSentences() []string {
	var sentences []string
	for _, note := range b.Notes {
		outputs := b.warmUpOf[note]
		if outputs == nil {
			continue
		}
		note.Message = strings.ToLower(note.Message[:1]) + note.Message[1:]
		sentences = append(sentences, fmt.Sprintf("For %s: %s", human.List(outputs, len(outputs)), note.Text()))
	}
	return sentences
}

// selectionFlags change what an output's numbers are of.
var selectionFlags = []string{"--scope", "--within", "--from", "--to", "--pid", "--device", "--blocked-after"}

// selectionSentences keep the text from claiming the defaults for numbers that were made without them.
func (b *Build) selectionSentences() []string {
	var sentences []string
	for _, r := range b.recipes {
		for i, flag := range r.Flags {
			name, _, hasValue := strings.Cut(flag, "=")
			if !slices.Contains(selectionFlags, name) {
				continue
			}
			if !hasValue && i+1 < len(r.Flags) {
				flag += " " + r.Flags[i+1]
			}
			sentences = append(sentences, fmt.Sprintf("%s was made with %s.", cmp.Or(r.Macro, r.File), flag))
		}
	}
	return sentences
}
