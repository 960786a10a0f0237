package trace

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/internal/files/scratch"
	"github.com/nsysq/nsysq/trace/internal/btree"
)

// File is an open export.
type File struct {
	raw     *os.File
	pages   *btree.File // nil when only the driver can read the file
	db      *sql.DB
	path    string
	private string                 // folder of a copy, if one was needed
	tables  map[string]schemaEntry // by name in lower case
}

// Open opens an export for reading. Its errors give the cause and the cure, but not the path.
func Open(path string) (*File, error) {
	f := &File{}
	if err := f.open(path); err != nil {
		_ = f.Close()
		return nil, explain(err)
	}
	return f, nil
}

func (f *File) open(path string) (err error) {
	// SQLite keeps its log beside the file itself, not beside a link to it.
	f.path, err = filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	f.raw, err = os.Open(f.path)
	if err != nil {
		return err
	}
	size, err := inspect(f.raw)
	if err != nil {
		return err
	}
	if logs := pendingLogs(f.path); len(logs) > 0 {
		err = f.applyLogs(logs)
	} else {
		err = f.openPages(size)
	}
	if err != nil {
		return err
	}
	f.db, err = sqlite.OpenImmutable(f.path)
	if err != nil {
		return err
	}
	return f.readSchema()
}

// inspect returns the size of a file, if it looks like an SQLite database.
func inspect(file *os.File) (size int64, err error) {
	stat, err := file.Stat()
	if err != nil {
		return 0, err
	}
	if stat.IsDir() {
		return 0, errors.New("this is a folder; name an export in it")
	}
	const headBytes = 4096
	head := make([]byte, headBytes)
	n, err := file.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	return stat.Size(), recognise(head[:n])
}

// openPages checks the file's header, and lets the page scanner read the file if it can.
func (f *File) openPages(size int64) error {
	pages, err := btree.Open(f.raw, size)
	if err != nil {
		return err
	}
	if pages.UTF8 {
		f.pages = pages
	}
	return nil
}

// Path is the SQLite file that is read: the one opened, or a private copy that lasts until Close.
func (f *File) Path() string { return f.path }

// Close releases the file. A loaded Trace stays valid.
func (f *File) Close() (err error) {
	if f.db != nil {
		err = f.db.Close()
	}
	if f.raw != nil {
		err = errors.Join(err, f.raw.Close())
	}
	scratch.Remove(f.private)
	return err
}

// Read opens an export, loads it and closes it.
func Read(ctx context.Context, path string, options Options) (*Trace, error) {
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	t, err := f.Load(ctx, options)
	return t, errors.Join(err, f.Close())
}
