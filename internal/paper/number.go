package paper

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/human"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

var quantity = regexp.MustCompile(`^(-?[\d.,]+) (\S+)$`)

// number finds a cell, and writes it for LaTeX with its unit.
func (b *Build) number(n Number) (string, error) {
	extra := words("table", n.Table)
	key := fmt.Sprintf("%q", [][]string{{n.Command}, n.Captures, n.Flags, extra})
	result := b.results[key]
	if result == nil {
		var err error
		if result, _, err = b.ask(n.Command, n.Item, extra); err != nil {
			return "", err
		}
		// A copy of the rows lets the export's memory go.
		if err := result.MainTable().Detach(); err != nil {
			return "", err
		}
		result = &table.Result{Inputs: result.Inputs, Tables: []*table.Table{result.MainTable()}}
		b.results[key] = result
	}
	t := result.MainTable()
	k, err := t.Find(n.Column)
	if err != nil {
		return "", err
	}
	row, err := pick(t, n.Where)
	if err != nil {
		return "", err
	}
	column, o := &t.Columns[k], render.Options{Unit: n.Unit, Digits: -1}
	if n.Digits != nil {
		o.Digits = *n.Digits
	}
	switch {
	case n.Unit != "" && (column.Unit != table.Nanos || !slices.Contains(render.Units, n.Unit)):
		return "", fmt.Errorf("unit %q does not suit %s; only durations take one, of ns, us, ms and s", n.Unit, column.Name)
	case n.Digits != nil && (o.Digits < 0 || o.Digits > 9):
		return "", fmt.Errorf("digits is %d; choose from 0 to 9", o.Digits)
	case row.Cells[k] == table.Null:
		return "", fmt.Errorf("%s is unknown, because %s; a number in prose cannot be", column.Name, cmp.Or(column.Unknown, "the row has none"))
	}
	if t.Footnotes != nil {
		for _, note := range t.Footnotes(row) {
			b.Notes = append(b.Notes, `\`+n.Name+": "+note)
		}
	}
	if metric, err := command.FindMetric(row.Get("metric").Str); err == nil {
		b.uses(metric)
	}
	b.uses(*column)
	b.recipes = append(b.recipes, recipe{"numbers.tex", n.Name, n.Command, result.Inputs, slices.Concat(n.Flags, extra)})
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
