package trace

const (
	osCallStart = iota
	osCallEnd
	osCallThread
	osCallName
	osCallClass
)

var osCallColumns = []column{
	osCallStart:  {name: "start"},
	osCallEnd:    {name: "end"},
	osCallThread: {name: "globalTid"},
	osCallName:   {name: "nameId"},
	osCallClass:  {name: "eventClass", optional: true},
}

// realOSCall is the eventClass of a call, as opposed to the profiler's markers in the same table.
const realOSCall = 27

// osCallFamily is the calls of the operating system's libraries, such as read and poll.
type osCallFamily struct{ source *source }

func (*osCallFamily) part() Parts { return OSCalls }

func (f *osCallFamily) plan(l *loader) (err error) {
	f.source, err = l.plan("OSRT_API", osCallColumns)
	return err
}

func (f *osCallFamily) read(l *loader) (err error) {
	newDecoder := func() decoder[Call] { return &osCallDecoder{loader: l, ids: newCallIDs(l)} }
	l.trace.OSCalls, err = gather(l, f.source, newDecoder, callSieve(l, func(call *Call) *Call { return call }))
	return err
}

func (*osCallFamily) finish(l *loader, ids *numbering) { finishCalls(l.trace.OSCalls, ids) }

func (*osCallFamily) check(t *Trace) error { return t.checkCalls("OSCalls", t.OSCalls) }

type osCallDecoder struct {
	loader *loader
	ids    callIDs
}

func (d *osCallDecoder) decode(r row, call *Call) bool {
	isMarker := tidOf(r[osCallThread].Int) == 0 || r[osCallClass].IntOr(realOSCall) != realOSCall
	if isMarker || !d.loader.timed(&r[osCallStart], &r[osCallEnd], mayBeEmpty) {
		return false
	}
	*call = Call{
		Start:  r[osCallStart].Int,
		End:    r[osCallEnd].Int,
		Thread: d.ids.thread(r[osCallThread].Int),
		Name:   d.ids.name(r[osCallName].Int),
	}
	return true
}
