package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/sync/semaphore"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/table"
)

// Batch holds the flags of a command that reads many exports.
type Batch struct {
	keepGoing bool
	memory    *flagtype.Value[int64]
}

// NewBatch declares them.
func NewBatch(flags *pflag.FlagSet) *Batch {
	b := &Batch{}
	flags.BoolVar(&b.keepGoing, "keep-going", false, "report the other exports when one is bad; the exit code is still 1")
	section(flags, InputSection, func(flags *pflag.FlagSet) {
		b.memory = flagtype.Size(flags, "memory", "64MB", "read exports at the same time while they fit in this; a larger one is read alone")
	})
	return b
}

// Failures are the bad exports that --keep-going passed over.
type Failures []diag.Remark

// Report makes the result say so, and exit with a failure.
func (f Failures) Report(r *table.Result) {
	if len(f) == 0 {
		return
	}
	var names []string
	for _, w := range f {
		names = append(names, w.Source)
		r.Notes = append(r.Notes, fmt.Sprintf("Left out %s: %s", w.Source, w.Message))
	}
	r.Warnings = append(r.Warnings, f...)
	r.Exit, r.Verdict = ExitFailure, fmt.Sprintf("left out %s that could not be read: %s", human.Plural(len(f), "export"), human.List(names, 20))
}

// ForEach computes something from each export, a few at a time, and hands the results to use in the
// order of the names. What compute returns must not refer to the capture, or its memory is not freed.
func ForEach[T any](s *Session, b *Batch, names []string, needs Needs, compute func(*Capture) (T, error), use func(name string, result T)) (Failures, error) {
	type outcome struct {
		result T
		err    error
	}
	limit := int64(64 << 20)
	if b != nil {
		limit = b.memory.Is
	}
	ctx, cancel := context.WithCancel(s.Context)
	var running parallel.Group
	defer running.Wait()
	defer cancel()
	outcomes := make(chan chan outcome, parallel.Workers())
	running.Go(func() {
		defer close(outcomes)
		budget := semaphore.NewWeighted(limit)
		for _, name := range names {
			weight, done := expectedMemory(s.Path(name), limit), make(chan outcome, 1)
			if budget.Acquire(ctx, weight) != nil {
				return
			}
			running.Go(func() {
				defer budget.Release(weight)
				defer close(done)
				var o outcome
				var c *Capture
				if c, o.err = s.Load(name, needs); o.err == nil {
					o.result, o.err = compute(c)
				}
				if done <- o; weight > limit/4 {
					runtime.GC() // so that the next export reuses this one's memory
				}
			})
			select {
			case outcomes <- done:
			case <-ctx.Done():
				return
			}
		}
	})
	var failures Failures
	var first error
	next := 0
	for done := range outcomes {
		o, finished := <-done
		if !finished {
			return nil, nil // it panicked, and the deferred Wait raises that here
		}
		name := names[next]
		next++
		switch {
		case o.err == nil:
			use(name, o.result)
		case b == nil || !b.keepGoing || errors.As(o.err, new(UsageError)):
			return nil, o.err
		default:
			if failures = append(failures, diag.Remark{Code: "bad-input", Message: strings.TrimPrefix(o.err.Error(), name+": "), Source: name}); first == nil {
				first = o.err
			}
		}
	}
	if len(failures) == len(names) {
		return nil, first
	}
	return failures, s.Context.Err()
}

// expectedMemory is what loading an export takes, up to the limit. Only a plain export's size tells.
func expectedMemory(path string, limit int64) int64 {
	stat, err := os.Stat(path)
	if err != nil || !strings.HasSuffix(strings.ToLower(path), ".sqlite") {
		return limit
	}
	return min(stat.Size()/2+4<<20, limit)
}

