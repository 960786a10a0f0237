package quality

import (
	"slices"

	"github.com/nsysq/nsysq/internal/base/bitset"
	"github.com/nsysq/nsysq/internal/model"
)

// Losses are the launches that left no op, as indices of calls.
type Losses struct {
	// Lost should have left one.
	Lost []int32
	// Captured went into a graph, and did not run then.
	Captured []int32
}

// SelectedLosses are those that start inside the selection.
var SelectedLosses = model.PerSelection(selectLosses)

func selectLosses(m *model.Model) *Losses {
	all := AllLosses(m.Facts)
	unselected := func(call int32) bool { return !m.CallSelected(&m.Trace.Calls[call]) }
	return &Losses{
		Lost:     slices.DeleteFunc(slices.Clone(all.Lost), unselected),
		Captured: slices.DeleteFunc(slices.Clone(all.Captured), unselected),
	}
}

// TraceLosses are the losses of a whole trace, and where they lie among the recorded launches.
type TraceLosses struct {
	Losses
	facts *model.Facts
	// firstLost gives, for a launch that follows lost ones on its thread, when the first of those began.
	firstLost map[int32]int64
	// followsLost has its keys. Every gap asks, and this answers quicker than the map.
	followsLost bitset.Set
	// lastLaunch is each process's last call that has a recorded op, or None.
	lastLaunch []int32
}

// AllLosses finds them, whatever is selected.
var AllLosses = model.PerTrace(placeLosses)

// FirstBefore reports whether lost launches lie between a launch and its thread's previous one,
// and when the first of them began. From then on, their work may have run.
func (l *TraceLosses) FirstBefore(launch int32) (start int64, found bool) {
	if !l.followsLost.Has(int(launch)) {
		return 0, false
	}
	return l.firstLost[launch], true
}

// Midway reports whether a lost launch is not just cut off by the capture's end:
// its process has later ops, or none at all.
func (l *TraceLosses) Midway(lost int32) bool {
	process := l.facts.ProcessOf(l.facts.Trace.Calls[lost].Thread)
	return l.lastLaunch[process] == model.None || l.lastLaunch[process] > lost
}

func placeLosses(f *model.Facts) *TraceLosses {
	t := f.Trace
	l := &TraceLosses{
		Losses:      findLosses(f),
		facts:       f,
		firstLost:   map[int32]int64{},
		followsLost: bitset.New(len(t.Calls)),
		lastLaunch:  model.Filled(len(t.Processes), int32(model.None)),
	}
	if len(l.Lost) == 0 {
		return l
	}
	lost := l.Lost
	// pending is each thread's first lost launch since its last recorded one.
	pending := model.Filled(len(t.Threads), int32(model.None))
	for i := range int32(len(t.Calls)) {
		call := &t.Calls[i]
		switch {
		case len(lost) > 0 && lost[0] == i:
			lost = lost[1:]
			if pending[call.Thread] == model.None {
				pending[call.Thread] = i
			}
		case call.Launched():
			l.lastLaunch[f.ProcessOf(call.Thread)] = i
			if first := pending[call.Thread]; first != model.None {
				l.firstLost[i] = t.Calls[first].Start
				l.followsLost.Add(int(i))
				pending[call.Thread] = model.None
			}
		}
	}
	return l
}

func findLosses(f *model.Facts) Losses {
	t := f.Trace
	var losses Losses
	openCaptures := make([]int, len(t.Processes))
	lostCode := make([]bool, len(t.Processes))
	for i := range int32(len(t.Calls)) {
		call := &t.Calls[i]
		if call.Launched() {
			continue
		}
		class := &f.Classes[call.Name]
		process := f.ProcessOf(call.Thread)
		switch {
		case class.EndsCapture: // a failed call ends an invalidated capture too
			openCaptures[process] = max(openCaptures[process]-1, 0)
		case call.Failed():
		case class.BeginsCapture:
			openCaptures[process]++
		case call.Recorded() || !class.AsksForWork():
		case openCaptures[process] > 0:
			losses.Captured = append(losses.Captured, i)
		default:
			losses.Lost = append(losses.Lost, i)
			lostCode[process] = lostCode[process] || class.LaunchesCode
		}
	}
	// A copy of zero bytes leaves no op either, so copies are lost only where code was.
	losses.Lost = slices.DeleteFunc(losses.Lost, func(i int32) bool {
		return !lostCode[f.ProcessOf(t.Calls[i].Thread)]
	})
	return losses
}
