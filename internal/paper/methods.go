package paper

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// measures are the units of the columns that a reader needs defined.
var measures = []table.Unit{table.Nanos, table.Percent, table.Ratio, table.Rate, table.Bytes, table.Number}

// namesTerms are the titles of columns of words that call for a definition too.
var namesTerms = []string{"Range", "Class", "Cause", "Main cause"}

// uses notes a column for the methods text and the record to define.
func (b *Build) uses(c table.Column) {
	isMeasure := slices.Contains(measures, c.Unit)
	if isMeasure || slices.Contains(namesTerms, c.Title) {
		b.terms = append(b.terms, c.Title)
	}
	known := slices.ContainsFunc(b.definitions, func(d definition) bool { return d.Meaning == c.Doc })
	if isMeasure && c.Doc != "" && !known {
		b.definitions = append(b.definitions, definition{Column: c.Name, Meaning: c.Doc})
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
	q := answer.Methods{Terms: b.terms, Results: b.results}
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
		b.captures = captureRecords(result.Table("captures"))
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

// treatmentOf says how a result was made.
func treatmentOf(s *session.Session, result *table.Result) answer.Result {
	r := answer.Result{Treatment: s.Treatment(), Skip: s.Settings.Steps.Skip}
	// Without --skip, the verdict of a comparison leaves out warm-up, and its rows keep it.
	isVerdict := result.Command == "compare" && slices.Contains([]string{"runs", "changes"}, result.MainTable().Name)
	if isVerdict && !r.Skip.Given {
		r.Skip = loop.Skip{Auto: true, Given: true}
	}
	return r
}
