package model

import "slices"

// Losses are launches that left no op, as indices of calls.
type Losses struct{ Lost, Captured []int32 }

// emptyLaunches are the losses of the whole trace, whatever is selected.
type emptyLaunches struct {
	Losses
	// firstLost gives, for a launch that follows lost ones on its thread, when the first of those began.
	firstLost map[int32]int64
	// lastLaunch is each process's last call that has a recorded op, or None.
	lastLaunch []int32
}

// Losses finds the selected empty launches.
func (m *Model) Losses() *Losses { return m.losses() }

func (m *Model) selectLosses() *Losses {
	all := m.emptyLaunches()
	unselected := func(call int32) bool { return !m.CallSelected(&m.Trace.Calls[call]) }
	return &Losses{
		Lost:     slices.DeleteFunc(slices.Clone(all.Lost), unselected),
		Captured: slices.DeleteFunc(slices.Clone(all.Captured), unselected),
	}
}

// FirstLostBefore reports whether lost launches lie between a launch and its thread's previous one,
// and when the first of them began. From then on, their work may have run.
func (f *Facts) FirstLostBefore(launch int32) (start int64, found bool) {
	start, found = f.emptyLaunches().firstLost[launch]
	return start, found
}

// LostMidway reports whether a lost launch is not just cut off by the capture's end:
// its process has later ops, or none at all.
func (f *Facts) LostMidway(lost int32) bool {
	last := f.emptyLaunches().lastLaunch[f.ProcessOf(f.Trace.Calls[lost].Thread)]
	return last == None || last > lost
}

func (f *Facts) findEmptyLaunches() *emptyLaunches {
	t := f.Trace
	e := &emptyLaunches{
		Losses:     f.findLosses(),
		firstLost:  map[int32]int64{},
		lastLaunch: filled(len(t.Processes), int32(None)),
	}
	if len(e.Lost) == 0 {
		return e
	}
	lost := e.Lost
	pending := filled(len(t.Threads), int32(None)) // the first lost launch since the thread's last recorded one
	for i := range int32(len(t.Calls)) {
		call := &t.Calls[i]
		switch {
		case len(lost) > 0 && lost[0] == i:
			lost = lost[1:]
			if pending[call.Thread] == None {
				pending[call.Thread] = i
			}
		case call.Launched():
			e.lastLaunch[f.ProcessOf(call.Thread)] = i
			if first := pending[call.Thread]; first != None {
				e.firstLost[i] = t.Calls[first].Start
				pending[call.Thread] = None
			}
		}
	}
	return e
}

func (f *Facts) findLosses() (losses Losses) {
	t := f.Trace
	capturing := make([]int, len(t.Processes))
	lostCode := make([]bool, len(t.Processes))
	for i := range int32(len(t.Calls)) {
		call := &t.Calls[i]
		if call.Launched() {
			continue
		}
		class := &f.Classes[call.Name]
		process := f.ProcessOf(call.Thread)
		switch {
		case class.endsCapture: // a failed call ends an invalidated capture too
			capturing[process] = max(capturing[process]-1, 0)
		case call.Failed():
		case class.beginsCapture:
			capturing[process]++
		case call.Recorded() || !class.LaunchesCode && !class.MovesBytes:
		case capturing[process] > 0:
			losses.Captured = append(losses.Captured, i)
		default:
			losses.Lost = append(losses.Lost, i)
			lostCode[process] = lostCode[process] || class.LaunchesCode
		}
	}
	// A copy of zero bytes leaves no op either, so copies are lost only where code was.
	losses.Lost = slices.DeleteFunc(losses.Lost, func(i int32) bool { return !lostCode[f.ProcessOf(t.Calls[i].Thread)] })
	return losses
}
