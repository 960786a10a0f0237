package command

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/table"
)

// arrange applies --table, --sort, --top and --columns.
func (w *Writing) arrange(r *table.Result, forPeople bool) error {
	if err := w.chooseTable(r); err != nil {
		return err
	}
	if err := w.sortTables(r); err != nil {
		return diag.AsUsage(err)
	}
	w.showDurations(r) // after sorting, whose direction depends on the unit
	if forPeople {
		w.crossTables(r)
	}
	main := r.MainTable()
	for _, t := range r.Tables {
		if isList := t == main || t.Limit > 0; isList && w.top.Given {
			t.Top(w.top.Is)
		}
	}
	return diag.AsUsage(w.chooseColumns(main))
}

func (w *Writing) crossTables(r *table.Result) {
	for i, t := range r.Tables {
		if chosen := t == r.MainTable() && len(w.columns) > 0; t.Cross != nil && !chosen {
			r.Tables[i] = t.Crossed()
		}
	}
}

func (w *Writing) chooseTable(r *table.Result) error {
	if w.table == "" {
		return nil
	}
	t := r.Table(w.table)
	if t == nil {
		return diag.Usagef("table %s is not made with these flags; `nsysq %s --help` says which flag adds it",
			w.table, r.Command)
	}
	t.Quiet = false
	r.Tables = []*table.Table{t}
	r.Main = t.Name
	r.Lead = nil
	r.Picture = nil
	return nil
}

// sortTables sorts every table that has the column, and fails if none does.
func (w *Writing) sortTables(r *table.Result) error {
	if w.sort == "" {
		return nil
	}
	name, ascending := strings.CutSuffix(w.sort, ":asc")
	name, descending := strings.CutSuffix(name, ":desc")
	_, notFound := r.MainTable().Find(name)
	for _, t := range r.Tables {
		k, err := t.Find(name)
		if err != nil {
			continue
		}
		notFound = nil
		t.Sort(k, ascending || !descending && t.Columns[k].Ascends())
		t.Sorted = true
		alwaysShow(t, t.Columns[k].Name)
	}
	return notFound
}

// alwaysShow puts a column in the middle of those that a terminal shows, where it is not dropped for width.
// An order makes no sense without its column.
func alwaysShow(t *table.Table, column string) {
	brief := strings.Fields(t.Brief)
	if len(brief) == 0 || slices.Contains(brief, column) {
		return
	}
	at := max(len(brief)/2, slices.Index(brief, "name")+1)
	t.Brief = strings.Join(slices.Insert(brief, at, column), " ")
}

func (w *Writing) chooseColumns(t *table.Table) error {
	if len(w.columns) == 0 {
		return nil
	}
	t.Quiet = false
	if slices.Equal(w.columns, []string{"all"}) {
		t.Chosen = t.Written()
		return nil
	}
	for _, name := range w.columns {
		k, err := t.Find(name)
		if err != nil {
			return err
		}
		if !slices.Contains(t.Chosen, k) {
			t.Chosen = append(t.Chosen, k)
		}
	}
	return nil
}

// nanosSuffix ends the name of a column of nanoseconds. A name that a query repeats has a number after it.
var nanosSuffix = regexp.MustCompile(`(?i)_ns(_\d+)?$`)

// showDurations lets --unit apply to a query's own columns, whose unit only their names tell.
func (w *Writing) showDurations(r *table.Result) {
	t := r.Table(answer.QueryResult)
	if t == nil || !w.unit.Given || w.Format.Exact {
		return
	}
	applied := false
	for k := range t.Columns {
		column := &t.Columns[k]
		if nanosSuffix.MatchString(column.Name) && !holdsText(t, k) {
			column.Unit = table.Nanos
			column.Title = nanosSuffix.ReplaceAllString(column.Title, "$1") // or it would contradict the cells
			applied = true
		}
	}
	if !applied && t.Len > 0 {
		r.Notes.Addf(diag.NoEffect, "--unit had no effect: it applies to columns of numbers whose names end in _ns. "+
			"Name one so, as in: sum(duration_ns) AS total_ns")
	}
}

func holdsText(t *table.Table, column int) bool {
	for _, row := range t.Rows {
		if row.Cells[column].Kind == table.IsString {
			return true
		}
	}
	return false
}
