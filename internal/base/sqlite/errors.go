package sqlite

import (
	"errors"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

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
	if !errors.As(err, &e) {
		return false
	}
	primary := e.Code() & 0xff // the higher bits only say more exactly what is wrong
	return primary == codes.SQLITE_CORRUPT || primary == codes.SQLITE_NOTADB
}
