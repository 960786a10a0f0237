// Package output writes files so that they appear whole or not at all, and never in place of a capture.
package output

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/files/scratch"
)

// pending is a finished temporary file.
type pending struct{ path, target, temporary string }

// Write replaces the file at path by what write produces.
func Write(path string, write func(io.Writer) error) error {
	var b Batch
	defer b.Discard()
	if err := b.Add(path, write); err != nil {
		return err
	}
	return b.Commit()
}

// Batch is files of which none is put in place before all are written. Add is safe for concurrent use.
type Batch struct {
	lock  sync.Mutex
	files []*pending
}

// Add writes what is to become the file at path. A device, a pipe or an open descriptor is written at once.
func (b *Batch) Add(path string, write func(io.Writer) error) error {
	if err := Check(path); err != nil {
		return err
	}
	inPlace, err := writeInPlace(path, write)
	if inPlace {
		return err
	}
	p, err := prepare(path, write)
	if err != nil {
		return err
	}
	b.lock.Lock()
	defer b.lock.Unlock()
	b.files = append(b.files, p)
	return nil
}

// Commit puts the files in place, in the order in which they were added.
func (b *Batch) Commit() error {
	for _, p := range b.files {
		if err := os.Rename(p.temporary, p.target); err != nil {
			return Explain(p.path, err)
		}
	}
	return nil
}

// Discard removes whatever was not committed.
func (b *Batch) Discard() {
	for _, p := range b.files {
		scratch.Remove(p.temporary)
	}
}

func prepare(path string, write func(io.Writer) error) (*pending, error) {
	p := &pending{path: path, target: path}
	old, err := os.Stat(path)
	if err == nil {
		if p.target, err = filepath.EvalSymlinks(path); err != nil {
			return nil, Explain(path, err)
		}
	}
	var file *os.File
	// The dot hides it from the globs of programs that read the folder meanwhile.
	p.temporary, err = scratch.Track(func() (name string, err error) {
		name = filepath.Join(filepath.Dir(p.target), ".nsysq-"+rand.Text()+".tmp")
		file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		return name, err
	})
	if err != nil {
		return nil, Explain(path, err)
	}
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		scratch.Remove(p.temporary)
		return nil, Explain(path, err)
	}
	return p, nil
}

// Check refuses a path that holds a capture. Every write does so itself; a command calls it to fail early.
func Check(path string) error {
	if what := input.Recognise(path); what != "" {
		return fmt.Errorf("will not write over %s, which is %s; choose another output name", path, what)
	}
	return nil
}

// Explain adds the cure to an error of writing. Other errors pass as they are.
func Explain(path string, err error) error {
	if sqlite.IsOutOfRoom(err) {
		return fmt.Errorf("cannot write %s: %w; free some space, or choose another place with -o",
			path, sqlite.ErrNoRoom)
	}
	var errno syscall.Errno
	if !errors.As(err, &errno) {
		return err
	}
	cure := "choose another place with -o"
	switch {
	case errno == syscall.ENOSPC || errno == syscall.EDQUOT || errno == syscall.EFBIG:
		cure = "free some space, or " + cure
	case errno == syscall.EBADF:
		cure = "open that descriptor for writing, or " + cure
	case errors.Is(err, fs.ErrNotExist):
		cure = "create its folder first"
	}
	return fmt.Errorf("cannot write %s: %w; %s", path, errno, cure)
}

// SameFile reports whether two paths, however spelled, are one existing file.
func SameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}
