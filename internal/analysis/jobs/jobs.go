// Package jobs tells the ranks of one job from repeated runs. Ranks keep step with each other, so that they are
// one measurement and not several.
package jobs

import (
	"regexp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
)

// As is what the user says some exports are.
type As uint8

// The choices.
const (
	Auto As = iota
	OneJob
	Runs
)

// Choices lists them all.
var Choices = []As{Auto, OneJob, Runs}

func (a As) String() string { return [...]string{Auto: "auto", OneJob: "job", Runs: "runs"}[a] }

// Sign is what an export shows of the job that it is part of.
type Sign struct {
	Communicates bool
	// Time runs from its first communication to its last, in Unix time. It is known only if HasClock.
	Time     interval.Span
	HasClock bool
	// Ranks are the numbers that MPI gave its processes. Whole is set if its MPI job has no others.
	Ranks []int64
	Whole bool
}

// SignOf needs a trace with [comm.Parts]. Extra matches further communication kernels, and may be nil.
func SignOf(f *model.Facts, extra *regexp.Regexp) Sign {
	t := f.Trace
	var s Sign
	for _, rank := range t.MPIRanks {
		s.Ranks = append(s.Ranks, rank)
	}
	slices.Sort(s.Ranks)
	var size int64
	for _, c := range t.MPICommunicators {
		size = max(size, c.Size)
	}
	s.Whole = size > 1 && int64(len(s.Ranks)) >= size

	time := comm.Extent(f, comm.Kernels(t, extra))
	s.Communicates = time != interval.Nothing || len(s.Ranks) > 0
	if unix, known := model.UnixOffset(t); known && time != interval.Nothing {
		s.Time = interval.Span{Start: time.Start + unix, End: time.End + unix}
		s.HasClock = true
	}
	return s
}

// Unsure reports whether it communicates, and has nothing by which its job could be told.
func (s Sign) Unsure() bool { return s.Communicates && !s.HasClock && len(s.Ranks) == 0 }

// clockError is how far apart the clocks of two hosts may be.
const clockError = 10_000_000

// Conflict says why two exports cannot be of one job, or is "".
func (s Sign) Conflict(other Sign) string {
	switch {
	case slices.ContainsFunc(other.Ranks, func(rank int64) bool { return slices.Contains(s.Ranks, rank) }):
		return "have the same MPI rank"
	case s.Whole || other.Whole:
		return "hold more than all the ranks of an MPI job"
	case s.HasClock && other.HasClock && max(s.Time.Start, other.Time.Start) > min(s.Time.End, other.Time.End)+clockError:
		return "communicate at different times"
	}
	return ""
}

// fits reports whether something speaks for one job, and nothing against.
func (s Sign) fits(other Sign) bool {
	canTell := s.HasClock && other.HasClock || len(s.Ranks) > 0 && len(other.Ranks) > 0
	return canTell && s.Conflict(other) == ""
}

// with is the sign of a job that gains an export. Its time is what all share, so that runs which each overlap
// the next do not chain up.
func (s Sign) with(other Sign) Sign {
	s.Ranks = slices.Concat(s.Ranks, other.Ranks)
	switch {
	case s.HasClock && other.HasClock:
		s.Time = interval.Span{Start: max(s.Time.Start, other.Time.Start), End: min(s.Time.End, other.Time.End)}
	case other.HasClock:
		s.Time = other.Time
		s.HasClock = true
	}
	return s
}

// Group puts each export into the first job that it fits, and so keeps their order.
func Group[T any](exports []T, as As, signOf func(T) Sign) [][]T {
	var groups [][]T
	var signs []Sign
	for _, export := range exports {
		own := signOf(export)
		i := slices.IndexFunc(signs, func(job Sign) bool { return as == OneJob || as == Auto && job.fits(own) })
		if i < 0 {
			groups = append(groups, []T{export})
			signs = append(signs, own)
			continue
		}
		groups[i] = append(groups[i], export)
		signs[i] = signs[i].with(own)
	}
	return groups
}
