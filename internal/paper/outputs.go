package paper

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/command/plots"
	"github.com/nsysq/nsysq/internal/figure"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

const (
	defaultTableFormat  = "latex"
	defaultFigureFormat = "pdf"
	// unchanged is the sign of a comparison's row that a reader needs explained.
	unchanged = "~"
)

func (b *Build) table(t Table) error {
	// Of a flag that is given twice the last counts, so a key wins over a flag, and both over the default.
	item := t.Item
	item.Flags = slices.Concat(
		asFlag("format", defaultTableFormat),
		t.Flags,
		asFlag("caption", t.Caption), asFlag("label", t.Label), asFlag("format", t.Format), asFlag("width", t.Width),
	)
	result, writing, err := b.ask(t.Command, item, false)
	if err != nil {
		return err
	}
	main := result.MainTable()
	shown := render.ShownColumns(main)
	if writing.Format.Print {
		shown = writing.Fit(result).Columns
	}
	for _, k := range shown {
		b.uses(main.Columns[k])
	}
	b.terms = append(b.terms, main.Terms...)
	for _, row := range main.Rows {
		b.usesMetricOf(row)
		if slices.ContainsFunc(shown, func(k int) bool { return row.Cells[k] == table.Str(unchanged) }) {
			b.terms = append(b.terms, unchanged)
		}
	}
	return b.write(recipe{File: t.Name, Command: t.Command, Flags: item.Flags}, result, writing)
}

// write adds a result as a file. The recipe's file lacks its extension.
func (b *Build) write(r recipe, result *table.Result, writing *command.Writing) error {
	r.File += writing.Format.Extensions[0]
	r.Inputs = result.Inputs
	r.Steps = b.lastSteps()
	b.recipes = append(b.recipes, r)
	b.noteOn(r.File, writing.Unused(result))
	var content bytes.Buffer
	if err := writing.Write(&content, result, render.Options{}); err != nil {
		return err
	}
	return b.add(r.File, content.Bytes())
}

func (b *Build) figure(f Figure) error {
	kind, err := plots.Find(f.Kind)
	if err != nil {
		return err
	}
	format := cmp.Or(f.Format, defaultFigureFormat)
	if err := human.Choose("format", format, figure.Formats); err != nil {
		return err
	}
	item := f.Item
	item.Flags = slices.Concat(f.Flags, asFlag("width", f.Width))
	flags := pflag.NewFlagSet("plot", pflag.ContinueOnError)
	draw := kind.Bind(flags)
	var content bytes.Buffer
	result, err := b.run(flags, item, func(s *session.Session, paths []string) (*table.Result, error) {
		result, drawn, err := draw(s, paths)
		if err != nil {
			return nil, err
		}
		return result, drawn.Write(&content, format)
	})
	if err != nil {
		return err
	}
	name := f.Name + "." + format
	made := recipe{File: name, Command: "plot " + f.Kind, Inputs: result.Inputs, Flags: item.Flags}
	made.Steps = b.lastSteps()
	b.terms = append(b.terms, result.Terms...)
	b.recipes = append(b.recipes, made)
	return b.add(name, content.Bytes())
}
