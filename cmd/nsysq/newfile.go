package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/nsysq/nsysq/internal/files/output"
	"github.com/nsysq/nsysq/internal/files/scratch"
)

func existsError(path string) error {
	return fmt.Errorf("%s exists, and is left as it is; remove it, or choose another name with -o", path)
}

// writeNew makes a file that appears whole, and never in place of another.
func writeNew(path string, write func(path string) error) error {
	temporary, err := scratch.Track(func() (string, error) {
		return filepath.Join(filepath.Dir(path), ".nsysq-"+rand.Text()+".tmp"), nil
	})
	if err != nil {
		return err
	}
	defer scratch.Remove(temporary)
	if err := write(temporary); err != nil {
		return output.Explain(path, err)
	}
	// Unlike renaming, linking fails if the file has appeared meanwhile.
	err = os.Link(temporary, path)
	if errors.Is(err, fs.ErrExist) {
		return existsError(path)
	}
	if err != nil { // a file system without links
		err = os.Rename(temporary, path)
	}
	return output.Explain(path, err)
}
