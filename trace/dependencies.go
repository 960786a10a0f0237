package trace

import (
	"cmp"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/base/order"
)

// StreamUse is the stream and the event that a CUDA call was about: what it waited for, or what it recorded.
// For cudaStreamWaitEvent, Stream is the one that waits. A number that does not apply, or is not recorded, is -1.
type StreamUse struct {
	Call                  int32
	Device, Stream, Event int64
	// Recording tells the times apart at which one event was recorded.
	Recording int64
}

// Stream is one that takes part in the null stream's implicit barriers. The others are not listed.
type Stream struct {
	Process int32
	ID      int64
	// IsNull is set for the null stream. It waits for all listed streams of its device, and they wait for it.
	IsNull bool
}

const (
	useProcess = iota
	useCorrelation
	useDevice
	useStream
	useEvent
	useRecording
)

var useColumns = []column{
	useProcess:     {name: "globalPid", optional: true},
	useCorrelation: {name: "correlationId", optional: true},
	useDevice:      {name: "deviceId", optional: true},
	useStream:      {name: "streamId", optional: true},
	useEvent:       {name: "eventId", optional: true},
	useRecording:   {name: "eventSyncId", optional: true},
}

const (
	streamPID = iota
	streamID
	streamFlag
)

var streamColumns = []column{
	streamPID:  {name: "processId", optional: true},
	streamID:   {name: "streamId", optional: true},
	streamFlag: {name: "flag", optional: true},
}

// The values of a stream's flag that matter.
const (
	blockingStream = 1
	nullStream     = 3
)

// rawUse is a StreamUse whose call is not known yet.
type rawUse struct {
	launchKey
	StreamUse
}

type rawStream struct{ pid, id, flag int64 }

// dependencyFamily is the synchronisations, the records of events, and the kinds of stream.
type dependencyFamily struct {
	syncSource, recordSource, streamSource *source

	syncs, records []rawUse
	streams        []rawStream
}

func (*dependencyFamily) part() Parts { return Dependencies }

func (f *dependencyFamily) plan(l *loader) (err error) {
	f.syncSource, err = l.plan("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", useColumns)
	if err != nil {
		return err
	}
	f.recordSource, err = l.plan("CUPTI_ACTIVITY_KIND_CUDA_EVENT", useColumns)
	if err != nil {
		return err
	}
	f.streamSource, err = l.plan("TARGET_INFO_CUDA_STREAM", streamColumns)
	return err
}

func (f *dependencyFamily) read(l *loader) (err error) {
	f.syncs, err = collect(l, f.syncSource, stateless(decodeUse))
	if err != nil {
		return err
	}
	f.records, err = collect(l, f.recordSource, stateless(decodeUse))
	if err != nil {
		return err
	}
	f.streams, err = collect(l, f.streamSource, stateless(func(r row, s *rawStream) bool {
		*s = rawStream{pid: r[streamPID].Int, id: r[streamID].Int, flag: r[streamFlag].Int}
		return s.flag == blockingStream || s.flag == nullStream
	}))
	return err
}

func decodeUse(r row, use *rawUse) bool {
	id := func(column int) int64 {
		if value := r[column].IntOr(unknown); value != math.MaxUint32 {
			return value
		}
		return unknown
	}
	use.launchKey = launchKey{process: processKey(r[useProcess].Int), correlation: r[useCorrelation].Int}
	use.StreamUse = StreamUse{
		Device:    id(useDevice),
		Stream:    id(useStream),
		Event:     id(useEvent),
		Recording: cmp.Or(id(useRecording), unknown),
	}
	return use.correlation > 0
}

func (f *dependencyFamily) finish(l *loader, _ *numbering) {
	t := l.trace
	byPID := map[int64][]int32{}
	for i, process := range t.Processes {
		byPID[process.PID] = append(byPID[process.PID], int32(i))
	}
	for _, s := range f.streams {
		for _, process := range byPID[s.pid] {
			t.Streams = append(t.Streams, Stream{Process: process, ID: s.id, IsNull: s.flag == nullStream})
		}
	}
}

func (f *dependencyFamily) connect(l *loader, ids *numbering) {
	l.trace.Syncs = withCalls(f.syncs, l.callIndex, ids)
	l.trace.EventRecords = withCalls(f.records, l.callIndex, ids)
}

// withCalls drops the rows whose call was not recorded, and keeps one row of a call.
func withCalls(raw []rawUse, calls *callIndex, ids *numbering) (uses []StreamUse) {
	cursors := make([]int, len(ids.processes))
	for _, use := range raw {
		process, known := ids.processes[use.process]
		if !known {
			continue
		}
		use.Call = calls.findNear(process, use.correlation, &cursors[process])
		if use.Call != noCall {
			uses = append(uses, use.StreamUse)
		}
	}
	order.Stable(uses, func(a, b *StreamUse) bool { return a.Call < b.Call })
	return slices.CompactFunc(uses, func(a, b StreamUse) bool { return a.Call == b.Call })
}

func (*dependencyFamily) check(t *Trace) error {
	return cmp.Or(
		t.checkUses("Syncs", t.Syncs),
		t.checkUses("EventRecords", t.EventRecords),
		checkEach("Streams", len(t.Streams), func(i int) error { return t.checkProcess(t.Streams[i].Process) }),
	)
}

func (t *Trace) checkUses(field string, uses []StreamUse) error {
	return checkEach(field, len(uses), func(i int) error {
		switch call := uses[i].Call; {
		case outside(call, len(t.Calls)):
			return badIndex("Call", call, "Calls", len(t.Calls))
		case i > 0 && call < uses[i-1].Call:
			return errCallOrder
		}
		return nil
	})
}
