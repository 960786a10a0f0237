package trace

import "testing"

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
