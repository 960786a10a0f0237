// Package session turns a command's arguments into loaded captures, and keeps track of which files were read.
package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/files/output"
	"github.com/nsysq/nsysq/internal/symbol"
)

// Session is one run of a command: how it reads exports, and its way to the outside.
type Session struct {
	Context  context.Context
	Settings Settings
	Stdin    io.Reader
	// Version is that of nsysq, for documents that state their method.
	Version string
	// Folder is where relative paths start, if not in the current folder.
	Folder string
	// Output is the file to be written, which must not be an input.
	Output string
	// ForPeople is set if people read the answer, and no program.
	ForPeople bool
	// Notice and Progress may be nil. They are called from several goroutines.
	Notice   func(text string)
	Progress func(what string, share float64)

	inputs []string
	// labels are those that the user gave, and titles what is shown, for every input.
	labels, titles map[string]string
	lock           sync.Mutex // for read and loops
	read           []string
	loops          []LoopUse
	ofRuns         bool
	// supply, unless it is zero, stands in for what the system reports.
	supply supply
}

// Naming is the form of kernels' names unless the user chooses one. Programs rely on the short one.
func (s *Session) Naming() symbol.Naming {
	if s.ForPeople {
		return symbol.Distinct
	}
	return symbol.Short
}

// Inputs lists the exports that were named, in order.
func (s *Session) Inputs() []string { return s.inputs }

// FilesRead lists the paths of all files that the answer depends on.
func (s *Session) FilesRead() []string { return slices.Compact(slices.Sorted(slices.Values(s.read))) }

func (s *Session) notice(text string) {
	if s.Notice != nil {
		s.Notice(text)
	}
}

// Path is where the file with that name is.
func (s *Session) Path(name string) string {
	if s.Folder == "" || name == input.Stdin || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Folder, name)
}

func (s *Session) paths(names []string) []string {
	var paths []string
	for _, name := range names {
		paths = append(paths, s.Path(name))
	}
	return paths
}

// Resolve turns files, folders and patterns into the names of exports. With none, it finds the only one here.
// Each may have a label in front, as in before=run1.sqlite.
func (s *Session) Resolve(args []string) ([]string, error) {
	if len(args) == 0 {
		only, err := s.onlyExport()
		if err != nil {
			return nil, err
		}
		args = []string{only}
	}
	args = s.unlabelled(args)
	paths, repeats, err := input.Expand(s.paths(args))
	if err != nil {
		return nil, err
	}
	s.noticeRepeats(repeats)
	var names []string
	for _, path := range paths {
		if err := s.Uses(path); err != nil {
			return nil, err
		}
		names = append(names, s.nameOf(path, args))
	}
	s.inputs = append(s.inputs, names...)
	s.relabel()
	return names, nil
}

func (s *Session) onlyExport() (string, error) {
	name, err := input.Only()
	if errors.Is(err, input.ErrSeveral) {
		return "", diag.AsUsage(err)
	}
	if err != nil {
		return "", err
	}
	s.notice("using " + name + ", the only export in this folder")
	return name, nil
}

// nameOf undoes Path, so that no output depends on where Folder is. A path that the user typed stays as it is.
func (s *Session) nameOf(path string, typed []string) string {
	if s.Folder == "" || slices.Contains(typed, path) {
		return path
	}
	relative, err := filepath.Rel(s.Folder, path)
	if err != nil {
		return path
	}
	return filepath.ToSlash(relative)
}

// One resolves the arguments of a command that takes a single export.
func (s *Session) One(args []string) (string, error) {
	names, err := s.Resolve(args)
	if err != nil {
		return "", err
	}
	if len(names) > 1 {
		return "", diag.Usagef("this command takes one export, and got %d (%s); name one",
			len(names), human.List(names, 6))
	}
	return names[0], nil
}

// DistinctSides drops the arguments that are another form of an earlier one, as in `compare a.* b.*`.
// To compare a capture with itself, name it twice in the same way, or name no other.
func (s *Session) DistinctSides(args []string) []string {
	var sides []string
	var repeats []input.Repeat
	for i, best := range input.BestForms(s.paths(args)) { // one with a label is no file, and so stays
		typedTwice := slices.Contains(args[:i], args[i])
		if !slices.Contains(sides, args[best]) || typedTwice {
			sides = append(sides, args[best])
		}
		if args[i] != args[best] {
			repeats = append(repeats, input.Repeat{Path: s.Path(args[i]), Read: s.Path(args[best])})
		}
	}
	if len(sides) < 2 {
		return args
	}
	s.noticeRepeats(repeats)
	return sides
}

func (s *Session) noticeRepeats(repeats []input.Repeat) {
	if len(repeats) > 0 {
		s.notice(input.DescribeRepeats(repeats))
	}
}

// Uses records a file that the answer depends on, and refuses one that the output would replace.
func (s *Session) Uses(path string) error {
	if s.wouldReplace(path) {
		return fmt.Errorf("will not write over %s, which is an input; choose another output name", s.Output)
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	s.read = append(s.read, path)
	return nil
}

func (s *Session) wouldReplace(path string) bool {
	if s.Output == "" {
		return false
	}
	files := []string{path, path + "-wal"} // the log holds rows too
	if path == input.Stdin {
		files = append(files, "/dev/stdin")
	}
	return slices.ContainsFunc(files, func(file string) bool { return output.SameFile(file, s.Output) })
}
