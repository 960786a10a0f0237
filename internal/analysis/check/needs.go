package check

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/ranks"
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
	// These four need ops too. Hardware is the number of a GPU's multiprocessors.
	needsKernels
	needsHardware
	needsLaunches
	needsRanges
	// These are of a job: any communication, and communication that was matched across its ranks.
	needsComm
	needsPeers
)

// lacks names what the selection is missing for the rule, or is "" if the rule could be checked.
func (r Rule) lacks(m *model.Model) string {
	switch r.needs {
	case needsComm, needsPeers: // no single export tells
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
	case (r.needs == needsKernels || r.needs == needsHardware) && !hasSelectedKernel(m):
		return "kernels"
	case r.needs == needsHardware && !slices.ContainsFunc(m.Trace.GPUs, isDescribed):
		return "a description of the GPU"
	case r.needs == needsRanges && m.Ranges.Len() == 0:
		return "NVTX ranges"
	}
	return ""
}

// wouldShowOps reports whether the trace would have the program's ops, had there been any.
func wouldShowOps(t *trace.Trace) bool {
	return quality.TracedCUDA(t) && quality.Unread(t, quality.OpData) == ""
}

func isDescribed(gpu trace.GPU) bool { return gpu.Multiprocessors.Count > 0 }

func hasSelectedKernel(m *model.Model) bool {
	for i := range m.Trace.Ops {
		if m.Trace.Ops[i].Kind == trace.Kernel && m.OpSelected(i) {
			return true
		}
	}
	return false
}

func hasSelectedCall(m *model.Model) bool {
	for i := range m.Trace.Calls {
		if m.CallSelected(&m.Trace.Calls[i]) {
			return true
		}
	}
	return false
}

// noComm is what a job lacks that shows no communication.
const noComm = "traced communication"

// lacksInJob is the same as lacks for the rules about a job, and "" for the others.
func (r Rule) lacksInJob(job *ranks.Job) string {
	switch {
	case r.ofJob == nil:
	case job.Total.All.Total == 0:
		return noComm
	case r.needs == needsPeers && !job.Total.All.Known():
		return "the exports of all ranks"
	}
	return ""
}
