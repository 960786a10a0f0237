// Package trace reads the SQLite export of an NVIDIA Nsight Systems capture. It hides the
// differences between versions, and never writes to or beside the file.
package trace

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/nsysq/nsysq/internal/files/scratch"
	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/trace/internal/btree"
)

// ErrNotExport is wrapped by the error for a readable file that is something else than an export.
var ErrNotExport = errors.New("not an Nsight Systems SQLite export")

const exportCure = "make one with: nsys export --type sqlite REPORT.nsys-rep"

// File is an open export.
type File struct {
	raw     *os.File
	pages   *btree.File // nil when only the driver can read the file
	db      *sql.DB
	path    string
	private string // folder of a copy, if one was needed
	tables  map[string]schemaEntry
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
	if f.path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	if f.raw, err = os.Open(f.path); err != nil {
		return err
	}
	stat, err := f.raw.Stat()
	if err != nil {
		return err
	}
	if stat.IsDir() {
		return errors.New("this is a folder; name an export in it")
	}
	head := make([]byte, 4096)
	n, err := f.raw.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if err := recognise(head[:n]); err != nil {
		return err
	}
	if logs := pendingLogs(f.path); len(logs) > 0 {
		err = f.applyLogs(logs)
	} else if f.pages, err = btree.Open(f.raw, stat.Size()); err == nil && !f.pages.UTF8 {
		f.pages = nil
	}
	if err != nil {
		return err
	}
	if f.db, err = sqlite.OpenImmutable(f.path); err != nil {
		return err
	}
	return f.readSchema()
}

// pendingLogs lists the suffixes of the non-empty logs without which the file is not up to date.
func pendingLogs(path string) (suffixes []string) {
	for _, suffix := range []string{"-wal", "-journal"} {
		if log, err := os.Stat(path + suffix); err == nil && log.Size() > 0 {
			suffixes = append(suffixes, suffix)
		}
	}
	return suffixes
}

// applyLogs switches to a private copy with its logs folded in. Opened in place,
// SQLite would either ignore them or write beside the input.
func (f *File) applyLogs(suffixes []string) (err error) {
	if f.private, err = scratch.Dir(); err != nil {
		return err
	}
	copied := filepath.Join(f.private, "export.sqlite")
	for _, suffix := range append(suffixes, "") {
		if err := copyFile(f.path+suffix, copied+suffix); err != nil {
			return fmt.Errorf("cannot copy it with its log (%s); set TMPDIR to a folder with room", err.Error())
		}
	}
	f.path = copied
	return sqlite.Checkpoint(copied)
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	target, err := os.Create(to)
	if err != nil {
		return errors.Join(err, source.Close())
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, source.Close(), target.Close())
}

// recognise tells an SQLite file from what people mistake for an export.
func recognise(head []byte) error {
	foreign := func(what, cure string) error { return fmt.Errorf("%s %w; %s", what, ErrNotExport, cure) }
	text := bytes.TrimLeft(head, "\ufeff \t\r\n")
	switch {
	case len(head) == 0:
		return errors.New("the file is empty; copy or export it again")
	case bytes.HasPrefix(head, []byte(btree.Magic)) || strings.HasPrefix(btree.Magic, string(head)):
		return nil
	case bytes.HasPrefix(text, []byte("version https://git-lfs")):
		return foreign("this is a Git LFS pointer,", "fetch the real file with: git lfs pull")
	case bytes.HasPrefix(head, []byte("NVR\x00")):
		return foreign("this is an Nsight Compute report,", "open it with ncu, or capture with: nsys profile --export sqlite PROGRAM")
	case bytes.HasPrefix(text, []byte("{")) || bytes.HasPrefix(text, []byte("[")):
		return foreign("this is JSON, such as a PyTorch profiler trace,", "open it in Perfetto, or capture with: nsys profile --export sqlite PROGRAM")
	}
	return foreign("this is", exportCure)
}

// explain adds the cure to errors that come from below.
func explain(err error) error {
	var pathError *fs.PathError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return cured{err, "no such file; check the path"}
	case errors.Is(err, fs.ErrPermission):
		return cured{err, "permission denied; make the file readable with chmod"}
	case errors.Is(err, btree.ErrTruncated), errors.Is(err, btree.ErrDamaged):
		return fmt.Errorf("the file is %w; copy or export it again", err)
	case sqlite.IsCorrupt(err):
		return fmt.Errorf("the file is damaged: %w; copy or export it again", err)
	case errors.As(err, &pathError):
		return fmt.Errorf("cannot read it: %w; check the path and the disk", pathError.Err)
	}
	return err
}

type cured struct {
	cause   error
	message string
}

func (c cured) Error() string { return c.message }
func (c cured) Unwrap() error { return c.cause }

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
