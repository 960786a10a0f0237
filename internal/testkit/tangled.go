package testkit

import (
	"fmt"
	"math/rand/v2"
)

// The times of a tangled trace, in microseconds.
const (
	tangleEnd     = 1000
	latestStart   = 800
	latestOpStart = 950
)

// Tangled is the lines of a random trace within 1,000 µs, in which ranges cross, streams overlap,
// clocks disagree and records are missing. No two ranges have the same start and end.
func Tangled(seed uint64) (lines []string) {
	t := &tangle{random: rand.New(rand.NewPCG(seed, 1))}
	t.add("thread 2 pt_autograd_0")
	t.addRanges()
	t.addCallsAndOps()
	t.addHostEvents()
	return t.lines
}

// tangle writes a fixtures script.
type tangle struct {
	random *rand.Rand
	lines  []string
}

func (t *tangle) add(format string, args ...any) {
	t.lines = append(t.lines, fmt.Sprintf(format, args...))
}

// pick takes one of the choices. One that is listed twice is twice as likely.
func pick[T any](t *tangle, choices ...T) T { return choices[t.random.IntN(len(choices))] }

func (t *tangle) oneIn(n int) bool { return t.random.IntN(n) == 0 }

func (t *tangle) span(longest int) (start, end int) {
	start = t.random.IntN(latestStart)
	return start, start + t.random.IntN(min(longest, tangleEnd-start))
}

// thread is mostly the first thread of the first process, so that events meet.
func (t *tangle) thread() string {
	pid := pick(t, 1, 1, 1, 1, 1, 1, 1, 2)
	tid := pick(t, 1, 1, 1, 1, 2, 3)
	return fmt.Sprintf("pid=%d tid=%d", pid, tid)
}

func (t *tangle) addRanges() {
	const (
		pushPop  = 59
		startEnd = 60
	)
	seen := map[[2]int]bool{}
	for range t.random.IntN(40) {
		start, end := t.span(pick(t, 10, 100, 1000))
		if seen[[2]int{start, end}] {
			continue
		}
		seen[[2]int{start, end}] = true
		name := pick(t, "a", "b", "c", "d", "e")
		t.add("range %s %d %d %s type=%d", name, start, end, t.thread(), pick(t, pushPop, startEnd))
	}
}

// opOfCall is the kind of op that a call launches, if any.
var opOfCall = map[string]string{"cudaLaunchKernel": "kernel", "cudaMemcpy": "memcpy"}

func (t *tangle) addCallsAndOps() {
	longestOp := pick(t, 2, 4, 40)
	devices := pick(t, 1, 2)
	calls := 1 + t.random.IntN(pick(t, 30, 600))
	for id := 1; id <= calls; id++ {
		start, end := t.span(pick(t, 3, 3, 3, 150))
		thread := t.thread()
		name := pick(t, "cudaLaunchKernel", "cudaLaunchKernel", "cudaLaunchKernel",
			"cudaMemcpy", "cudaStreamSynchronize", "cudaMalloc")
		callIsLost := t.oneIn(30)
		if !callIsLost {
			t.add("call %s %d %d id=%d %s", name, start, end, id, thread)
		}

		delay := t.random.IntN(30) - 3 // below 0 where the clocks disagree
		opIsLost := t.oneIn(20)
		kind, launches := opOfCall[name]
		if launches && !opIsLost {
			opStart := min(max(start+delay, 0), latestOpStart)
			opEnd := opStart + 1 + t.random.IntN(longestOp)
			t.add("%s %d %d id=%d %s device=%d", kind, opStart, opEnd, id, thread, t.random.IntN(devices))
		}
	}
}

// addHostEvents adds what idle time can be blamed on.
func (t *tangle) addHostEvents() {
	for range t.random.IntN(10) {
		start, end := t.span(60)
		t.add("%s %d %d %s", pick(t, "os read", "overhead", "module"), start, end, t.thread())
		t.add("sched %d %s %s", t.random.IntN(tangleEnd), pick(t, "in", "out"), t.thread())
	}
}
