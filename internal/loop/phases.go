package loop

import (
	"math"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/model"
)

// Phases tells a run's steady state from its start-up.
type Phases struct {
	// Main is the loop without its warm-up, or nil if no loop holds much of the work.
	// Second is another, before or after it, or nil.
	Main, Second   *Loop
	SecondIsSteady bool
	// Steady is the time of their kept steps. Without a loop, it runs from the first kernel on.
	// It is nil if there is no kernel either.
	Steady *model.Windows
}

// FindPhases takes the loop that the options give in a model, or nil.
func FindPhases(m *model.Model, l *Loop, options Options) Phases {
	if l == nil || l.Minor {
		return Phases{Steady: fromFirstKernel(m)}
	}
	p := Phases{Main: l.Steady(options.Skip)}
	steady := p.Main.KeptWindows(m.Facts)
	if second := Second(m); second != nil && !options.Chosen() {
		p.Second = second.Skipping(Skip{Auto: true})
	}
	// A loop before the main one mostly loads or warms up.
	if p.Second != nil && (l.Launching().Start < p.Second.Launching().Start || framework.NamesStep(p.Second.Label)) {
		p.SecondIsSteady = true
		steady = steady.With(p.Second.KeptWindows(m.Facts))
	}
	p.Steady = &steady
	return p
}

func fromFirstKernel(m *model.Model) *model.Windows {
	t := m.Trace
	first := noStretch
	for i := range t.Ops {
		op := &t.Ops[i]
		if !model.Computes(op) || !m.OpSelected(i) {
			continue
		}
		launched := op.Start
		if op.Launch != model.None {
			launched = t.Calls[op.Launch].Start
		}
		first.launching = first.launching.Hull(interval.Span{Start: launched, End: math.MaxInt64})
		first.time = first.time.Hull(interval.Span{Start: op.Start, End: math.MaxInt64})
	}
	if first == noStretch {
		return nil
	}
	return &model.Windows{
		Threads: model.Filled(len(t.Threads), interval.Set{first.launching}),
		GPUs:    model.Filled(len(t.GPUs), interval.Set{first.time}),
	}
}
