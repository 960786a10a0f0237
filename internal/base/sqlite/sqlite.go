// Package sqlite opens databases through the pure-Go driver in the few ways that nsysq needs.
package sqlite

import (
	"database/sql"
	"errors"
	"fmt"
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

// ErrNoRoom words what IsOutOfRoom finds. SQLite does not pass on the system's own error.
var ErrNoRoom = errors.New("the disk is full, or a quota or the limit of `ulimit -f` is reached")

// IsOutOfRoom reports whether the driver could not write to a file that it had opened.
func IsOutOfRoom(err error) bool {
	var e *sqlite.Error
	if !errors.As(err, &e) {
		return false
	}
	switch e.Code() {
	case codes.SQLITE_FULL, codes.SQLITE_IOERR_WRITE, codes.SQLITE_IOERR_FSYNC, codes.SQLITE_IOERR_TRUNCATE,
		codes.SQLITE_IOERR_SHMSIZE:
		return true
	}
	return false
}

// IsCorrupt reports whether the driver found the file damaged.
func IsCorrupt(err error) bool {
	var e *sqlite.Error
	return errors.As(err, &e) && (e.Code()&0xff == codes.SQLITE_CORRUPT || e.Code()&0xff == codes.SQLITE_NOTADB)
}

// Quote makes an identifier of a name.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
