package trace

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/trace/internal/btree"
)

// ErrNotExport is wrapped by the error for a readable file that is something else than an export.
var ErrNotExport = errors.New("not an Nsight Systems SQLite export")

const (
	exportCure     = "make one with: nsys export --type sqlite REPORT.nsys-rep"
	captureCommand = "nsys profile --export sqlite PROGRAM"
)

// notExport completes a sentence such as "this is JSON,".
func notExport(what, cure string) error { return fmt.Errorf("%s %w; %s", what, ErrNotExport, cure) }

// recognise tells an SQLite file, by its first bytes, from what people mistake for an export.
func recognise(head []byte) error {
	text := bytes.TrimLeft(head, "\ufeff \t\r\n")
	switch {
	case len(head) == 0:
		return errors.New("the file is empty; copy or export it again")
	case bytes.HasPrefix(head, []byte(btree.Magic)):
		return nil
	case strings.HasPrefix(btree.Magic, string(head)): // it will be reported as truncated
		return nil
	case bytes.HasPrefix(text, []byte("version https://git-lfs")):
		return notExport("this is a Git LFS pointer,", "fetch the real file with: git lfs pull")
	case bytes.HasPrefix(head, []byte("NVR\x00")):
		return notExport("this is an Nsight Compute report,", "open it with ncu, or capture with: "+captureCommand)
	case bytes.HasPrefix(text, []byte("{")), bytes.HasPrefix(text, []byte("[")):
		return notExport("this is JSON, such as a PyTorch profiler trace,",
			"open it in Perfetto, or capture with: "+captureCommand)
	}
	return notExport("this is", exportCure)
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

// cured rewords an error, and keeps it for errors.Is.
type cured struct {
	cause   error
	message string
}

func (c cured) Error() string { return c.message }
func (c cured) Unwrap() error { return c.cause }
