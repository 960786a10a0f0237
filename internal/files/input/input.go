// Package input turns what users name (an export, a compressed one, a pipe, a report) into an open export.
package input

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/nsysq/nsysq/internal/files/scratch"
	"github.com/nsysq/nsysq/trace"
)

// Stdin is the name of standard input.
const Stdin = "-"

// sniffSize is enough of a file's start to tell an export, a report and compressed data apart.
const sniffSize = 64

// privateName is the name of an export in its temporary folder.
const privateName = "export.sqlite"

// Options say how inputs are reached.
type Options struct {
	// Nsys is the user's own nsys, or "" for the one on PATH.
	Nsys string
	// MaxBytes bounds a decompressed or piped export.
	MaxBytes int64
	// Stdin is read for the name "-".
	Stdin io.Reader
	// Notice is told what was read in place of the file named.
	Notice func(string)
}

// Export is an open export and the temporary files behind it.
type Export struct {
	*trace.File
	// Read is the user's file that the events come from.
	Read string
	// private is the temporary folder of an unpacked or newly made export, if there is one.
	private string
}

// Close releases the export and removes its temporary files.
func (e *Export) Close() (err error) {
	if e.File != nil {
		err = e.File.Close()
	}
	scratch.Remove(e.private)
	return err
}

// Open opens an export by its content. Its errors give the cause and the cure, but not the name.
func Open(ctx context.Context, name string, o Options) (*Export, error) {
	e := &Export{Read: name}
	path, err := e.locate(ctx, name, o)
	if err == nil {
		e.File, err = trace.Open(path)
	}
	if err != nil {
		_ = e.Close()
		if e.Read != name {
			err = fmt.Errorf("%s: %w", e.Read, err)
		}
		return nil, err
	}
	return e, nil
}

// locate returns the path of a plain file. Whatever is wrong with one, trace.Open will say.
func (e *Export) locate(ctx context.Context, name string, o Options) (string, error) {
	if name == Stdin {
		return e.unpack(o.Stdin, o.MaxBytes)
	}
	file, err := os.Open(name)
	if err != nil {
		return name, nil //nolint:nilerr // trace.Open explains it
	}
	defer file.Close()
	if isStream(file) {
		return e.unpack(file, o.MaxBytes)
	}
	content := bufio.NewReader(file)
	head, _ := content.Peek(sniffSize)
	switch {
	case isCompressed(head):
		return e.unpack(content, o.MaxBytes)
	case isReport(name, head):
		return e.fromReport(ctx, name, o)
	}
	return name, nil
}

// isStream reports whether a file can be read only once and in order, which SQLite cannot work with.
func isStream(file *os.File) bool {
	stat, err := file.Stat()
	return err == nil && stat.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice|fs.ModeSocket) != 0
}
