package check

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/classes"
	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/model"
)

// Advice is the best thing to try: a Finding's cure, or else an Option of a replay of steady state.
// It has neither if much of the time is communication with ranks that are not there.
type Advice struct {
	Finding *Finding
	Option  *replay.Option
	// Gain is the nanoseconds saved, out of Of: the run for a finding, and steady state for an option.
	Gain, Of int64
	// IsDoubtful is set if `nsysq whatif` would warn of steady state's path.
	IsDoubtful bool
}

// Advise is nil if nothing is worth trying. A steady finding has a cure, where an option only names a goal. So it wins
// with half the gain, unless that goal is the cure of another finding.
func (r *Report) Advise(overrides []classes.Override) *Advice {
	p := r.pricer
	run := p.sample()
	if run == nil {
		run = p.build((*subject).inSteadyState)
	}
	if run == nil {
		return nil
	}
	path := run.Replay().Path()
	if path.IsMuchUnmatched() {
		return &Advice{}
	}
	best := &Advice{IsDoubtful: path.IsDoubtful() || path.IsMuchWaiting()}
	if options := run.Options(path, classes.WithComm(overrides, p.CommKernels)); len(options) > 0 {
		best.Option = &options[0]
		best.Gain = options[0].Gain
		best.Of = run.Length()
	}
	if i := slices.IndexFunc(r.Findings, func(f Finding) bool { return f.Price != nil }); i >= 0 {
		f := &r.Findings[i]
		isNearEnough := f.Phase == Steady && 2*f.Price.Gain >= best.Gain && !r.callsFor(best.Option)
		if f.Price.Gain >= best.Gain || isNearEnough {
			return &Advice{Finding: f, Gain: f.Price.Gain, Of: f.Price.Of, IsDoubtful: best.IsDoubtful}
		}
	}
	if best.Option == nil || best.Gain < p.MinTime {
		return nil
	}
	return best
}

// callsFor reports whether an option, which may be nil, is what a finding without a price asks for.
func (r *Report) callsFor(option *replay.Option) bool {
	isExposed := func(f Finding) bool { return f.Code == exposedComm.Code }
	return option != nil && option.Target.Sort == replay.Transfers && slices.ContainsFunc(r.Findings, isExposed)
}

func (s *subject) inSteadyState() *model.Model {
	if s.phases.Steady == nil {
		return s.Model
	}
	return s.During(*s.phases.Steady)
}
