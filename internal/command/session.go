package command

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/files/output"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/nvtx"
	"github.com/nsysq/nsysq/trace"
)

// Session is one run of a command: its shared flags and its way to the outside.
type Session struct {
	Context context.Context
	Reading *Reading
	Stdin   io.Reader
	// Version is that of nsysq, for documents that state their method.
	Version string
	// Folder is where relative paths start, if not in the current folder.
	Folder string
	// Output is the file to be written, which must not be an input.
	Output string
	// Notice and Progress may be nil. They are called from several goroutines.
	Notice   func(text string)
	Progress func(what string, share float64)

	lock   sync.Mutex
	inputs []string
	read   []string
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

func (s *Session) paths(names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, s.Path(name))
	}
	return paths
}

func (s *Session) noticeRepeats(repeats []input.Repeat) {
	if len(repeats) > 0 {
		s.notice(input.DescribeRepeats(repeats))
	}
}

// distinctSides drops the arguments that are another form of an earlier one, as in `compare a.* b.*`. To compare a
// capture with itself, name it twice in the same way, or name no other.
func (s *Session) distinctSides(args []string) []string {
	var sides []string
	var repeats []input.Repeat
	for i, best := range input.BestForms(s.paths(args)) {
		if !slices.Contains(sides, args[best]) || slices.Contains(args[:i], args[i]) {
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

// Resolve turns files, folders and patterns into the names of exports. With none, it finds the only one here.
func (s *Session) Resolve(args []string) (names []string, err error) {
	if err := s.Reading.check(); err != nil {
		return nil, err
	}
	if len(args) == 0 {
		name, err := input.Only()
		if errors.Is(err, input.ErrSeveral) {
			err = UsageError{err}
		}
		if err != nil {
			return nil, err
		}
		s.notice("using " + name + ", the only export in this folder")
		args = []string{name}
	}
	names, repeats, err := input.Expand(s.paths(args))
	if err != nil {
		return nil, err
	}
	s.noticeRepeats(repeats)
	for i, path := range names {
		if err := s.Uses(path); err != nil {
			return nil, err
		}
		if relative, err := filepath.Rel(s.Folder, path); s.Folder != "" && err == nil && !slices.Contains(args, path) {
			names[i] = filepath.ToSlash(relative)
		}
	}
	s.inputs = append(s.inputs, names...)
	return names, nil
}

// Uses records a file that the answer depends on, and refuses one that the output would replace.
func (s *Session) Uses(path string) error {
	if s.Output != "" && (output.SameFile(path, s.Output) || output.SameFile(path+"-wal", s.Output) || path == input.Stdin && output.SameFile("/dev/stdin", s.Output)) {
		return fmt.Errorf("will not write over %s, which is an input; choose another output name", s.Output)
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	s.read = append(s.read, path)
	return nil
}

// One resolves the arguments of a command that takes a single export.
func (s *Session) One(args []string) (string, error) {
	names, err := s.Resolve(args)
	if err == nil && len(names) > 1 {
		err = Usagef("this command takes one export, and got %d (%s); name one", len(names), human.List(names, 6))
	}
	if err != nil {
		return "", err
	}
	return names[0], nil
}

// Open opens an export without loading it.
func (s *Session) Open(name string) (*input.Export, error) {
	export, err := input.Open(s.Context, s.Path(name), input.Options{Nsys: s.Reading.nsys, MaxBytes: s.Reading.maxSize.Is, Stdin: s.Stdin, Notice: s.notice})
	if err != nil {
		return nil, named(name, err)
	}
	if err := s.Uses(export.Read); err != nil {
		return nil, errors.Join(err, export.Close())
	}
	return export, nil
}

func named(name string, err error) error {
	if name == input.Stdin {
		name = "standard input"
	}
	return fmt.Errorf("%s: %w", name, err)
}

// Load reads an export and applies the selection.
func (s *Session) Load(name string, needs Needs) (*Capture, error) {
	export, err := s.Open(name)
	if err != nil {
		return nil, err
	}
	defer export.Close()
	return s.LoadFrom(export, name, needs)
}

// bytesPerEvent is more address space than any analysis takes for an event with a folded name.
const bytesPerEvent = 100

// LoadFrom is Load for an export that is open.
func (s *Session) LoadFrom(export *input.Export, name string, needs Needs) (*Capture, error) {
	r := s.Reading
	// The runtime reserves address space in 64 MB steps, and for each thread's stack.
	fitting := max((input.MemoryLeft()-192<<20)/bytesPerEvent, 100_000)
	// Even counting the events takes memory, in proportion to the file.
	if stat, err := os.Stat(export.Path()); err == nil && fitting < stat.Size()/(50*bytesPerEvent) {
		return nil, named(name, errors.New("it is too large for the memory that ulimit -v allows; raise that limit"))
	}
	options := trace.Options{Parts: needs.Parts, Fold: r.folder(), MaxEvents: min(int64(r.maxEvents.Is), fitting), MaxNameBytes: r.maxName.Is}
	choices := r.modelOptions()
	if needs.AsNsys && !r.fold.Given {
		options.Fold = nil
	}
	if needs.AsNsys && !r.scope.Given {
		choices.Scope = model.Thread
	}
	if needs.LinkBackward {
		choices.LinkBackward = func(name []byte) []byte { return name }
		if options.Fold != nil {
			choices.LinkBackward, options.Fold = options.Fold, keepSeq
		}
	}
	if s.Progress != nil {
		options.Progress = func(share float64) { s.Progress(name, share) }
	}
	t, err := export.Load(s.Context, options)
	var limit *trace.LimitError
	switch {
	case errors.As(err, &limit) && limit.Events && limit.Limit == fitting:
		return nil, named(name, fmt.Errorf("%w, too many for the memory that ulimit -v allows; raise that limit", err))
	case errors.As(err, &limit) && limit.Events:
		return nil, named(name, fmt.Errorf("%w; if that is right, raise --max-events", err))
	case errors.As(err, &limit):
		return nil, named(name, fmt.Errorf("%w; if that is right, raise --max-name", err))
	case err != nil:
		return nil, named(name, err)
	}
	c := &Capture{Name: name, selection: r.describe(), Fold: r.fold.Is, path: s.Path}
	var tooDeep bool
	parallel.Do(func() { c.Model, err = model.New(t, choices) }, func() { tooDeep = model.DeeperThan(t, r.maxDepth.Is) })
	if tooDeep {
		err = fmt.Errorf("its ranges nest more than %d deep; if that is right, raise --max-depth", r.maxDepth.Is)
	}
	if err != nil {
		return nil, named(name, err)
	}
	return c, nil
}

var seqSuffix = regexp.MustCompile(`, (stashed )?seq = \d+`)

// keepSeq cuts the suffixes of a name but for its seq, which linking needs.
func keepSeq(name []byte) []byte {
	folded := nvtx.FoldSuffixes(name)
	if rest := name[len(folded):]; bytes.Contains(rest, []byte("seq = ")) {
		return append(folded, seqSuffix.Find(rest)...)
	}
	return folded
}

// Capture is a loaded export.
type Capture struct {
	Name string
	*model.Model
	// Fold is the value of --fold.
	Fold      string
	selection string
	path      func(name string) string
}

// Attribution is the capture as the public packages take it.
func (c *Capture) Attribution() *nvtx.Attribution { return (*nvtx.Attribution)(model.Wrap(c.Model)) }

// With is the same export under another selection.
func (c *Capture) With(m *model.Model) *Capture {
	other := *c
	other.Model = m
	return &other
}

// AllWarnings are the warnings of an answer that is about ranges.
func (c *Capture) AllWarnings() []diag.Remark { return warningsOf(c.Warnings(), c.RangeWarnings()) }

// headline names the capture and what is selected, before some facts.
func (c *Capture) headline(facts ...string) string {
	parts := []string{filepath.Base(c.Name)}
	if c.Name == input.Stdin {
		parts[0] = "standard input"
	}
	parts = append(append(parts, c.selection), facts...)
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " · ")
}

func (c *Capture) answer(a Analyser) (*table.Result, error) {
	result, err := a.Analyse(c)
	if err != nil {
		return nil, named(c.Name, err)
	}
	for _, t := range result.Tables {
		t.Origin = c.Origin
	}
	return result, nil
}

// warning is the form that both the public and the internal packages give one.
type warning interface {
	~struct {
		Code    string `json:"code"`
		Message string `json:"message"`
	}
}

func warningsOf[W warning](lists ...[]W) (all []diag.Remark) {
	for _, w := range slices.Concat(lists...) {
		all = append(all, diag.Remark{Code: diag.Code(model.Warning(w).Code), Message: model.Warning(w).Message})
	}
	return all
}
