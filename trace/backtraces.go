package trace

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/nsysq/nsysq/internal/base/order"
)

const (
	frameChain = iota
	frameDepth
	frameSymbol
	frameModule
	frameUnresolved
)

var frameColumns = []column{
	frameChain:      {name: "id"},
	frameDepth:      {name: "stackDepth"},
	frameSymbol:     {name: "symbol"},
	frameModule:     {name: "module", optional: true},
	frameUnresolved: {name: "unresolved", optional: true},
}

// rawFrame is a Frame with string ids for names, and its place in a call chain.
type rawFrame struct {
	chain, depth   int64
	symbol, module int64
	unresolved     bool
}

// wrapper is a row of the call table that refers to a call chain.
type wrapper struct {
	start, end  int64
	correlation int64
	chain       int64
	thread      int32 // provisional
}

// backtraceFamily is the call chains of CUDA calls.
type backtraceFamily struct {
	source *source
	frames []rawFrame
	chains map[int64][]Frame // by id
}

func (*backtraceFamily) part() Parts { return Backtraces }

func (f *backtraceFamily) plan(l *loader) (err error) {
	f.source, err = l.plan("CUDA_CALLCHAINS", frameColumns)
	return err
}

func (f *backtraceFamily) read(l *loader) (err error) {
	f.frames, err = collect(l, f.source, stateless(decodeFrame))
	for _, frame := range f.frames {
		l.strings.want(frame.symbol)
		l.strings.want(frame.module)
	}
	return err
}

func decodeFrame(r row, frame *rawFrame) bool {
	*frame = rawFrame{
		chain:      r[frameChain].Int,
		depth:      r[frameDepth].Int,
		symbol:     r[frameSymbol].Int,
		module:     r[frameModule].IntOr(noString),
		unresolved: r[frameUnresolved].Int != 0,
	}
	return true
}

func innermostFirst(a, b *rawFrame) bool {
	return a.chain < b.chain || a.chain == b.chain && a.depth < b.depth
}

// finish joins the frames into chains.
func (f *backtraceFamily) finish(l *loader, _ *numbering) {
	order.Stable(f.frames, innermostFirst)
	f.chains = map[int64][]Frame{}
	for _, raw := range f.frames {
		f.chains[raw.chain] = append(f.chains[raw.chain], Frame{
			Function:   l.strings.name(raw.symbol),
			Module:     l.strings.textOr(raw.module, ""),
			Unresolved: raw.unresolved,
		})
	}
}

// chainedCall is a call, and the callchainId of a wrapper around it.
type chainedCall struct {
	call  int32
	chain int64
}

// connect gives calls their chains.
func (f *backtraceFamily) connect(l *loader, ids *numbering) {
	t := l.trace
	var chained []chainedCall
	for _, w := range l.wrappers {
		if call := l.callIndex.wrapped(w, ids); call != noCall {
			chained = append(chained, chainedCall{call: call, chain: w.chain})
		}
	}
	offset, found := f.findOffset(t, chained)
	if !found {
		return
	}
	// Of several chains for one call the lowest id wins, since the wrappers are in no repeatable order.
	chainOf := map[int32]int64{}
	for _, c := range chained {
		chain := c.chain + offset
		if f.chains[chain] == nil {
			continue
		}
		if other, taken := chainOf[c.call]; !taken || chain < other {
			chainOf[c.call] = chain
		}
	}
	for call, chain := range chainOf {
		t.Backtraces = append(t.Backtraces, Backtrace{Call: call, Frames: f.chains[chain]})
	}
	slices.SortFunc(t.Backtraces, func(a, b Backtrace) int { return cmp.Compare(a.Call, b.Call) })
}

// findOffset finds what to add to a row's callchainId to get a chain's id. Exporters differ in that,
// so it is the offset under which most chains hold their call's own frame. If none does, no call
// gets a chain: a neighbour's stack would be a plausible wrong answer.
func (f *backtraceFamily) findOffset(t *Trace, chained []chainedCall) (best int64, found bool) {
	most := 0
	for _, offset := range []int64{0, 1, -1} {
		matches := 0
		for _, c := range chained {
			if holdsCall(f.chains[c.chain+offset], t.CallNames[t.Calls[c.call].Name]) {
				matches++
			}
		}
		if matches > most {
			best = offset
			most = matches
		}
	}
	return best, most > 0
}

// holdsCall reports whether a chain has a frame for a call, whose name may have a suffix such as "_v3020".
func holdsCall(chain []Frame, callName string) bool {
	function, _, _ := strings.Cut(callName, "_")
	return slices.ContainsFunc(chain, func(frame Frame) bool { return namesFunction(frame.Function, function) })
}

// namesFunction reports whether a symbol is the function, and not a longer name such as its Async twin.
func namesFunction(symbol, function string) bool {
	_, rest, found := strings.Cut(symbol, function)
	return found && (rest == "" || strings.ContainsAny(rest[:1], "_(<"))
}

// wrapped finds the call that a wrapper row stands around, or failing that one with its id, or noCall.
func (x *callIndex) wrapped(w wrapper, ids *numbering) int32 {
	thread := ids.threads[w.thread]
	calls := x.trace.Calls
	first := sort.Search(len(calls), func(i int) bool { return calls[i].Start >= w.start })
	for i := first; i < len(calls) && calls[i].Start <= w.end; i++ {
		if calls[i].Thread == thread && calls[i].Correlation == w.correlation {
			return int32(i)
		}
	}
	if w.correlation > 0 {
		return x.find(x.trace.Threads[thread].Process, w.correlation)
	}
	return noCall
}

func (*backtraceFamily) check(t *Trace) error {
	return checkEach("Backtraces", len(t.Backtraces), t.checkBacktrace)
}

func (t *Trace) checkBacktrace(i int) error {
	call := t.Backtraces[i].Call
	switch {
	case outside(call, len(t.Calls)):
		return badIndex("Call", call, "Calls", len(t.Calls))
	case i > 0 && call < t.Backtraces[i-1].Call:
		return errCallOrder
	}
	return nil
}
