package check

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
)

// Phase says when a finding costs its time. Its values are released.
type Phase string

// The phases. StartUp is all that lies outside steady state, the end of the run too: it is paid once.
const (
	Steady  Phase = "steady"
	StartUp Phase = "start-up"
)

// Stake is some nanoseconds, out of a whole.
type Stake struct{ Time, Of int64 }

// timing says in which phases a rule makes sense. The zero value is both.
type timing uint8

const (
	// onlyAtStart is start-up wherever it happens.
	onlyAtStart timing = iota + 1
	// onlyIfSteady describes the program, and so is not said of the start-up of a loop.
	onlyIfSteady
)

// inPhases applies every rule about one export, and puts the steady findings first.
// Names that differ only in digits count as one.
//
// The rules run on the whole selection, and again on steady state alone, where no long start-up dilutes a finding.
// What they find there is steady. What only the whole shows is start-up, if half of it is found outside steady state.
// Otherwise it is spread over both, and steady too.
func inPhases(m *model.Model, phases loop.Phases, o Options) []Finding {
	m = m.Merging(framework.Numbered(m.Facts))
	overall := newChecker(m, o)
	var whole, steady, outside []Finding
	var inSteadyState *checker
	parallel.Do(
		func() { whole = overall.run(Rules) },
		func() {
			if phases.Steady != nil {
				inSteadyState = newChecker(m.During(*phases.Steady), o)
				steady = inSteadyState.run(rulesWhere(func(r Rule) bool { return r.when != onlyAtStart }))
			}
		},
	)
	if phases.Steady != nil {
		steady = append(steady, inSteadyState.weakSyncLoop(slices.Concat(whole, steady))...)
	}
	rest := slices.DeleteFunc(slices.Clone(whole), func(f Finding) bool { return f.in(steady) != nil })
	if phases.Steady != nil {
		outside = findOutside(m, phases.Steady.Outside(), rest, o)
	}

	var all []Finding
	for _, f := range steady {
		f.Phase = Steady
		f.Steady = &Stake{f.AtStake, f.Of}
		f.Of = overall.wholeFor(f.rule())
		if same := f.in(whole); same != nil {
			f.AtStake = same.AtStake
			f.Of = same.Of
		}
		all = append(all, f)
	}
	for _, f := range rest {
		f.Phase = f.phaseBy(outside)
		if f.Phase == Steady || f.rule().when != onlyIfSteady || phases.Main == nil {
			all = append(all, f)
		}
	}
	slices.SortStableFunc(all, byUrgency)
	return all
}

// findOutside applies the rules of some findings to the windows, with thresholds that half of a finding passes.
func findOutside(m *model.Model, windows model.Windows, findings []Finding, o Options) []Finding {
	rules := rulesWhere(func(r Rule) bool {
		return r.when != onlyAtStart && slices.ContainsFunc(findings, func(f Finding) bool { return f.Code == r.Code })
	})
	if len(rules) == 0 {
		return nil
	}
	o.MinTime /= 2
	o.MinShare /= 2
	o.Repeats /= 2
	o.Idle /= 2
	return newChecker(m.During(windows), o).run(rules)
}

func rulesWhere(keep func(Rule) bool) []Rule {
	return slices.DeleteFunc(slices.Clone(Rules), func(r Rule) bool { return !keep(r) })
}

func (f *Finding) rule() Rule {
	return Rules[slices.IndexFunc(Rules, func(r Rule) bool { return r.Code == f.Code })]
}

// in is the same finding among others, or nil.
func (f *Finding) in(others []Finding) *Finding {
	for i := range others {
		if others[i].Code == f.Code && others[i].subject == f.subject {
			return &others[i]
		}
	}
	return nil
}

func (f *Finding) phaseBy(outside []Finding) Phase {
	part := f.in(outside)
	if f.rule().when == onlyAtStart || part != nil && 2*part.AtStake >= f.AtStake {
		return StartUp
	}
	return Steady
}

// stake is what it costs in its phase.
func (f *Finding) stake() int64 {
	if f.Steady != nil {
		return f.Steady.Time
	}
	return f.AtStake
}

// byUrgency puts the steady findings first, by what their cures gain or else by what they cost there.
func byUrgency(a, b Finding) int {
	weight := func(f Finding) int64 {
		weight := f.stake()
		if f.Price != nil {
			weight = f.Price.Gain
		}
		if f.behind > 0 {
			return min(weight, f.behind-1)
		}
		return weight
	}
	phases := []Phase{Steady, StartUp}
	return cmp.Or(
		cmp.Compare(slices.Index(phases, a.Phase), slices.Index(phases, b.Phase)),
		cmp.Compare(weight(b), weight(a)),
	)
}
