// Package sqlite opens databases through the pure-Go driver in the few ways that nsysq needs.
package sqlite

import (
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// Magic begins every database.
const Magic = "SQLite format 3\x00"

func open(path, query string) (*sql.DB, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// A Windows drive letter needs the leading slash too.
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: query}
	return sql.Open("sqlite", address.String())
}

// OpenImmutable opens a database without taking locks or creating any file beside it.
func OpenImmutable(path string) (*sql.DB, error) { return open(path, "mode=ro&immutable=1") }

// Create opens a database for writing, with no journal: a failed file is thrown away.
func Create(path string) (*sql.DB, error) {
	return open(path, "_pragma=journal_mode(off)&_pragma=synchronous(off)")
}

// Checkpoint folds a database's write-ahead log into it.
func Checkpoint(path string) error {
	db, err := open(path, "")
	if err != nil {
		return err
	}
	_, err = db.Exec("PRAGMA journal_mode = DELETE")
	return errors.Join(err, db.Close())
}

// IsCorrupt reports whether the driver found the file damaged.
func IsCorrupt(err error) bool {
	var e *sqlite.Error
	return errors.As(err, &e) && (e.Code()&0xff == codes.SQLITE_CORRUPT || e.Code()&0xff == codes.SQLITE_NOTADB)
}

// Quote makes an identifier of a name.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
