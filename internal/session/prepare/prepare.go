// Package prepare makes the model of a trace, with all that is known of frameworks.
// The commands and the Go API both go through it, so that they give the same numbers.
package prepare

import (
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/trace"
)

// Options are the choices that change who owns what. The zero value gives the defaults.
type Options struct {
	model.Options
	Fold framework.Fold
	// LinkBackward counts a backward operator's work under the ranges around its forward operator.
	LinkBackward bool
}

// FoldOnLoad is the [trace.Options.Fold] to load the trace with.
func (o Options) FoldOnLoad() func(name []byte) []byte {
	if o.LinkBackward && o.Fold != framework.FoldNone {
		return framework.KeepSeq // Model folds the rest, once the links are found
	}
	return o.Fold.Func()
}

// Model fails only for a selection that the trace cannot meet.
func Model(t *trace.Trace, o Options) (*model.Model, error) {
	hints := model.Hints{Helpers: framework.AutogradThreads(t)}
	if o.LinkBackward {
		hints.Moved = framework.LinkBackward(t)
		hints.Fold = o.Fold.Func()
	}
	m, err := model.New(t, o.Options, hints)
	return m, diag.ExplainSelection(t, err)
}

// WhyWhole says why a trace that was loaded with a window could give another answer than a whole one, or is "".
// Either the window was sought on the wrong clock, or something depends on counting the launches of the whole capture.
func WhyWhole(f *model.Facts) string {
	switch {
	case !f.StartsAtZero():
		return "its times are dates"
	case f.HostsAreContested():
		return "the main thread of a process is told by counting all its launches (--scope thread needs none)"
	case quality.MayBeUntraced(f):
		return "a process may not have been traced, which is told by counting all launches"
	}
	return ""
}
