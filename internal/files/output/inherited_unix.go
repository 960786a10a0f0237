//go:build unix

package output

import (
	"os"

	"golang.org/x/sys/unix"
)

// inherited duplicates a descriptor that the program was started with, and so shares its offset and mode.
func inherited(descriptor int, name string) (*os.File, error) {
	flags, err := unix.FcntlInt(uintptr(descriptor), unix.F_GETFD, 0)
	if err != nil {
		return nil, err
	}
	// Go marks all that it opens, so this number is a file of nsysq's own and not what the user means.
	if flags&unix.FD_CLOEXEC != 0 {
		return nil, unix.EBADF
	}
	duplicate, err := unix.FcntlInt(uintptr(descriptor), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(duplicate), name), nil
}
