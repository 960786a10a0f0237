package loop

import (
	"cmp"
	"slices"
	"sort"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/model"
)

// survey is the loops of the busiest process. Other processes follow its choice.
type survey struct {
	plain, folded *model.Model
	// scout is nil if no kernel was launched.
	scout      *scout
	candidates []*candidate
	// main and second are nil if there is no such loop. The second lies before or after the main one.
	main, second *candidate
	// mainTime is when the main loop's range counts, in every process.
	mainTime interval.Span
}

var surveyOf = model.PerSelection(newSurvey)

func newSurvey(m *model.Model) *survey {
	s := &survey{plain: m, folded: withCountersFolded(m), mainTime: interval.Always}
	processes := processesByWork(m)
	if len(processes) == 0 {
		return s
	}
	kernels := kernelSeries(m, processes[0])
	s.scout = newScout(m, processes[0], kernels)
	all := slices.Concat(ownSeries(s.folded, processes[0]), kernels)
	s.candidates = s.scout.candidates(all)
	s.main = s.scout.choose(s.candidates, leastMainShare)
	if s.main != nil {
		s.unmix()
		s.second = s.scout.choose(s.scout.candidates(s.beside(s.extentOf(s.main), all)), leastOtherShare)
	}
	return s
}

// unmix takes from the main loop the instances that are parts of another loop's steps. After a few training steps,
// each with a "forward" in it, a long run of "forward" alone is the main loop, and those first ones are no steps of it.
func (s *survey) unmix() {
	if s.main.Kind != OfRange {
		return
	}
	around := only(s.candidates, func(other *candidate) bool {
		return other != s.main && other.encloses() && s.scout.liesIn(s.main, other)
	})
	if len(around) == 0 {
		return
	}
	other := s.extentOf(slices.MaxFunc(around, byRound))
	rest := s.scout.choose(s.scout.candidates(s.beside(other, []*series{s.main.series})), leastMainShare)
	if rest == nil {
		return
	}
	s.main = rest
	if rest.time(s.plain, rest.starts[0]) < other.Start {
		s.mainTime.End = other.Start
	} else {
		s.mainTime.Start = other.End
	}
}

// extentOf is when a candidate's steps are launched.
func (s *survey) extentOf(c *candidate) interval.Span {
	return stretchOf(newPacer(s.plain, c.series).steps()).launching
}

// beside gives the parts of some series that lie before a time, and those that lie after it.
func (s *survey) beside(taken interval.Span, all []*series) []*series {
	var parts []*series
	for _, one := range all {
		firstFrom := func(time int64) int {
			return sort.Search(len(one.starts), func(i int) bool { return one.time(s.folded, one.starts[i]) >= time })
		}
		before := one.starts[:firstFrom(taken.Start)]
		after := one.starts[firstFrom(taken.End):]
		parts = append(parts, one.with(before), one.with(after))
	}
	return parts
}

// mainLoop joins the main one with the same loop in the other processes, and on the other threads and GPUs.
func (s *survey) mainLoop() *Loop {
	if s.main.Kind != OfRange {
		return assemble(s.plain, withPeers(s.plain, s.main.series, true))
	}
	instances := slices.DeleteFunc(s.folded.Instances(s.main.name), func(i int32) bool {
		return !interval.Set{s.mainTime}.Contains(s.folded.Ranges.At(int(i)).Start)
	})
	return assemble(s.plain, rangeSeries(s.folded, instances))
}

// Second is a loop before or after the likeliest one that holds much of the work too, or nil.
// It has the track of the busiest process alone.
func Second(m *model.Model) *Loop {
	s := surveyOf(m)
	if s.second == nil {
		return nil
	}
	return assemble(m, []*series{s.second.series})
}

// InnerStep is a range inside the likeliest loop that is named as a step, while that loop is not, or nil.
// The likeliest is then an epoch or the like. It has the track of the busiest process alone.
func InnerStep(m *model.Model) *Loop {
	s := surveyOf(m)
	if s.main == nil || framework.NamesStep(s.main.Label) {
		return nil
	}
	named := only(s.candidates, func(c *candidate) bool {
		isInner := c.Kind == OfRange && !aboutAsLong(c.round, s.main.round) && s.scout.share(c) >= leastMainShare
		return isInner && framework.NamesStep(c.Label)
	})
	if len(named) == 0 {
		return nil
	}
	return assemble(m, []*series{slices.MaxFunc(named, byRound).series})
}

// mostListed is how many loops Candidates gives.
const mostListed = 8

// Candidates lists the loops that hold much of the work, the likeliest and then the outermost first. Of the kernels
// that come round equally often, one stands for all. Each has the track of the busiest process alone.
func Candidates(m *model.Model) []*Loop {
	s := surveyOf(m)
	if s.main == nil {
		return nil
	}
	others := only(s.candidates, func(c *candidate) bool { return s.scout.share(c) >= leastMainShare })
	slices.SortFunc(others, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(len(a.starts), len(b.starts)), s.scout.byFirstStart(a, b))
	})
	listed := []*candidate{s.main}
	for _, c := range others {
		if len(listed) < mostListed && !slices.ContainsFunc(listed, c.addsNothingTo) {
			listed = append(listed, c)
		}
	}
	var loops []*Loop
	for _, c := range listed {
		loops = append(loops, assemble(m, []*series{c.series}))
	}
	return loops
}

func (c *candidate) addsNothingTo(listed *candidate) bool {
	if c.Kind == OfRange {
		return listed.Kind == OfRange && c.name == listed.name
	}
	return aboutAsLong(c.round, listed.round)
}
