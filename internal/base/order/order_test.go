package order

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// event remembers its arrival, which shows whether equal times kept their order.
type event struct{ time, arrival int }

func earlier(a, b *event) bool { return a.time < b.time }

// nearlySorted makes n events, three to a time, each late by less than jitter.
func nearlySorted(n, jitter int) []event {
	r := rand.New(rand.NewPCG(1, 1))
	events := make([]event, n)
	for i := range events {
		events[i] = event{time: i/3 + r.IntN(jitter), arrival: i}
	}
	return events
}

func standardSort(events []event) []event {
	return slices.SortedStableFunc(slices.Values(events), func(a, b event) int { return a.time - b.time })
}

func TestStableAgreesWithTheStandardSort(t *testing.T) {
	for _, shape := range []struct{ n, jitter int }{
		{0, 1}, {20, 5}, {1000, 1}, {1000, 30}, {5000, 100_000}, {parallelLimit + 99, 40},
	} {
		events := nearlySorted(shape.n, shape.jitter)
		want := standardSort(events)
		Stable(events, earlier)
		if !slices.Equal(events, want) {
			t.Errorf("%d items, up to %d out of place", shape.n, shape.jitter)
		}
	}
}

func TestMergeAtEveryPlace(t *testing.T) {
	const n = 40
	for mid := range n + 1 {
		events := nearlySorted(n, 8)
		want := standardSort(events)
		runs := slices.Concat(standardSort(events[:mid]), standardSort(events[mid:]))
		Merge(runs, mid, earlier)
		if !slices.Equal(runs, want) {
			t.Errorf("runs that meet at %d give %v", mid, runs)
		}
	}
}

func TestByKeyAgreesWithTheStandardSort(t *testing.T) {
	for _, n := range []int{0, 1, 500} {
		events := nearlySorted(n, 50)
		want := standardSort(events)
		ByKey(events, func(e *event) int { return e.time }, func(a, b *int) bool { return *a < *b })
		if !slices.Equal(events, want) {
			t.Errorf("%d items give %v", n, events)
		}
	}
}

func TestPermuteMovesItemsAndRestoresItsPlan(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for n := range 27 {
		items := []byte("abcdefghijklmnopqrstuvwxyz")[:n]
		var from []int32
		var want []byte
		for _, i := range r.Perm(n) {
			from = append(from, int32(i))
			want = append(want, items[i])
		}
		plan := slices.Clone(from)
		Permute(items, from)
		if !slices.Equal(items, want) || !slices.Equal(from, plan) {
			t.Errorf("%v gives %s and leaves %v, want %s", plan, items, from, want)
		}
	}
}

func TestAnyNumberOfWorkersSortsAlike(t *testing.T) {
	events := nearlySorted(3*parallelLimit+7, 40)
	want := slices.Clone(events)
	mergeSort(want, earlier, new([]event))
	for _, workers := range []int{1, 3, 8} {
		got := slices.Clone(events)
		sortAmong(workers, got, earlier, new([]event))
		if !slices.Equal(want, got) {
			t.Errorf("%d workers give another order", workers)
		}
	}
}

func BenchmarkStableNearlySorted(b *testing.B) {
	events := nearlySorted(100_000, 10)
	work := make([]event, len(events))
	for b.Loop() {
		copy(work, events)
		Stable(work, earlier)
	}
}
