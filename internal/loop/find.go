package loop

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Find gives the loop that the options name or, without one, the likeliest. No step of it is skipped.
// If the user named none and there is none, the error is a [NoLoopError].
func Find(m *model.Model, options Options) (*Loop, error) {
	switch {
	case options.Range != "":
		return named(m, options.Range)
	case options.Anchor != nil:
		return anchored(m, options.Anchor)
	}
	s := surveyOf(m)
	if s.main != nil {
		return s.mainLoop(), nil
	}
	return s.fallBack()
}

// NoLoopError is the error for a capture in which nothing repeats.
type NoLoopError struct{ error }

// IsNone reports whether an error is or wraps a NoLoopError.
func IsNone(err error) bool { return errors.As(err, new(NoLoopError)) }

// FindRange resolves a range's name, in which "#" may stand for numbers. The index is one in the model that
// it returns, where the names that it stands for are one.
func FindRange(m *model.Model, text string) (*model.Model, int32, error) {
	name, err := diag.FindRange(m, text)
	if err == nil {
		return m, name, nil
	}
	folded := m.Merging(framework.Numbered(m.Facts))
	if name, notFound := folded.Find(text); notFound == nil {
		return folded, name, nil
	}
	return nil, model.None, err
}

func named(m *model.Model, text string) (*Loop, error) {
	folded, name, err := FindRange(m, text)
	if err != nil {
		return nil, err
	}
	return OfInstances(folded, folded.Instances(name))
}

// OfInstances is the loop that some ranges start. It fails if none of them is whole.
func OfInstances(m *model.Model, instances []int32) (*Loop, error) {
	all := rangeSeries(m, instances)
	if len(all) == 0 {
		return nil, fmt.Errorf("no instance of range %q starts in the selection; select more", m.Label(instances[0]))
	}
	l := assemble(m, all)
	if len(l.Tracks) == 0 {
		return nil, l.NoStepLeft()
	}
	return l, nil
}

// PeriodsByName takes each of the marked names for a loop of its own, and lists its periods.
func PeriodsByName(m *model.Model, marked []bool) [][]int64 {
	all := make([][]int64, len(m.Names))
	for name, instances := range m.InstancesWhere(func(r trace.Range) bool { return marked[m.NameID(r)] }) {
		if len(instances) < 2 {
			continue
		}
		for _, s := range rangeSeries(m, instances) {
			track, _ := s.track(m)
			all[name] = append(all[name], periods(track.Steps)...)
		}
	}
	return all
}

// NoStepLeft is the error for a loop without a kept step.
func (l *Loop) NoStepLeft() error {
	skipped, _ := l.Counts()
	return fmt.Errorf("no step of %s is left: %d skipped, and %d unclosed or cut by the selection; "+
		"skip fewer, or select more", l.Mark, skipped, l.Partial)
}

// anchored takes, of the kernels that match, the one that makes the likeliest loop, or else the commonest.
// Every launch of it starts a step.
func anchored(m *model.Model, pattern *regexp.Regexp) (*Loop, error) {
	matches := func(s *series) bool {
		return slices.ContainsFunc([]string{s.Label.Name, s.FullName, s.Telling()}, pattern.MatchString)
	}
	for _, process := range processesByWork(m) {
		var matching []*series
		for _, l := range findLanes(m, process) {
			matching = append(matching, l.series...)
		}
		matching = slices.DeleteFunc(matching, func(s *series) bool { return !matches(s) })
		if len(matching) == 0 {
			continue
		}
		best := slices.MaxFunc(matching, func(a, b *series) int { return cmp.Compare(len(a.starts), len(b.starts)) })
		scout := newScout(m, process, matching)
		if likeliest := scout.choose(scout.candidates(matching), 0); likeliest != nil {
			best = matching[slices.IndexFunc(matching, likeliest.sameKernel)]
		}
		return assemble(m, withPeers(m, best, false)), nil
	}
	return nil, fmt.Errorf("--anchor %q matches no kernel that was launched here; `nsysq kernels` lists them", pattern)
}

func (s *series) sameKernel(other *series) bool {
	return s.code == other.code && s.thread == other.thread && s.gpu == other.gpu
}
