package trace

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/nsysq/nsysq/internal/base/order"
)

// wrapper is a row of the call table that refers to a call chain.
type wrapper struct {
	start, end, correlation, chain int64
	thread                         int32
}

type rawFrame struct {
	chain, depth, symbol, module int64
	unresolved                   bool
}

func (l *loader) planBacktraces() func() error {
	if l.Parts&Backtraces == 0 {
		return skip
	}
	s := l.plan("CUDA_CALLCHAINS", "id stackDepth symbol module? unresolved?")
	return func() (err error) {
		l.frames, err = collect(l, s, stateless(func(r row, f *rawFrame) bool {
			*f = rawFrame{r[0].Int, r[1].Int, r[2].Int, intOr(&r[3], noString), r[4].Int != 0}
			return true
		}))
		seen := map[int64]bool{}
		for _, f := range l.frames {
			for _, id := range [...]int64{f.symbol, f.module} {
				if !seen[id] {
					seen[id], l.wanted = true, append(l.wanted, id)
				}
			}
		}
		return err
	}
}

// finishBacktraces gives calls their chains. Exporters differ in how a row's callchainId relates
// to a chain's id, so the offset is the one under which most chains hold their call's own frame.
// If none does, no call gets a chain: a neighbour's stack would be a plausible wrong answer.
func (l *loader) finishBacktraces(index *callIndex, threadOf []int32) {
	t := l.trace
	order.Stable(l.frames, func(a, b *rawFrame) bool { return a.chain < b.chain || a.chain == b.chain && a.depth < b.depth })
	chains := map[int64][]Frame{}
	for _, f := range l.frames {
		chains[f.chain] = append(chains[f.chain], Frame{l.name(f.symbol), l.strings[f.module], f.unresolved})
	}
	calls := make([]int32, len(l.wrappers))
	for i, w := range l.wrappers {
		w.thread = threadOf[w.thread]
		calls[i] = index.wrapped(w)
	}
	var best int64
	most := 0
	for _, offset := range []int64{0, 1, -1} {
		matches := 0
		for i, w := range l.wrappers {
			if calls[i] < 0 {
				continue
			}
			function, _, _ := strings.Cut(t.CallNames[t.Calls[calls[i]].Name], "_")
			if slices.ContainsFunc(chains[w.chain+offset], func(f Frame) bool { return namesFunction(f.Function, function) }) {
				matches++
			}
		}
		if matches > most {
			best, most = offset, matches
		}
	}
	chainOf := map[int32]int64{}
	for i, w := range l.wrappers {
		if known, ok := chainOf[calls[i]]; most > 0 && calls[i] >= 0 && chains[w.chain+best] != nil && (!ok || w.chain+best < known) {
			chainOf[calls[i]] = w.chain + best
		}
	}
	for call, chain := range chainOf {
		t.Backtraces = append(t.Backtraces, Backtrace{call, chains[chain]})
	}
	slices.SortFunc(t.Backtraces, func(a, b Backtrace) int { return cmp.Compare(a.Call, b.Call) })
}

// namesFunction reports whether a symbol is the function, and not a longer name such as its Async twin.
func namesFunction(symbol, function string) bool {
	_, rest, found := strings.Cut(symbol, function)
	return found && (rest == "" || strings.ContainsAny(rest[:1], "_(<"))
}

// wrapped finds the call that a wrapper row stands around, or -1.
func (x *callIndex) wrapped(w wrapper) int32 {
	calls := x.trace.Calls
	first := sort.Search(len(calls), func(i int) bool { return calls[i].Start >= w.start })
	for i := first; i < len(calls) && calls[i].Start <= w.end; i++ {
		if calls[i].Thread == w.thread && calls[i].Correlation == w.correlation {
			return int32(i)
		}
	}
	if w.correlation > 0 {
		return x.find(x.trace.Threads[w.thread].Process, w.correlation, new(int))
	}
	return -1
}
