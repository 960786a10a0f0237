package trace

import (
	"math"

	"github.com/nsysq/nsysq/internal/base/order"
)

// mpiTables all have mpiColumns.
var mpiTables = []string{"MPI_P2P_EVENTS", "MPI_COLLECTIVES_EVENTS", "MPI_START_WAIT_EVENTS", "MPI_OTHER_EVENTS"}

const (
	mpiStart = iota
	mpiEnd
	mpiThread
	mpiName
)

var mpiColumns = []column{
	mpiStart:  {name: "start"},
	mpiEnd:    {name: "end"},
	mpiThread: {name: "globalTid"},
	mpiName:   {name: "textId", optional: true},
}

// mpiDomain is the NVTX domain in which old exporters write all MPI calls, and new ones those of a second thread.
const mpiDomain = "MPI"

// mpiFamily is the calls of MPI.
type mpiFamily struct{ sources []*source }

func (*mpiFamily) part() Parts { return MPICalls }

func (f *mpiFamily) plan(l *loader) error {
	for _, table := range mpiTables {
		s, err := l.plan(table, mpiColumns)
		if err != nil {
			return err
		}
		f.sources = append(f.sources, s)
	}
	return nil
}

func (f *mpiFamily) read(l *loader) error {
	for _, s := range f.sources {
		calls, err := collect(l, s, func() decoder[Call] { return &mpiDecoder{loader: l, ids: newCallIDs(l)} })
		if err != nil {
			return err
		}
		l.trace.MPICalls = append(l.trace.MPICalls, calls...)
	}
	return nil
}

func (*mpiFamily) finish(l *loader, ids *numbering) { finishCalls(l.trace.MPICalls, ids) }

// connect makes MPI calls of the ranges in MPI's domain, which stay ranges too.
func (*mpiFamily) connect(l *loader, _ *numbering) {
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
	order.Stable(t.MPICalls, callBefore)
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

func (*mpiFamily) check(t *Trace) error { return t.checkCalls("MPICalls", t.MPICalls) }

type mpiDecoder struct {
	loader *loader
	ids    callIDs
}

func (d *mpiDecoder) decode(r row, call *Call) bool {
	// A row without an end is not damaged: the capture ended during the call.
	if r[mpiEnd].IsNull() || !d.loader.timed(&r[mpiStart], &r[mpiEnd], mayBeEmpty) {
		return false
	}
	*call = Call{
		Start:  r[mpiStart].Int,
		End:    r[mpiEnd].Int,
		Thread: d.ids.thread(r[mpiThread].Int),
		Name:   d.ids.name(r[mpiName].IntOr(noString)),
	}
	return true
}
