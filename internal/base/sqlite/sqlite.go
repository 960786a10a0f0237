// Package sqlite opens databases through the pure-Go driver in the few ways that nsysq needs.
package sqlite

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // registers the driver
)

// Magic begins every database.
const Magic = "SQLite format 3\x00"

func open(path, query string) (*sql.DB, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// A Windows drive letter needs the leading slash too.
	rooted := "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")
	address := url.URL{Scheme: "file", Path: rooted, RawQuery: query}
	return sql.Open("sqlite", address.String())
}

// OpenImmutable opens a database without taking locks or creating any file beside it.
func OpenImmutable(path string) (*sql.DB, error) { return open(path, "mode=ro&immutable=1") }

// OpenStrict is OpenImmutable for SQL that a user typed. By default, SQLite takes a name in double quotes
// for a string if no column has it, so that the sum of a misspelt column is 0.
func OpenStrict(path string) (*sql.DB, error) { return open(path, "mode=ro&immutable=1&_dqs=0") }

// Create opens a database for writing, with no journal: a failed file is thrown away.
func Create(path string) (*sql.DB, error) {
	return open(path, "_pragma=journal_mode(off)&_pragma=synchronous(off)")
}

// Checkpoint folds a write-ahead log into its database, which is a temporary copy.
func Checkpoint(path string) error {
	db, err := open(path, "")
	if err != nil {
		return err
	}
	_, err = db.Exec("PRAGMA journal_mode = DELETE")
	err = errors.Join(err, db.Close())
	if IsOutOfRoom(err) {
		return fmt.Errorf("cannot apply its log to a temporary copy: %w; set TMPDIR to a folder with room", ErrNoRoom)
	}
	return err
}

// Quote makes an identifier of a name.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
