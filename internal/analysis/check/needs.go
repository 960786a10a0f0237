package check

import (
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
	// needsLaunches and needsRanges need ops too.
	needsLaunches
	needsRanges
)

// Lacks names what the selection is missing for the rule, or is "" if the rule could be checked.
func (r Rule) Lacks(m *model.Model) string {
	switch r.needs {
	case needsTracing:
		if !m.HasOps() && !wouldShowOps(m.Trace) {
			return "a trace of CUDA"
		}
	case needsCalls:
		if !hasSelectedCall(m) {
			return "CUDA calls"
		}
	default:
		return r.lacksForOps(m)
	}
	return ""
}

func (r Rule) lacksForOps(m *model.Model) string {
	survey := quality.SurveyOf(m)
	switch {
	case survey.Ops == 0:
		return "GPU work"
	case r.needs == needsLaunches && survey.Orphans == survey.Ops:
		return "launch calls"
	case r.needs == needsRanges && len(m.Ranges) == 0:
		return "NVTX ranges"
	}
	return ""
}

// wouldShowOps reports whether the trace would have the program's ops, had there been any.
func wouldShowOps(t *trace.Trace) bool {
	return quality.TracedCUDA(t) && quality.Unread(t, quality.OpData) == ""
}

func hasSelectedCall(m *model.Model) bool {
	for i := range m.Trace.Calls {
		if m.CallSelected(&m.Trace.Calls[i]) {
			return true
		}
	}
	return false
}
