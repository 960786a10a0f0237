package output

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
)

// Stream writes to a file that is open already. A reader that has left, as head does, is no failure: the
// command goes on to its verdict.
func Stream(name string, file *os.File, write func(io.Writer) error) error {
	err := write(file)
	if IsClosedPipe(err) {
		return nil
	}
	return Explain(name, err)
}

// IsClosedPipe reports whether a write failed because nothing reads the pipe any more.
func IsClosedPipe(err error) bool {
	const windowsNoData = syscall.Errno(232)
	return errors.Is(err, syscall.EPIPE) || errors.Is(err, windowsNoData)
}

// writeInPlace writes to a path that cannot be replaced by a new file, and reports whether it is one. That is a
// device, a pipe, or a file that the shell has opened: replacing the log of `>> log.txt` would lose what it holds.
func writeInPlace(path string, write func(io.Writer) error) (inPlace bool, err error) {
	process, descriptor := namedDescriptor(path)
	stat, statErr := os.Stat(path)
	var file *os.File
	switch {
	case process == os.Getpid():
		file, err = inherited(descriptor, path)
	case isOpenAs(stat, os.Stdout):
		return true, Stream(path, os.Stdout, write)
	case isOpenAs(stat, os.Stderr):
		return true, Stream(path, os.Stderr, write)
	case statErr == nil && !stat.Mode().IsRegular():
		file, err = os.OpenFile(path, os.O_WRONLY, 0)
	case process != 0: // another's descriptor cannot be shared
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	default:
		return false, nil
	}
	if err != nil {
		return true, Explain(path, err)
	}
	err = Stream(path, file, write)
	return true, errors.Join(err, Explain(path, file.Close()))
}

// isOpenAs reports whether a regular file is the one that is open.
func isOpenAs(stat os.FileInfo, file *os.File) bool {
	opened, err := file.Stat()
	return err == nil && stat != nil && stat.Mode().IsRegular() && os.SameFile(stat, opened)
}

var descriptorPath = regexp.MustCompile(`^/(?:dev|proc/(\d+)(?:/task/\d+)?)/fd/(\d{1,9})$`)

// namedDescriptor finds the process and the descriptor that a path stands for; the process is 0 if there is none.
// It follows one link at a time, since the last one leads past the descriptor to its file:
//
//	out.csv → /dev/stdout → /proc/self/fd/1, which is /proc/4711/fd/1 → /home/me/log.txt
func namedDescriptor(path string) (process, descriptor int) {
	const mostLinks = 40
	for range mostLinks {
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil {
			break
		}
		path, err = filepath.Abs(filepath.Join(folder, name))
		if err != nil {
			break
		}
		if match := descriptorPath.FindStringSubmatch(path); match != nil {
			process = os.Getpid()
			if match[1] != "" {
				process, _ = strconv.Atoi(match[1])
			}
			descriptor, _ = strconv.Atoi(match[2])
			return process, descriptor
		}
		path, err = os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(path) {
			path = folder + string(filepath.Separator) + path // Join would resolve ".." without the links
		}
	}
	return 0, 0
}
