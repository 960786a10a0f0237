package command

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/usersql"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/files/textfile"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/queries"
)

var queriesTable = table.Define(table.Schema{Name: "queries", Doc: "With --list: a row per named query."}, table.Fields(
	table.TextCol("name", "Query", "The name to give in place of SQL.", func(q *queries.Query) string { return q.Name }),
	table.TextCol("summary", "Summary", "What the query answers.", func(q *queries.Query) string { return q.Summary })))

var sqlCommand = &Command{
	Name: "sql", Args: "[FILE] QUERY", Short: "Read-only SQL on the export, and on its ops, calls, ranges and gaps",
	Long: "QUERY is SQL, or the name of a query in --list. It can read the export's own tables, and the derived ones below, " +
		"to which the selection flags apply. Unlike every other command, it shows the environment stored in an export if a query asks for it.",
	Example: "nsysq sql report.sqlite 'SELECT \"range\", sum(duration_ns) FROM ops GROUP BY 1'\nnsysq sql report.sqlite gap-sizes\nnsysq sql report.sqlite -f mine.sql",
	Tables: []*table.Schema{{Name: "result", Doc: "The query's rows."}, &queriesTable.Schema,
		&opsTable.Schema, &callEventsTable.Schema, &instancesTable.Schema, &allGapsTable.Schema},
	Whole: func(flags *pflag.FlagSet) Runner {
		file := flags.StringP("file", "f", "", "read the query from this `FILE`")
		list := flags.Bool("list", false, "list the named queries")
		show := flags.String("show", "", "print the query with this `NAME`")
		return func(s *Session, args []string) (*table.Result, error) {
			switch {
			case *list:
				return &table.Result{Tables: []*table.Table{queriesTable.Of(queries.All())}}, nil
			case *show != "":
				return showQuery(*show)
			case *file != "":
				text, err := textfile.ReadFile(s.Path(*file))
				if err = cmp.Or(err, s.Uses(s.Path(*file))); err != nil {
					return nil, err
				}
				// SQLite ends a comment only at a line feed, so it would drop the lines after a lone carriage return.
				return runSQL(s, args, strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), false)
			}
			if len(args) == 0 || len(args) > 2 {
				return nil, Usagef("give one query, in quotes: nsysq sql FILE 'SELECT count(*) FROM ops'")
			}
			text := args[len(args)-1]
			q, isNamed := queries.Find(text)
			if isNamed {
				text = q.SQL
			} else if _, err := os.Stat(s.Path(text)); err == nil {
				return nil, Usagef("%s is a file; give a query after the export, or a file of SQL with -f", text)
			} else if !strings.ContainsAny(text, " \t\n(") && !strings.EqualFold(text, "vacuum") {
				return showQuery(text)
			}
			return runSQL(s, args[:len(args)-1], text, isNamed)
		}
	},
}

func showQuery(name string) (*table.Result, error) {
	var names []string
	for _, q := range queries.All() {
		names = append(names, q.Name)
	}
	if err := human.Choose("named query", name, names); err != nil {
		return nil, UsageError{err}
	}
	q, _ := queries.Find(name)
	t := table.Define(table.Schema{Name: queriesTable.Name}, table.Fields(table.TextCol("sql", "SQL", "The query.", func(q *queries.Query) string { return q.SQL }))).Of([]queries.Query{q})
	t.Quiet = true
	return &table.Result{Tables: []*table.Table{t}, Picture: func(int, bool) string { return q.SQL }}, nil
}

func runSQL(s *Session, args []string, text string, isNamed bool) (*table.Result, error) {
	name, err := s.One(args)
	if err != nil {
		return nil, err
	}
	export, err := s.Open(name)
	if err != nil {
		return nil, err
	}
	defer export.Close()
	result := &table.Result{}
	var loadError error
	var capture *Capture
	derived := usersql.Derived{}
	for _, events := range EventTables {
		derived[events.Schema.Name] = func() (*table.Table, error) {
			if capture == nil {
				if capture, loadError = s.LoadFrom(export, name, Needs{Parts: EventParts}); loadError != nil {
					return nil, loadError
				}
				result.Warnings = warningsOf(capture.Warnings())
			}
			return events.Make(capture), nil
		}
	}
	t, err := usersql.Run(s.Context, export.Path(), text, derived)
	var missing *usersql.MissingTable
	switch {
	case loadError != nil:
		return nil, loadError
	case isNamed && errors.As(err, &missing):
		t = &table.Table{Schema: table.Schema{Name: "result", Columns: []table.Column{{Name: "name"}}}}
		result.Warnings = append(result.Warnings, diag.Remark{Code: "missing-table",
			Message: fmt.Sprintf("The export has no table %s, so the result is empty. "+
				"The program did no such work, or it was not traced: a --trace list needs cuda and nvtx.", missing.Name)})
	case err != nil:
		return nil, named(name, err)
	}
	markNames(t)
	if result.Tables = []*table.Table{t}; capture == nil && s.Reading.describe() != "" {
		result.Notes = []string{"The selection flags had no effect: they apply only to ops, calls, ranges and gaps."}
	}
	return result, nil
}

// nanosSuffix ends the name of a column of nanoseconds. A name that a query repeats has a number after it.
var nanosSuffix = regexp.MustCompile(`(?i)_ns(_\d+)?$`)

// showDurations lets --unit apply to a query's own columns, whose unit only their names tell.
func (w *Writing) showDurations(r *table.Result) {
	t := r.Table("result")
	forMachines := slices.Contains([]string{"csv", "tsv", "json"}, w.Format.Name)
	if r.Command != "sql" || t == nil || !w.unit.Given || forMachines {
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
		r.Notes = append(r.Notes, "--unit had no effect: it applies to columns of numbers whose names end in _ns. "+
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
