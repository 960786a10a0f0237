package loop

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/nsysq/nsysq/internal/base/human"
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
	l := assemble(m, rangeSeries(m, instances))
	if len(l.Tracks) == 0 {
		return nil, l.NoStepLeft()
	}
	return l, nil
}

// PeriodsByName takes each of the marked names for a loop of its own, and lists its periods.
func PeriodsByName(m *model.Model, marked []bool) [][]int64 {
	all := make([][]int64, len(m.Names))
	for name, instances := range m.InstancesWhere(func(r *trace.Range) bool { return marked[m.NameID(r)] }) {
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
	matches := func(s *series) bool { return pattern.MatchString(s.Label.Name) || pattern.MatchString(s.code.fullName) }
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

// withPeers adds to a kernel's series the one on each other GPU that has it. Where the ranks of a job divide
// their data unevenly, its grid differs. With trim, each loses its unusual ends.
func withPeers(m *model.Model, chosen *series, trim bool) []*series {
	if len(m.Trace.GPUs) == 1 {
		return []*series{chosen}
	}
	byGPU := make([]*series, len(m.Trace.GPUs))
	for process := range int32(len(m.Trace.Processes)) {
		for _, s := range kernelSeries(m, process) {
			if s.code.fullName == chosen.code.fullName && s.isCloser(chosen, byGPU[s.gpu]) {
				byGPU[s.gpu] = s
			}
		}
	}
	byGPU[chosen.gpu] = chosen
	var all []*series
	for _, s := range byGPU {
		if s == nil {
			continue
		}
		if trim && s != chosen && len(s.starts) >= leastStarts {
			s = talliesOf(m)[s.process]().trimmed(s)
		}
		all = append(all, s)
	}
	return all
}

// isCloser reports whether a series is like the chosen one, and more so than the best so far, which may be nil.
func (s *series) isCloser(chosen, best *series) bool {
	if s.code == chosen.code {
		return best == nil || best.code != chosen.code || len(s.starts) > len(best.starts)
	}
	own, _ := s.rhythm()
	wanted, _ := chosen.rhythm()
	return best == nil && own == wanted
}

// assemble makes a loop of some series of one mark.
func assemble(m *model.Model, all []*series) *Loop {
	l := &Loop{Mark: all[0].Mark, Share: math.NaN(), Kernels: math.NaN()}
	inProcess := map[int32]int{}
	for _, s := range all {
		inProcess[s.process]++
	}
	for _, s := range all {
		if inProcess[s.process] == 1 { // its steps are those of the whole process
			s = s.with(s.starts)
			s.gpu = model.None
		}
		track, partial := s.track(m)
		l.Partial += partial
		if len(track.Steps) > 0 {
			l.Tracks = append(l.Tracks, track)
		}
	}
	l.weigh(m, all)
	return l
}

// weigh measures the loop in the busiest of its processes.
func (l *Loop) weigh(m *model.Model, all []*series) {
	for _, process := range processesByWork(m) {
		i := slices.IndexFunc(all, func(s *series) bool { return s.process == process })
		if i < 0 {
			continue
		}
		t := talliesOf(m)[process]()
		c := t.measure(all[i])
		l.Share = t.share(c)
		l.Kernels = c.round
		return
	}
}

// fallBack chooses among the ranges that repeat, where no loop holds much of the work or there is no work.
func (s *survey) fallBack() (*Loop, error) {
	m := s.folded
	if s.scout != nil { // numbered ranges were candidates, and are no loop
		m = s.plain
	}
	names := outermost(m)
	if len(names) == 0 {
		return nil, s.noLoop()
	}
	l, err := OfInstances(m, m.Instances(names[0]))
	if err != nil {
		return nil, err
	}
	l.Minor = s.scout != nil
	l.OfLibrary = framework.FromLibrary(m.Facts)[names[0]]
	return l, nil
}

func (s *survey) noLoop() error {
	m := s.plain
	var names []string
	for name, count := range m.Counts() {
		if count > 0 {
			names = append(names, strconv.Quote(human.Clip(m.Names[name].String())))
		}
	}
	ranges := "no range repeats (there are " + human.List(names, 12) + ")"
	cure := "Put a range around each step."
	if len(names) == 0 {
		ranges = "no NVTX range was read"
		cure = diag.HowToAddRanges(m.Trace)
	}
	if s.scout == nil {
		return NoLoopError{fmt.Errorf("there are no steps: %s. %s", ranges, cure)}
	}
	return NoLoopError{fmt.Errorf("there are no steps: %s, and no kernel comes round %d times with the same work "+
		"between. If one starts each step, name it with --anchor. %s", ranges, leastStarts, cure)}
}
