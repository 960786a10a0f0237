package trace

import (
	"testing"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/parallel"
)

func TestFindNearGivesTheEarliestCallWhereverItWasAskedBefore(t *testing.T) {
	loaded := &Trace{Processes: make([]Process, 1), Threads: make([]Thread, 1)}
	for _, id := range []int64{2, 3, 3, 3, 5, 5, 6, 7, 8, 9, 9, 12} {
		loaded.Calls = append(loaded.Calls, Call{Correlation: id})
	}
	earliest := []int32{noCall, noCall, 0, 1, noCall, 4, 6, 7, 8, 9, noCall, noCall, 11, noCall} // by id
	index := indexCalls(loaded)
	for before := range int64(len(earliest)) {
		for id, want := range earliest {
			cursor := 0
			index.findNear(0, before, &cursor)
			if got := index.findNear(0, int64(id), &cursor); got != want {
				t.Errorf("after id %d, id %d has call %d and not %d", before, id, got, want)
			}
		}
	}
}

// BenchmarkFindNear looks for the launches of ops in their order, when two calls in three launch one.
func BenchmarkFindNear(b *testing.B) {
	const calls = 1 << 20
	loaded := &Trace{Processes: make([]Process, 1), Threads: make([]Thread, 1), Calls: make([]Call, calls)}
	for i := range loaded.Calls {
		loaded.Calls[i].Correlation = int64(i + 1)
	}
	index := indexCalls(loaded)
	list := index.processes[0]
	onlyGallop := func(_ int32, id int64, cursor *int) int32 {
		*cursor = interval.Gallop(calls, *cursor, func(i int) bool { return loaded.Calls[list[i]].Correlation >= id })
		return list[*cursor]
	}
	for name, find := range map[string]func(int32, int64, *int) int32{"near": index.findNear, "gallop": onlyGallop} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				cursor := 0
				for op := range int64(calls * 2 / 3) {
					find(0, 1+op*3/2, &cursor)
				}
			}
		})
	}
}

// queuedLaunches is one thread that calls every 10 ns. Each even call launches two ops, which start a delay later.
func queuedLaunches(calls, delay int64) *Trace {
	loaded := &Trace{Processes: make([]Process, 1), Threads: make([]Thread, 1), GPUs: make([]GPU, 1)}
	for i := range calls {
		loaded.Calls = append(loaded.Calls, Call{Start: 10 * i, Correlation: i})
		launcher := i - i%2
		loaded.Ops = append(loaded.Ops, Op{Start: 10*i + delay, Correlation: launcher})
	}
	return loaded
}

func TestLaunchesAreMarkedHoweverLongTheirOpsWereQueued(t *testing.T) {
	const calls = 200_000 // several parts
	for _, delay := range []int64{-500, 0, 500, 10 * calls} {
		loaded := queuedLaunches(calls, delay)
		indexCalls(loaded).findLaunches()
		for i := range int32(calls) {
			call := &loaded.Calls[i]
			launches := i%2 == 0
			if call.Recorded() != launches || call.Launched() != (launches && i > 0) {
				t.Fatalf("with a delay of %d, call %d has the flags %b", delay, i, call.flags)
			}
			want := i - i%2
			if want == 0 { // the id 0 means that nothing launched it
				want = noCall
			}
			if got := loaded.Ops[i].Launch; got != want {
				t.Fatalf("with a delay of %d, op %d has the launch %d and not %d", delay, i, got, want)
			}
		}
	}
}

// BenchmarkFindLaunches compares marking launches as they are found with marking them all in a pass of their own.
func BenchmarkFindLaunches(b *testing.B) {
	loaded := queuedLaunches(1<<22, 500)
	index := indexCalls(loaded)
	twoPasses := func() {
		parallel.Split(len(loaded.Ops), func(from, to int) {
			cursor := 0
			for i := from; i < to; i++ {
				loaded.Ops[i].Launch = index.findNear(0, loaded.Ops[i].Correlation, &cursor)
			}
		})
		for i := range loaded.Ops {
			markLaunch(&loaded.Ops[i], &loaded.Calls[loaded.Ops[i].Launch])
		}
	}
	for name, link := range map[string]func(){"one pass": index.findLaunches, "two passes": twoPasses} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				link()
			}
		})
	}
}
