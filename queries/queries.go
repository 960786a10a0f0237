// Package queries holds the named SQL queries of `nsysq sql`. Those whose name begins with "raw-"
// read only the export's own tables, so they run in any SQLite and cross-check nsysq's sums.
package queries

import (
	"embed"
	"strings"
)

//go:embed *.sql
var files embed.FS

// Query is a commented SQL statement.
type Query struct {
	Name string
	// Summary is the first line of its comment.
	Summary string
	SQL     string
}

// All lists the queries by name.
func All() (all []Query) {
	entries, _ := files.ReadDir(".") // embedded files are always there
	for _, entry := range entries {
		query, _ := Find(strings.TrimSuffix(entry.Name(), ".sql"))
		all = append(all, query)
	}
	return all
}

// Find returns the query with that name.
func Find(name string) (query Query, ok bool) {
	text, err := files.ReadFile(name + ".sql")
	if err != nil {
		return Query{}, false
	}
	firstLine, _, _ := strings.Cut(string(text), "\n")
	summary := strings.TrimSpace(strings.TrimPrefix(firstLine, "--"))
	return Query{Name: name, Summary: summary, SQL: string(text)}, true
}
