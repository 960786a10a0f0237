package trace

import (
	"testing"

	"github.com/nsysq/nsysq/internal/base/interval"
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
