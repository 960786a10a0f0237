package session

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session/prepare"
	"github.com/nsysq/nsysq/trace"
)

const stdinName = "standard input"

// About says which export an error is about. It leaves nil as it is.
func About(name string, err error) error {
	if err == nil {
		return nil
	}
	if name == input.Stdin {
		name = stdinName
	}
	return fmt.Errorf("%s: %w", name, err)
}

// Open opens an export without loading it.
func (s *Session) Open(name string) (*input.Export, error) {
	export, err := input.Open(s.Context, s.Path(name), input.Options{
		Nsys:     s.Settings.Nsys,
		MaxBytes: s.Settings.Limits.Bytes,
		Stdin:    s.Stdin,
		Notice:   s.notice,
	})
	if err != nil {
		return nil, About(name, err)
	}
	if err := s.Uses(export.Read); err != nil {
		return nil, errors.Join(err, export.Close())
	}
	return export, nil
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

// LoadFrom is Load for an export that is open.
func (s *Session) LoadFrom(export *input.Export, name string, needs Needs) (*Capture, error) {
	choices := s.Settings.meeting(needs)
	choices.Selection = choices.Selection.Earlier(needs.Began[name])
	options := trace.Options{Parts: needs.Parts, Fold: choices.FoldOnLoad()}
	options.PackRanges = len(s.Settings.IgnoredDomains) == 0 // dropping those would unpack them again
	if s.Settings.Steps.Narrows() {
		options.Parts |= loop.Parts
	}
	if s.Progress != nil {
		options.Progress = func(share float64) { s.Progress(name, share) }
	}
	capture, err := s.loadEnough(&request{export: export, name: name, options: options, choices: choices}, needs)
	if err == nil {
		err = capture.selectSteps(needs, s.noteLoop)
	}
	if err != nil {
		return nil, About(name, err)
	}
	return capture, nil
}

// loadAs gives a capture that has its Unskipped model, and not yet its steps.
func (s *Session) loadAs(r *request) (*Capture, error) {
	t, err := s.loadWithinLimits(r)
	if err != nil {
		return nil, err
	}
	releaseScraps(t)
	capture := &Capture{
		Name:     r.name,
		Title:    s.Title(r.name),
		Selected: s.Settings.Selected,
		Steps:    s.Settings.Steps,
		Naming:   s.Naming(),
	}
	capture.ignoreDomains(t, s.Settings.IgnoredDomains)
	mostDepth := s.Settings.Limits.Depth
	var tooDeep bool
	parallel.Do(
		func() { capture.Unskipped, err = prepare.Model(t, r.choices) },
		func() { tooDeep = model.DeeperThan(t, mostDepth) },
	)
	if tooDeep {
		return nil, fmt.Errorf("its ranges nest more than %d deep; if that is right, raise --max-depth", mostDepth)
	}
	return capture, err
}

// releaseScraps frees what the loader sorted and linked with, a tenth of a trace, for the analysis to use.
// The collector would not run until that had taken its own memory on top.
func releaseScraps(t *trace.Trace) {
	const leastOps = 1 << 19 // with fewer, the scraps are a few megabytes
	if len(t.Ops) >= leastOps {
		runtime.GC()
	}
}

// Under ulimit -v, running out of memory would crash the runtime, so the events that fit are estimated first.
const (
	// bytesPerEvent is more address space than any analysis takes for an event with a folded name.
	bytesPerEvent = 100
	// runtimeReserve is for the runtime, which takes address space in 64 MB steps, and for each thread's stack.
	runtimeReserve = 192 << 20
	// leastFitting is how many events are tried however little seems left.
	leastFitting = 100_000
	// Even counting the events takes memory: a byte for this many of the file.
	fileBytesPerCountingByte = 50
)

func (s *Session) loadWithinLimits(r *request) (*trace.Trace, error) {
	fitting := max((input.MemoryLeft()-runtimeReserve)/bytesPerEvent, leastFitting)
	stat, err := os.Stat(r.export.Path())
	if err == nil && fitting < stat.Size()/(fileBytesPerCountingByte*bytesPerEvent) {
		return nil, errors.New("it is too large for the memory that ulimit -v allows; raise that limit")
	}
	options := r.options
	options.MaxEvents = min(int64(s.Settings.Limits.Events), fitting)
	options.MaxNameBytes = s.Settings.Limits.NameBytes
	t, err := r.export.Load(s.Context, options)
	limit, exceeded := errors.AsType[*trace.LimitError](err)
	if !exceeded {
		return t, err
	}
	if !limit.Events {
		return nil, fmt.Errorf("%w; if that is right, raise --max-name", err)
	}
	if options.Window != nil {
		err = fmt.Errorf("%w that the window needs", err)
	}
	if limit.Limit == fitting {
		return nil, fmt.Errorf("%w, too many for the memory that ulimit -v allows; raise that limit. %s",
			err, r.windowCure())
	}
	return nil, fmt.Errorf("%w; if that is right, raise --max-events. %s", err, r.windowCure())
}
