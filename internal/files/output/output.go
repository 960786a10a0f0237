// Package output writes files so that they appear whole or not at all, and never in place of a capture.
package output

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/files/scratch"
)

// pending is a finished temporary file.
type pending struct {
	path      string // as the user wrote it
	target    string // the file to replace: a link stays, and what it leads to changes
	temporary string
}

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
		return Explain(path, err)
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

// prepare writes a temporary file beside the one to replace, since only a rename within a file system is atomic.
func prepare(path string, write func(io.Writer) error) (*pending, error) {
	target := path
	old, err := os.Stat(path)
	if err == nil {
		target, err = filepath.EvalSymlinks(path)
		if err != nil {
			return nil, err
		}
	}
	file, err := createTemporary(filepath.Dir(target))
	if err != nil {
		return nil, err
	}
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	if err := writeAndClose(file, write); err != nil {
		scratch.Remove(file.Name())
		return nil, err
	}
	return &pending{path: path, target: target, temporary: file.Name()}, nil
}

// createTemporary gives the file the usual mode, where os.CreateTemp would make it private.
func createTemporary(folder string) (*os.File, error) {
	// The dot hides it from the globs of programs that read the folder meanwhile.
	name := filepath.Join(folder, ".nsysq-"+rand.Text()+".tmp")
	var file *os.File
	_, err := scratch.Track(func() (_ string, err error) {
		file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		return name, err
	})
	return file, err
}

func writeAndClose(file *os.File, write func(io.Writer) error) error {
	err := write(file)
	if err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// Check refuses a path that holds a capture. Every write does so itself; a command calls it to fail early.
func Check(path string) error {
	if what := input.Recognise(path); what != "" {
		return fmt.Errorf("will not write over %s, which is %s; choose another output name", path, what)
	}
	return nil
}

// SameFile reports whether two paths, however spelled, are one existing file.
func SameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}
