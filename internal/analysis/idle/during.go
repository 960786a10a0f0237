package idle

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
)

// Explainer gives the causes of all idle time in any stretch, whatever is selected.
type Explainer struct {
	Recorded Recorded
	whole    *model.Model
	layers   []*layers
}

// NewExplainer needs a trace with [Parts].
func NewExplainer(f *model.Facts) *Explainer {
	whole := f.Unselected()
	return &Explainer{Recorded: recordedIn(f.Trace), whole: whole, layers: findLayers(whole, false)}
}

// During adds up to all the time of a set in which a GPU ran nothing. Unlike the gaps, that includes the time
// before its first op, which that op explains, and after its last, which is Unknown.
func (e *Explainer) During(gpu int32, set interval.Set) Causes {
	m := e.whole
	w := newGapWalk(m, Options{}, 0, []int32{gpu}, e.layers)
	w.watched = set
	var causes Causes
	blame := func(part interval.Span, following []int32) {
		w.blamer.blame(part, m.Trace.Ops[w.firstLaunched(following)].Launch, &causes, nil)
	}
	extent := m.Busy(gpu).Extent()
	for _, part := range set.Intersect(interval.Set{{Start: interval.Always.Start, End: extent.Start}}) {
		blame(part, w.ops)
	}
	w.eachPart(w.ops, func(part interval.Span, of model.Gap) { blame(part, of.Following) })
	causes[Unknown] += set.Intersect(interval.Set{{Start: extent.End, End: interval.Always.End}}).Len()
	return causes
}

// Gaps is the part of [Analyse] that is about one GPU, in a window of its observed time.
// It is quick to ask for one GPU after another.
func (e *Explainer) Gaps(m *model.Model, gpu int32, window interval.Span, options Options) *Report {
	report := &Report{HasOps: m.HasOps(), Recorded: e.Recorded}
	w := newGapWalk(m, options, 0, []int32{gpu}, e.layers)
	w.watched = interval.Set{}.Add(window).Intersect(m.Observed(gpu))
	if len(w.watched) > 0 {
		report.addWalks([]*gapWalk{w})
	}
	return report
}
