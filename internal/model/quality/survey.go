package quality

import (
	"slices"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Survey counts the selected ops, and those among them that qualify an answer.
type Survey struct {
	Ops int
	// Orphans have no launch.
	Orphans    int
	OrphanTime int64
	// Early ops start before their launch, by up to Skew.
	Early int
	Skew  int64
	// Graphs were traced whole.
	Graphs    int
	GraphTime int64
	// Batches are copy ops that stand for several copies, BatchedCopies in all.
	Batches       int
	BatchedCopies int64

	graphsOn []bool // per GPU
}

// SurveyOf counts the selected ops.
var SurveyOf = model.PerSelection(surveyOps)

func surveyOps(m *model.Model) *Survey {
	t := m.Trace
	s := &Survey{graphsOn: make([]bool, len(t.GPUs))}
	for i := range t.Ops {
		if !m.OpSelected(i) {
			continue
		}
		op := &t.Ops[i]
		s.Ops++
		if op.Launch == model.None {
			s.Orphans++
			s.OrphanTime += op.End - op.Start
		} else if lead := t.Calls[op.Launch].Start - op.Start; lead > 0 {
			s.Early++
			s.Skew = max(s.Skew, lead)
		}
		switch {
		case op.Kind == trace.Graph:
			s.Graphs++
			s.GraphTime += op.End - op.Start
			s.graphsOn[op.GPU] = true
		case op.Kind == trace.Memcpy && t.Shapes[op.Shape].Copies > 1:
			s.Batches++
			s.BatchedCopies += t.Shapes[op.Shape].Copies
		}
	}
	return s
}

// BlindSpots are the reasons for which some GPUs' gaps are not the whole truth. A sentence about
// their idle time must not be surer than these allow.
type BlindSpots struct {
	// Lost counts the selected launches that left no record in mid-capture. Their work may have run in a gap.
	Lost int
	// UnreadOps is set if a table that may hold ops was not read.
	UnreadOps bool
	// Shared is set if another process may have run work on the same hardware.
	Shared bool
	// WholeGraphs is set if there may be further gaps inside graphs.
	WholeGraphs bool
}

// MayHideWork reports whether the GPUs' own processes may have kept them busy in a gap.
func (b BlindSpots) MayHideWork() bool { return b.Lost > 0 || b.UnreadOps }

// BlindSpotsOf finds those of some GPUs, taken together.
func BlindSpotsOf(m *model.Model, gpus ...int32) BlindSpots {
	t := m.Trace
	spots := BlindSpots{UnreadOps: Unread(t, OpData) != ""}
	processes := map[int32]bool{}
	hardware := map[model.Hardware]bool{}
	for _, gpu := range gpus {
		processes[t.GPUs[gpu].Process] = true
		hardware[m.Hardware(gpu)] = true
		spots.WholeGraphs = spots.WholeGraphs || SurveyOf(m).graphsOn[gpu]
	}
	losses := AllLosses(m.Facts)
	for _, lost := range SelectedLosses(m).Lost {
		if processes[m.ProcessOf(t.Calls[lost].Thread)] && losses.Midway(lost) {
			spots.Lost++
		}
	}
	for other := range int32(len(t.GPUs)) {
		if hardware[m.Hardware(other)] && !slices.Contains(gpus, other) {
			spots.Shared = true
		}
	}
	return spots
}
