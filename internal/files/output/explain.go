package output

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/nsysq/nsysq/internal/base/sqlite"
)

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