// eachCapture runs a PerCapture command on one export or many.
func (c *Command) eachCapture(flags *pflag.FlagSet) Runner {
	analyser := c.PerCapture(flags)
	var batch *Batch
	var combine bool
	if c.Several {
		flags.BoolVar(&combine, "combine", false, "aggregate the rows of several exports")
		batch = NewBatch(flags)
	}
	return func(s *Session, args []string) (*table.Result, error) {
		needs, err := analyser.Needs()
		if err != nil {
			return nil, err
		}
		names := make([]string, 1)
		if c.Several {
			names, err = s.Resolve(args)
		} else {
			names[0], err = s.One(args)
		}
		if err != nil {
			return nil, err
		}
		if len(names) > 1 {
			return several(s, batch, names, needs, analyser, combine)
		}
		capture, err := s.Load(names[0], needs)
		if err != nil {
			return nil, err
		}
		result, err := capture.answer(analyser)
		if err == nil && combine {
			result.Notes = append(result.Notes, NoEffectOf("--combine", "there is only one export"))
		}
		return result, err
	}
}

// leadsShown is how many exports get their answer in words; past it, the tables say it better.
const leadsShown = 4

func several(s *Session, batch *Batch, names []string, needs Needs, analyser Analyser, combine bool) (*table.Result, error) {
	all := &table.Result{}
	var sources []string
	var stacks [][]*table.Table
	var notes noteSet
	failures, err := ForEach(s, batch, names, needs, func(c *Capture) (*table.Result, error) {
		r, err := c.answer(analyser)
		for i := 0; err == nil && i < len(r.Tables); i++ {
			if t := r.Tables[i]; !combine || !t.CanCombine() {
				err = t.Detach()
			}
		}
		return r, err
	}, func(name string, r *table.Result) {
		if sources = append(sources, name); len(sources) == 1 {
			all.Main, all.Hints, stacks = r.Main, r.Hints, make([][]*table.Table, len(r.Tables))
		}
		for i, t := range r.Tables {
			if len(stacks[i]) > 0 && t.CanCombine() {
				stacks[i][0].Combine(t)
			} else {
				stacks[i] = append(stacks[i], t)
			}
		}
		for _, lead := range r.Lead {
			if len(names) <= leadsShown && !combine {
				all.Lead = append(all.Lead, name+": "+lead)
			}
		}
		notes.add(name, r.Notes)
		all.Warnings = append(all.Warnings, From(name, r.Warnings)...)
	})
	if err != nil {
		return nil, err
	}
	all.Notes = notes.list()
	for _, stack := range stacks {
		t := stack[0]
		if !t.CanCombine() {
			t = table.Stack(sources, stack)
			if k := t.Index(t.LongestBy); k >= 0 {
				t.Sort(k, false)
			}
		}
		// One export's answer is in its lead, which several do not get.
		t.Quiet = t.Quiet && !t.ReplacesLead
		all.Tables = append(all.Tables, t)
	}
	all.Headline = human.Plural(len(sources), "export")
	if combine && !slices.ContainsFunc(all.Tables, (*table.Table).CanCombine) {
		all.Notes = append(all.Notes, NoEffectOf("--combine", "these rows are single events, which do not add up"))
	} else if combine {
		all.Headline += " combined"
		all.Notes = append(all.Notes, "Times are added over exports, as they are over GPUs and threads: they are not the time that the job took.")
	}
	failures.Report(all)
	return all, nil
}

// From marks warnings with their export.
func From(source string, warnings []diag.Remark) []diag.Remark {
	warnings = slices.Clone(warnings)
	for i := range warnings {
		warnings[i].Source = source
	}
	return warnings
}

// noteSet gathers the notes of several exports, each once.
type noteSet struct {
	exports int
	notes   []string
	sources map[string][]string
}

func (n *noteSet) add(source string, notes []string) {
	if n.exports++; n.sources == nil {
		n.sources = map[string][]string{}
	}
	for _, note := range notes {
		if n.sources[note] = append(n.sources[note], source); len(n.sources[note]) == 1 {
			n.notes = append(n.notes, note)
		}
	}
}

// list names the exports of the notes that not all have.
func (n *noteSet) list() (notes []string) {
	for _, note := range n.notes {
		if len(n.sources[note]) < n.exports {
			note = human.List(n.sources[note], 3) + ": " + note
		}
		notes = append(notes, note)
	}
	return notes
}
