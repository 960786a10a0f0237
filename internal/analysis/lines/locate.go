package lines

import (
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/base/distinct"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// placeID is a position in a list of places.
type placeID int32

// nowhere is the id of the zero Place.
const nowhere placeID = 0

// locator numbers places, and gives each CUDA call one.
type locator struct {
	places  distinct.List[Place]
	placeOf []placeID // per call
}

// locateCalls gives each call the line of its OpenACC directive, or else the innermost line among its ranges or,
// failing that, its backtrace's function.
func locateCalls(m *model.Model) (places []Place, placeOf []placeID) {
	l := &locator{placeOf: make([]placeID, len(m.Trace.Calls))}
	l.id(Place{}) // the first, so that its id is nowhere
	l.byRanges(m)
	l.byDirectives(m.Trace)
	l.byBacktraces(m.Trace.Backtraces)
	return l.places.Values, l.placeOf
}

func (l *locator) id(p Place) placeID { return placeID(l.places.Index(p)) }

func (l *locator) byRanges(m *model.Model) {
	ofName := make([]placeID, len(m.Names))
	for name, label := range m.Names {
		ofName[name] = l.id(InName(label.Name))
	}
	if !slices.ContainsFunc(ofName, func(id placeID) bool { return id != nowhere }) {
		return
	}
	// Without the other ranges, a call's innermost owner is the innermost one that names a line.
	lined := m.Only(func(r trace.Range) bool { return ofName[m.NameID(r)] != nowhere })
	for call, owner := range lined.CallOwners() {
		if owner != model.None {
			l.placeOf[call] = ofName[m.NameID(lined.Ranges.At(int(owner)))]
		}
	}
}

// byDirectives takes the innermost one in which a call starts. It goes through both lists once.
func (l *locator) byDirectives(t *trace.Trace) {
	if len(t.Directives) == 0 {
		return
	}
	open := make([][]*trace.Directive, len(t.Threads))
	next := 0
	for i := range t.Calls {
		call := &t.Calls[i]
		for ; next < len(t.Directives) && t.Directives[next].Start <= call.Start; next++ {
			d := &t.Directives[next]
			open[d.Thread] = append(open[d.Thread], d)
		}
		stack := open[call.Thread]
		for len(stack) > 0 && stack[len(stack)-1].End <= call.Start {
			stack = stack[:len(stack)-1]
		}
		open[call.Thread] = stack
		if len(stack) > 0 {
			d := stack[len(stack)-1]
			l.placeOf[i] = l.id(Place{File: d.File, Line: int(d.Line)})
		}
	}
}

func (l *locator) byBacktraces(backtraces []trace.Backtrace) {
	// Captures repeat a few stacks many times, and reading one takes many regular expressions.
	ofStack := map[string]placeID{}
	for _, backtrace := range backtraces {
		if l.placeOf[backtrace.Call] != nowhere {
			continue
		}
		key := stackKey(backtrace.Frames)
		id, known := ofStack[key]
		if !known {
			id = l.id(inBacktrace(backtrace.Frames))
			ofStack[key] = id
		}
		l.placeOf[backtrace.Call] = id
	}
}

func stackKey(frames []trace.Frame) string {
	var key strings.Builder
	for _, frame := range frames {
		key.WriteString(frame.Function)
		key.WriteByte(0)
		key.WriteString(frame.Module)
		key.WriteByte(0)
	}
	return key.String()
}
