package trace

import "math"

// mpiTables all begin with the same four columns.
var mpiTables = []string{"MPI_P2P_EVENTS", "MPI_COLLECTIVES_EVENTS", "MPI_START_WAIT_EVENTS", "MPI_OTHER_EVENTS"}

// mpiDomain is the NVTX domain in which old exporters write all MPI calls, and new ones those of a second thread.
const mpiDomain = "MPI"

const mpiFields = "start end globalTid textId?"

// The positions of mpiFields.
const (
	mpiStart = iota
	mpiEnd
	mpiThread
	mpiName
)

func (l *loader) planMPICalls() func() error {
	if l.Parts&MPICalls == 0 {
		return skip
	}
	var sources []*source
	for _, table := range mpiTables {
		sources = append(sources, l.plan(table, mpiFields))
	}
	return func() error {
		for _, s := range sources {
			calls, err := collect(l, s, l.mpiDecoder)
			if err != nil {
				return err
			}
			l.trace.MPICalls = append(l.trace.MPICalls, calls...)
		}
		return nil
	}
}

func (l *loader) mpiDecoder() decoder[Call] {
	threads := newCache(&l.threads)
	names := newCache(&l.callNames)
	return func(r row, call *Call) bool {
		// A row without an end is not damaged: the capture ended during the call.
		if isNull(&r[mpiEnd]) || !l.timed(r, 0) {
			return false
		}
		thread := r[mpiThread].Int
		name := intOr(&r[mpiName], noString)
		*call = Call{
			Start:  r[mpiStart].Int,
			End:    r[mpiEnd].Int,
			Thread: threads.id(thread, thread),
			Name:   uint16(names.id(name, name)),
		}
		return true
	}
}

// addMPIRanges makes MPI calls of the ranges in MPI's domain, which stay ranges too. The ranges must be finished.
func (l *loader) addMPIRanges() {
	if l.Parts&MPICalls == 0 {
		return
	}
	t := l.trace
	callNames := map[int32]uint16{} // by label
	for i, label := range t.Labels {
		if label.Domain == mpiDomain {
			callNames[int32(i)] = t.addCallName(label.Name)
		}
	}
	if len(callNames) == 0 {
		return
	}
	for i := range t.Ranges {
		r := &t.Ranges[i]
		if name, isMPI := callNames[r.Label]; isMPI {
			t.MPICalls = append(t.MPICalls, Call{Start: r.Start, End: r.End, Thread: r.Thread(), Name: name})
		}
	}
	sortCalls(t.MPICalls)
}

// addCallName returns the index of a further name. Those that no longer fit a Call share the last index.
func (t *Trace) addCallName(name string) uint16 {
	if len(t.CallNames) < math.MaxUint16 {
		t.CallNames = append(t.CallNames, name)
	} else if len(t.CallNames) == math.MaxUint16 {
		t.CallNames = append(t.CallNames, "[other]")
	}
	return uint16(len(t.CallNames) - 1)
}
