package check

import (
	"slices"
	"sync"

	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
)

// remedy is a cure as a replay can have it.
type remedy struct {
	// assumes ends the sentence "It would gain so much if …".
	assumes string
	change  func(*pricer, *Finding) replay.Change
}

// Price is what a finding's cure would gain.
type Price struct {
	// Gain is the nanoseconds saved, out of Of.
	Gain, Of int64
	// Assumes is the change that was replayed, as in "the CPU never waited for the GPU".
	Assumes string
}

// subject is what pricing needs of an export. Unlike the rest of an Export, it keeps the trace in memory.
type subject struct {
	*model.Model
	phases loop.Phases
}

// Release frees its trace. No finding of its job is then priced.
func (e *Export) Release() { e.subject = nil }

// pricer builds each graph only if it is needed. They are nil where there is none.
type pricer struct {
	Options
	subjects      []*subject
	whole, sample func() *replay.Sample
}

func newPricer(exports []*Export, o Options) *pricer {
	p := &pricer{Options: o}
	for _, e := range exports {
		p.subjects = append(p.subjects, e.subject)
	}
	p.whole = sync.OnceValue(func() *replay.Sample { return p.build(nil) })
	p.sample = sync.OnceValue(func() *replay.Sample {
		only := p.subjects[0]
		if len(p.subjects) > 1 || only == nil || only.phases.SecondIsSteady {
			return nil
		}
		return replay.SampleOf(only.Model, only.phases.Main, o.CommKernels)
	})
	return p
}

// build narrows each model, unless that function is nil.
func (p *pricer) build(narrow func(*subject) *model.Model) *replay.Sample {
	if slices.Contains(p.subjects, nil) || len(p.subjects) > replay.MostExports {
		return nil
	}
	var models []*model.Model
	for _, s := range p.subjects {
		m := s.Model
		if narrow != nil {
			m = narrow(s)
		}
		models = append(models, m)
	}
	if g := replay.Build(models, replay.Options{Comm: p.CommKernels}); g != nil {
		return g.Whole()
	}
	return nil
}

func (p *pricer) subjectOf(m *model.Model) *subject {
	return p.subjects[slices.IndexFunc(p.subjects, func(s *subject) bool { return s.Trace == m.Trace })]
}

// price gives each finding with a remedy its Price, and drops those that are then not worth mention.
func (p *pricer) price(findings []Finding) []Finding {
	var kept []Finding
	for _, f := range findings {
		if run := p.runFor(&f); run != nil && !p.setPrice(&f, run) {
			continue
		}
		if f.Price != nil || !f.isWeak {
			kept = append(kept, f)
		}
	}
	return kept
}

// runFor is nil if the finding's cure cannot be replayed.
func (p *pricer) runFor(f *Finding) *replay.Sample {
	switch {
	case f.rule().remedy == nil:
		return nil
	case f.Steady != nil && p.sample() != nil:
		return p.sample()
	}
	return p.whole()
}

// setPrice holds the gain against the length of the finding's phase, so that no long start-up dilutes it.
// A replay that rests on much that is uncertain cannot clear a finding, which then stays without a price.
func (p *pricer) setPrice(f *Finding, run *replay.Sample) (worthMention bool) {
	cure := f.rule().remedy
	gain, matched := run.Gain(cure.change(p, f))
	whole := float64(run.Length())
	phase := whole
	if f.Steady != nil && f.Steady.Of < f.Of {
		steadyShare := float64(max(f.Steady.Of, 1)) / float64(f.Of)
		if run.Steps > 0 {
			whole /= steadyShare
		} else {
			phase *= steadyShare
		}
	}
	if matched && p.matters(gain, int64(phase)) {
		f.Price = &Price{Gain: gain, Of: int64(whole), Assumes: cure.assumes}
		return true
	}
	return !matched || !f.isWeak && run.Replay().Path().IsDoubtful()
}
