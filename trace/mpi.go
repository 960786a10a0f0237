package trace

import (
	"fmt"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/base/order"
)

// MPIArguments is what an MPI call was given. A field that was not recorded is -1, as are those of a range.
// A call with several messages or requests may have a row for each, and so be several calls with the same times.
type MPIArguments struct {
	// Communicator and Request are handles, which mean something only in the call's process.
	Communicator, Request int64
	// Peer is the other rank's number in the communicator.
	Peer, Tag int64
	// Bytes is the size of a message, or of what the rank sends in a collective.
	Bytes int64
}

const notRecorded = -1

var noArguments = MPIArguments{notRecorded, notRecorded, notRecorded, notRecorded, notRecorded}

// mpiEvent keeps a call and its arguments together until they are sorted.
type mpiEvent struct {
	call      Call
	arguments MPIArguments
}

// mpiTables all have mpiColumns, or lack only optional ones.
var mpiTables = []string{"MPI_P2P_EVENTS", "MPI_COLLECTIVES_EVENTS", "MPI_START_WAIT_EVENTS", "MPI_OTHER_EVENTS"}

const (
	mpiStart = iota
	mpiEnd
	mpiThread
	mpiName
	mpiCommunicator
	mpiRequest
	mpiPeer
	mpiTag
	mpiBytes
)

var mpiColumns = []column{
	mpiStart:  {name: "start"},
	mpiEnd:    {name: "end"},
	mpiThread: {name: "globalTid"},
	mpiName:   {name: "textId", optional: true},

	mpiCommunicator: {name: "commHandle", optional: true},
	mpiRequest:      {name: "requestHandle", optional: true},
	mpiPeer:         {name: "remoteRank", optional: true},
	mpiTag:          {name: "tag", optional: true},
	mpiBytes:        {name: "size", optional: true},
}

// mpiDomain is the NVTX domain in which old exporters write all MPI calls, and new ones those of a second thread.
const mpiDomain = "MPI"

// mpiFamily is the calls of MPI.
type mpiFamily struct {
	sources []*source
	events  []mpiEvent
}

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
	newDecoder := func() decoder[mpiEvent] { return &mpiDecoder{loader: l, ids: newCallIDs(l)} }
	newSieve := callSieve(l, func(event *mpiEvent) *Call { return &event.call })
	for _, s := range f.sources {
		events, err := gather(l, s, newDecoder, newSieve)
		if err != nil {
			return err
		}
		f.events = append(f.events, events...)
	}
	return nil
}

func (f *mpiFamily) finish(_ *loader, ids *numbering) {
	for i := range f.events {
		ids.renumberCall(&f.events[i].call)
	}
}

func (f *mpiFamily) connect(l *loader, _ *numbering) {
	t := l.trace
	f.addRanges(t)
	order.Stable(f.events, func(a, b *mpiEvent) bool { return callBefore(&a.call, &b.call) })
	t.MPICalls = slices.Grow(t.MPICalls, len(f.events))
	t.MPIArguments = slices.Grow(t.MPIArguments, len(f.events))
	for _, event := range f.events {
		t.MPICalls = append(t.MPICalls, event.call)
		t.MPIArguments = append(t.MPIArguments, event.arguments)
	}
}

// addRanges makes MPI calls of the ranges in MPI's domain, which stay ranges too.
func (f *mpiFamily) addRanges(t *Trace) {
	callNames := map[int32]uint16{} // by label
	for i, label := range t.Labels {
		if label.Domain == mpiDomain {
			callNames[int32(i)] = t.addCallName(label.Name)
		}
	}
	if len(callNames) == 0 {
		return
	}
	ranges := t.RangeList()
	for i := range ranges.Len() {
		r := ranges.At(i)
		if name, isMPI := callNames[r.Label]; isMPI {
			call := Call{Start: r.Start, End: r.End, Thread: r.Thread(), Name: name}
			f.events = append(f.events, mpiEvent{call, noArguments})
		}
	}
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

func (*mpiFamily) check(t *Trace) error {
	if count := len(t.MPIArguments); count > 0 && count != len(t.MPICalls) {
		return fmt.Errorf("MPIArguments has %d entries; give it one for each of MPICalls, or none", count)
	}
	return t.checkCalls("MPICalls", t.MPICalls)
}

type mpiDecoder struct {
	loader *loader
	ids    callIDs
}

func (d *mpiDecoder) decode(r row, event *mpiEvent) bool {
	// A row without an end is not damaged: the capture ended during the call.
	if r[mpiEnd].IsNull() || !d.loader.timed(&r[mpiStart], &r[mpiEnd], mayBeEmpty) {
		return false
	}
	event.call = Call{
		Start:  r[mpiStart].Int,
		End:    r[mpiEnd].Int,
		Thread: d.ids.thread(r[mpiThread].Int),
		Name:   d.ids.name(r[mpiName].IntOr(noString)),
	}
	event.arguments = MPIArguments{
		Communicator: r[mpiCommunicator].IntOr(notRecorded),
		Request:      r[mpiRequest].IntOr(notRecorded),
		Peer:         r[mpiPeer].IntOr(notRecorded),
		Tag:          r[mpiTag].IntOr(notRecorded),
		Bytes:        r[mpiBytes].IntOr(notRecorded),
	}
	return true
}
