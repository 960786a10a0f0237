package trace

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/internal/files/scratch"
)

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
func (f *File) applyLogs(suffixes []string) error {
	folder, err := scratch.Dir()
	f.private = folder
	if err != nil {
		return err
	}
	copied := filepath.Join(f.private, "export.sqlite")
	for _, suffix := range append(suffixes, "") {
		if err := copyFile(f.path+suffix, copied+suffix); err != nil {
			// The cause is not wrapped, or explain would blame the input for it.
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
