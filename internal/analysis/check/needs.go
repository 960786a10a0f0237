package check

import (
	"slices"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/trace"
)

// need is what a rule must have to look at. Without it, finding nothing proves nothing.
type need uint8

const (
	needsOps need = iota
	needsTracing
	needsCalls
	needsLaunches
	needsRanges
)

// Lacks names what the selection is missing for the rule, or is "" if the rule could be checked.
func (r Rule) Lacks(m *model.Model) string {
	survey := quality.SurveyOf(m)
	switch {
	case r.needs == needsTracing:
		if !m.HasOps() && (!quality.TracedCUDA(m.Trace) || quality.Unread(m.Trace, quality.OpData) != "") {
			return "a trace of CUDA"
		}
	case r.needs == needsCalls:
		if !slices.ContainsFunc(m.Trace.Calls, func(call trace.Call) bool { return m.CallSelected(&call) }) {
			return "CUDA calls"
		}
	case survey.Ops == 0:
		return "GPU work"
	case r.needs == needsLaunches && survey.Orphans == survey.Ops:
		return "launch calls"
	case r.needs == needsRanges && len(m.Ranges) == 0:
		return "NVTX ranges"
	}
	return ""
}
