package paper

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// cellSource is what a number's command and flags give.
type cellSource struct {
	table  *table.Table
	inputs []string
	steps  []stepRecord
	// options are the unit and digits among the flags, and unused the notes on flags that suit no number.
	options render.Options
	unused  diag.List
}

// sourceOf runs a number's command, unless another number has.
func (b *Build) sourceOf(name string, item Item) (*cellSource, error) {
	key := fmt.Sprintf("%q", [][]string{{name}, item.Captures, item.Flags})
	if known := b.cellSources[key]; known != nil {
		return known, nil
	}
	result, writing, err := b.ask(name, item, true)
	if err != nil {
		return nil, err
	}
	source := &cellSource{table: result.MainTable(), inputs: result.Inputs, steps: b.lastSteps()}
	source.options, source.unused = writing.ForCell()
	// A copy of the rows lets the export's memory go.
	if err := source.table.Detach(); err != nil {
		return nil, err
	}
	b.cellSources[key] = source
	return source, nil
}

// number finds a cell, and writes it for LaTeX with its unit.
func (b *Build) number(n Number) (string, error) {
	item := n.Item
	item.Flags = slices.Concat(n.Flags, asFlag("table", n.Table))
	source, err := b.sourceOf(n.Command, item)
	if err != nil {
		return "", err
	}
	t := source.table
	k, err := t.Find(n.Column)
	if err != nil {
		return "", err
	}
	row, err := pickRow(t, n.Where)
	if err != nil {
		return "", err
	}
	column := &t.Columns[k]
	cell := row.Cells[k]
	if err := n.check(column, cell); err != nil {
		return "", err
	}
	options, notes := n.cellOptions(source.options, column, cell)
	if t.Footnotes != nil {
		for _, footnote := range t.Footnotes(row) {
			notes.Addf(diag.Method, "%s", footnote)
		}
	}
	b.noteOn(`\`+n.Name, slices.Concat(source.unused, notes))
	b.usesMetricOf(row)
	b.uses(*column)
	b.terms = append(b.terms, t.Terms...)
	b.recipes = append(b.recipes, recipe{
		File:    numbersFile,
		Macro:   n.Name,
		Command: n.Command,
		Inputs:  source.inputs,
		Flags:   item.Flags,
		Steps:   source.steps,
	})
	return inLaTeX(cell, render.Cell(column, cell, t.Origin, options)), nil
}

func (n Number) check(column *table.Column, cell table.Value) error {
	switch {
	case n.Unit != "" && (column.Unit != table.Nanos || !slices.Contains(render.Units, n.Unit)):
		return fmt.Errorf("unit %q does not suit %s; only durations take one, of ns, us, ms and s", n.Unit, column.Name)
	case n.Digits != nil && (*n.Digits < 0 || *n.Digits > command.MostDigits):
		return fmt.Errorf("digits is %d; choose from 0 to %d", *n.Digits, command.MostDigits)
	case cell == table.Null:
		return fmt.Errorf("%s is unknown, because %s; a number in prose cannot be",
			column.Name, cmp.Or(column.Unknown, "the row has none"))
	}
	return nil
}

// cellOptions puts a number's keys unit and digits over its flags, and notes what has no effect on the cell.
func (n Number) cellOptions(o render.Options, column *table.Column, cell table.Value) (render.Options, diag.List) {
	var notes diag.List
	switch {
	case o.Unit != "" && column.Unit != table.Nanos:
		notes.Add(diag.NoEffectOf("--unit", column.Name+" is no duration"))
	case o.Unit != "" && n.Unit != "" && o.Unit != n.Unit:
		notes.Add(diag.NoEffectOf("--unit", "the key unit replaces it"))
	}
	o.Unit = cmp.Or(n.Unit, o.Unit)
	digitsFrom := "--digits"
	if n.Digits != nil {
		if o.Digits >= 0 && o.Digits != *n.Digits {
			notes.Add(diag.NoEffectOf("--digits", "the key digits replaces it"))
		}
		o.Digits = *n.Digits
		digitsFrom = "digits"
	}
	if o.Digits >= 0 && !render.HasDecimals(column, cell) {
		notes.Add(diag.NoEffectOf(digitsFrom, column.Name+" has no decimals to choose"))
	}
	return o, notes
}

var numberAndUnit = regexp.MustCompile(`^(-?[\d.,]+) (\S+)$`)

// inLaTeX escapes a cell's text, and puts a thin space before its unit.
func inLaTeX(cell table.Value, text string) string {
	if cell.Kind == table.IsString {
		return render.LaTeX(text)
	}
	if match := numberAndUnit.FindStringSubmatch(text); match != nil {
		return render.LaTeXNumber(match[1]) + `\,` + render.LaTeX(match[2])
	}
	return render.LaTeXNumber(text)
}

// pickRow finds the one row whose cells are those of where.
func pickRow(t *table.Table, where map[string]any) (table.Row, error) {
	rows := make([]int, t.Len)
	for i := range rows {
		rows[i] = i
	}
	for _, column := range slices.Sorted(maps.Keys(where)) {
		var err error
		rows, err = rowsWith(t, rows, column, fmt.Sprint(where[column]))
		if err != nil {
			return table.Row{}, err
		}
	}
	if len(rows) != 1 {
		return table.Row{}, fmt.Errorf(`table %s has %s that fit; pick one with such as: where = { name = "step" }`,
			t.Name, human.Plural(len(rows), "row"))
	}
	return t.Row(rows[0]), nil
}

// rowsWith keeps those of some rows that have a value, written as in CSV. It fails if none has.
func rowsWith(t *table.Table, rows []int, column, wanted string) ([]int, error) {
	k, err := t.Find(column)
	if err != nil {
		return nil, err
	}
	var matching []int
	var others []string
	for _, i := range rows {
		cell := t.Row(i).Cells[k]
		if text := cell.Str + string(render.AppendPlain(nil, cell, 0)); text == wanted {
			matching = append(matching, i)
		} else {
			others = append(others, text)
		}
	}
	if len(matching) == 0 {
		return nil, fmt.Errorf("no row of table %s has %s %q; did you mean %q?",
			t.Name, column, wanted, human.Nearest(wanted, others))
	}
	return matching, nil
}
