package trace

import (
	"sync"

	"github.com/nsysq/nsysq/internal/base/order"
)

const (
	callStart = iota
	callEnd
	callThread
	callName
	callCorrelation
	callResult
	callClass
	callChain
)

var callColumns = []column{
	callStart:       {name: "start"},
	callEnd:         {name: "end"},
	callThread:      {name: "globalTid"},
	callName:        {name: "nameId"},
	callCorrelation: {name: "correlationId"},
	callResult:      {name: "returnValue", optional: true},
	callClass:       {name: "eventClass", optional: true},
	callChain:       {name: "callchainId", optional: true, only: Backtraces},
}

// wrapperClass is the eventClass of a row that is no call, but stands around one to carry its call chain.
const wrapperClass = 67

// callReader reads the calls of CUDA's runtime and driver.
type callReader struct {
	source *source
	lock   sync.Mutex // for the loader's wrappers
}

func (c *callReader) plan(l *loader) (err error) {
	c.source, err = l.plan("CUPTI_ACTIVITY_KIND_RUNTIME", callColumns)
	return err
}

func (c *callReader) read(l *loader) (err error) {
	l.trace.Calls, err = collectInto(l.trace.Calls, l, c.source, c.decoders(l))
	return err
}

func (c *callReader) decoders(l *loader) func() decoder[Call] {
	return func() decoder[Call] { return &callDecoder{loader: l, reader: c, ids: newCallIDs(l)} }
}

type callDecoder struct {
	loader *loader
	reader *callReader
	ids    callIDs
}

func (d *callDecoder) decode(r row, call *Call) bool {
	if !r[callChain].IsNull() {
		d.noteWrapper(r)
	}
	if r[callClass].Int == wrapperClass || !d.loader.timed(&r[callStart], &r[callEnd], mayBeEmpty) {
		return false
	}
	call.Start = r[callStart].Int
	call.End = r[callEnd].Int
	call.Correlation = r[callCorrelation].Int
	call.Thread = d.ids.thread(r[callThread].Int)
	call.Name = d.ids.name(r[callName].Int)
	call.flags = uint16(min(uint64(r[callResult].Int), otherResult)) << callFlagBits
	return true
}

func (d *callDecoder) noteWrapper(r row) {
	w := wrapper{
		start:       r[callStart].Int,
		end:         r[callEnd].Int,
		correlation: r[callCorrelation].Int,
		chain:       r[callChain].Int,
		thread:      d.ids.thread(r[callThread].Int),
	}
	d.reader.lock.Lock()
	defer d.reader.lock.Unlock()
	d.loader.wrappers = append(d.loader.wrappers, w)
}

// callIDs gives one goroutine the provisional ids for calls of any sort: CUDA, OS or MPI.
type callIDs struct{ threads, names *cache[int64] }

func newCallIDs(l *loader) callIDs {
	return callIDs{threads: newCache(&l.threads), names: newCache(&l.callNames)}
}

func (c callIDs) thread(globalTID int64) int32 { return c.threads.id(globalTID, globalTID) }

// name may wrap around, but a load with so many names fails before any is used.
func (c callIDs) name(stringID int64) uint16 { return uint16(c.names.id(stringID, stringID)) }

// finishCalls gives calls of any sort their final ids, and sorts them.
func finishCalls(calls []Call, ids *numbering) {
	for i := range calls {
		ids.renumberCall(&calls[i])
	}
	order.Stable(calls, callBefore)
}

func (ids *numbering) renumberCall(call *Call) {
	call.Thread = ids.threads[call.Thread]
	call.Name = uint16(ids.callNames[call.Name])
}

func callBefore(a, b *Call) bool {
	switch {
	case a.Start != b.Start:
		return a.Start < b.Start
	case a.End != b.End:
		return a.End < b.End
	case a.Thread != b.Thread:
		return a.Thread < b.Thread
	case a.Correlation != b.Correlation:
		return a.Correlation < b.Correlation
	}
	return a.Name < b.Name
}

func (t *Trace) checkCalls(field string, calls []Call) error {
	return checkEach(field, len(calls), func(i int) error {
		call := &calls[i]
		switch {
		case outside(call.Thread, len(t.Threads)):
			return badIndex("Thread", call.Thread, "Threads", len(t.Threads))
		case outside(int32(call.Name), len(t.CallNames)):
			return badIndex("Name", int32(call.Name), "CallNames", len(t.CallNames))
		case i > 0 && call.Start < calls[i-1].Start:
			return errOutOfOrder
		}
		return checkSpan(call.Start, call.End)
	})
}
