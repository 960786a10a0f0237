package answer

import (
	"errors"

	"github.com/nsysq/nsysq/internal/analysis/usersql"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/queries"
)

// SQL asks a query of an export and its event tables.
type SQL struct {
	Text string
	// Named is set for one of package queries. A table that it lacks is then no mistake of the user's.
	Named bool
}

// QueryResult is the name of the table with a query's rows.
const QueryResult = "result"

// SQLTables are those that the command sql answers with, and those that a query can read.
var SQLTables = sqlTables()

func sqlTables() []*table.Schema {
	schemas := []*table.Schema{{Name: QueryResult, Doc: "The query's rows."}, &queriesTable.Schema}
	for _, events := range EventTables {
		schemas = append(schemas, events.Schema)
	}
	return schemas
}

// Of answers for the export with that name, which it loads only if the query reads an event table.
func (q SQL) Of(s *session.Session, name string) (*table.Result, error) {
	export, err := s.Open(name)
	if err != nil {
		return nil, err
	}
	defer export.Close()

	var capture *session.Capture
	var loadError error
	derived := usersql.Derived{}
	for _, events := range EventTables {
		derived[events.Schema.Name] = func() (*table.Table, error) {
			if capture == nil {
				capture, loadError = s.LoadFrom(export, name, session.Needs{Parts: EventParts})
			}
			if loadError != nil {
				return nil, loadError
			}
			return events.Make(capture.Model), nil
		}
	}
	rows, err := usersql.Run(s.Context, export.Path(), q.Text, derived)
	if loadError != nil {
		return nil, loadError
	}

	result := &table.Result{}
	if capture != nil {
		result.Warnings = diag.Warnings(capture.Model)
		result.Notes = SelectionNotes(capture)
	} else if s.Settings.Selected != "" {
		result.Notes.Add(diag.NoEffectOf("The selection flags",
			"they apply only to ops, calls, mpi_calls, ranges, marks and gaps"))
	}
	if missing, ok := errors.AsType[*usersql.MissingTable](err); ok && q.Named {
		rows = &table.Table{Schema: table.Schema{Name: QueryResult, Columns: []table.Column{{Name: "name"}}}}
		result.Warnings.Addf(diag.MissingTable, "The export has no table %s, so the result is empty. "+
			"The program did no such work, or it was not traced: a --trace list needs cuda and nvtx.", missing.Name)
	} else if err != nil {
		return nil, session.About(name, err)
	}
	markNames(rows)
	result.Tables = []*table.Table{rows}
	return result, nil
}

var queriesTable = table.Define(
	table.Schema{Name: "queries", Doc: "With --list: a row per named query."},
	table.Fields(
		table.TextCol("name", "Query", "The name to give in place of SQL.",
			func(q *queries.Query) string { return q.Name }),
		table.TextCol("summary", "Summary", "What the query answers.",
			func(q *queries.Query) string { return q.Summary }),
	),
)

// ListQueries lists the named queries.
func ListQueries() *table.Result {
	return &table.Result{Tables: []*table.Table{queriesTable.Of(queries.All())}}
}

var queryTextTable = table.Define(
	table.Schema{Name: queriesTable.Name},
	table.Fields(table.TextCol("sql", "SQL", "The query.", func(q *queries.Query) string { return q.SQL })),
)

// ShowQuery gives the text of a named query.
func ShowQuery(name string) (*table.Result, error) {
	query, found := queries.Find(name)
	if !found {
		var names []string
		for _, other := range queries.All() {
			names = append(names, other.Name)
		}
		return nil, diag.AsUsage(human.Choose("named query", name, names))
	}
	t := queryTextTable.Of([]queries.Query{query})
	t.Quiet = true
	return &table.Result{Tables: []*table.Table{t}, Picture: func(int, bool) string { return query.SQL }}, nil
}
