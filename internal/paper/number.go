package paper

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

var quantity = regexp.MustCompile(`^(-?[\d.,]+) (\S+)$`)

// answer is what a number's command and flags give.
type answer struct {
	table  *table.Table
	inputs []string
	// options are the unit and digits among the flags, and unused the notes on flags that suit no number.
	options render.Options
	unused  []string
}

// answerFor runs a number's command, unless another number has.
func (b *Build) answerFor(n Number, extra []string) (*answer, error) {
	key := fmt.Sprintf("%q", [][]string{{n.Command}, n.Captures, n.Flags, extra})
	if b.results[key] != nil {
		return b.results[key], nil
	}
	result, writing, err := b.ask(n.Command, n.Item, extra)
	if err != nil {
		return nil, err
	}
	a := &answer{table: result.MainTable(), inputs: result.Inputs}
	a.options, a.unused = writing.ForCell()
	// A copy of the rows lets the export's memory go.
	if err := a.table.Detach(); err != nil {
		return nil, err
	}
	b.results[key] = a
	return a, nil
}

// noteOn adds notes about one output.
func (b *Build) noteOn(output string, notes ...string) {
	for _, note := range notes {
		b.Notes = append(b.Notes, output+": "+note)
	}
}

// cellOptions puts a number's keys unit and digits over its flags, and notes what has no effect on the cell.
func cellOptions(n Number, o render.Options, column *table.Column, cell table.Value) (render.Options, []string) {
	var notes []string
	switch {
	case o.Unit != "" && column.Unit != table.Nanos:
		notes = append(notes, command.NoEffectOf("--unit", column.Name+" is no duration"))
	case o.Unit != "" && n.Unit != "" && o.Unit != n.Unit:
		notes = append(notes, command.NoEffectOf("--unit", "the key unit replaces it"))
	}
	o.Unit = cmp.Or(n.Unit, o.Unit)
	digitsFrom := "--digits"
	if n.Digits != nil {
		if o.Digits >= 0 && o.Digits != *n.Digits {
			notes = append(notes, command.NoEffectOf("--digits", "the key digits replaces it"))
		}
		o.Digits = *n.Digits
		digitsFrom = "digits"
	}
	if o.Digits >= 0 && !render.HasDecimals(column, cell) {
		notes = append(notes, command.NoEffectOf(digitsFrom, column.Name+" has no decimals to choose"))
	}
	return o, notes
}

// number finds a cell, and writes it for LaTeX with its unit.
func (b *Build) number(n Number) (string, error) {
	extra := words("table", n.Table)
	answer, err := b.answerFor(n, extra)
	if err != nil {
		return "", err
	}
	t := answer.table
	k, err := t.Find(n.Column)
	if err != nil {
		return "", err
	}
	row, err := pick(t, n.Where)
	if err != nil {
		return "", err
	}
	column := &t.Columns[k]
	o, unused := cellOptions(n, answer.options, column, row.Cells[k])
	switch {
	case n.Unit != "" && (column.Unit != table.Nanos || !slices.Contains(render.Units, n.Unit)):
		return "", fmt.Errorf("unit %q does not suit %s; only durations take one, of ns, us, ms and s", n.Unit, column.Name)
	case n.Digits != nil && (o.Digits < 0 || o.Digits > 9):
		return "", fmt.Errorf("digits is %d; choose from 0 to 9", o.Digits)
	case row.Cells[k] == table.Null:
		return "", fmt.Errorf("%s is unknown, because %s; a number in prose cannot be", column.Name, cmp.Or(column.Unknown, "the row has none"))
	}
	b.noteOn(`\`+n.Name, slices.Concat(answer.unused, unused)...)
	if t.Footnotes != nil {
		b.noteOn(`\`+n.Name, t.Footnotes(row)...)
	}
	if metric, err := command.FindMetric(row.GetIfAny("metric").Str); err == nil {
		b.uses(metric)
	}
	b.uses(*column)
	b.recipes = append(b.recipes, recipe{"numbers.tex", n.Name, n.Command, answer.inputs, slices.Concat(n.Flags, extra)})
	text := render.Cell(column, row.Cells[k], t.Origin, o)
	if row.Cells[k].Kind == table.IsString {
		return render.LaTeX(text), nil
	} else if match := quantity.FindStringSubmatch(text); match != nil {
		return render.LaTeXNumber(match[1]) + `\,` + render.LaTeX(match[2]), nil
	}
	return render.LaTeXNumber(text), nil
}

// pick finds the one row whose cells are those of where.
func pick(t *table.Table, where map[string]any) (found table.Row, err error) {
	plain := func(v table.Value) string { return v.Str + string(render.AppendPlain(nil, v, 0)) }
	rows := make([]int, t.Len)
	for i := range rows {
		rows[i] = i
	}
	for _, name := range slices.Sorted(maps.Keys(where)) {
		k, err := t.Find(name)
		if err != nil {
			return found, err
		}
		wanted := fmt.Sprint(where[name])
		var others []string
		if rows = slices.DeleteFunc(rows, func(i int) bool {
			others = append(others, plain(t.Row(i).Cells[k]))
			return others[len(others)-1] != wanted
		}); len(rows) == 0 {
			return found, fmt.Errorf("no row of table %s has %s %q; did you mean %q?", t.Name, name, wanted, human.Nearest(wanted, others))
		}
	}
	if len(rows) != 1 {
		return found, fmt.Errorf(`table %s has %s that fit; pick one with such as: where = { name = "step" }`, t.Name, human.Plural(len(rows), "row"))
	}
	return t.Row(rows[0]), nil
}
