package usersql

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/sqlite"
)

// MissingTable is the error for a query that names a table which the export lacks.
type MissingTable struct{ Name, Nearest string }

func (e *MissingTable) Error() string {
	return fmt.Sprintf("it has no table %s; did you mean %s? An export holds only the tables for which it has rows",
		e.Name, e.Nearest)
}

var errSeveralResults = errors.New("more than one statement of the query gives rows, and sql writes one table; " +
	"run each on its own, or join them with UNION ALL")

var (
	noSuchTable  = regexp.MustCompile(`no such table: (?:temp\.)?(.*?)( \(\d+\))?$`)
	noSuchQuoted = regexp.MustCompile(`(?s)no such column: "(.*)" - should this be a string`)
	errorCode    = regexp.MustCompile(`^SQL logic error: | \(\d+\)$`)
)

// explain words an error of the driver for the user, with its cure.
func explain(err error) error {
	message := errorCode.ReplaceAllString(err.Error(), "")
	switch {
	case sqlite.IsCorrupt(err):
		return fmt.Errorf("the file is damaged: %s; copy or export it again", message)
	case sqlite.IsOutOfRoom(err):
		return fmt.Errorf("the query cannot write its temporary data: %w; set TMPDIR to a folder with room",
			sqlite.ErrNoRoom)
	case errors.As(err, new(storeError)):
		return err
	case strings.Contains(message, "readonly") || strings.Contains(message, "too many attached"):
		return errors.New("the query would write or attach a database, and sql only reads; save a result with -o")
	}
	return fmt.Errorf("the query failed: %s; `nsysq sql --help` lists the tables", message)
}

// storeError is a failure to keep the result, which names its own cure.
type storeError struct{ error }

// explainStatement is explain with a suggestion for a name in double quotes that is no column.
func (d *database) explainStatement(ctx context.Context, statement string, err error) error {
	match := noSuchQuoted.FindStringSubmatch(err.Error())
	if match == nil {
		return explain(err)
	}
	name := match[1]
	cure := "put text in single quotes, since double ones name a column"
	if nearest := human.Nearest(name, d.columnsFor(ctx, statement)); nearest != "" {
		cure = fmt.Sprintf("did you mean %s? If not, %s", sqlite.Quote(nearest), cure)
	}
	return fmt.Errorf("the query failed: no such column: %s; %s", sqlite.Quote(name), cure)
}

// columnsFor lists the columns of the tables whose names are in a statement, as far as SQLite can tell them.
func (d *database) columnsFor(ctx context.Context, statement string) (columns []string) {
	for _, name := range d.tables {
		if !mentions(statement, name) {
			continue
		}
		info, err := read(ctx, d.conn, "PRAGMA table_info("+sqlite.Quote(name)+")")
		if err != nil {
			continue
		}
		for _, row := range info.Rows {
			columns = append(columns, row.Get("name").Str)
		}
	}
	return columns
}
