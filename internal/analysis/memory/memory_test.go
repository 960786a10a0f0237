package memory

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

const us = modeltest.Micro

// account is all that is told of a pool. When is in µs.
type account struct {
	Device                      int64
	Kind                        trace.MemoryKind
	Allocations, Frees, Unfreed int64
	Peak, When                  int64
}

func accounts(tl *Timeline) []account {
	var all []account
	for _, p := range tl.Pools {
		peak, when := tl.Peak(p)
		all = append(all, account{
			Device: p.Device, Kind: p.Kind,
			Allocations: p.Allocations, Frees: p.Frees, Unfreed: p.UnfreedBytes(),
			Peak: peak, When: when / us,
		})
	}
	return all
}

// Device memory stands at 30, 70, 40 and 50, as in the example on type levels. The last allocation is an array.
const example = `
	alloc 10 1 bytes=30
	alloc 20 2 bytes=40
	free 30 1 bytes=30
	alloc 40 3 bytes=10 kind=3
`

func TestPools(t *testing.T) {
	tl := Follow(modeltest.Of(t, example+`
		alloc 1 7 bytes=5 device=1
		alloc 2 8 bytes=900 kind=1
		alloc 3 9 bytes=200 kind=4
		alloc 4 9 bytes=100 kind=4
		free 5 99`))
	testkit.Equal(t, []account{
		{Kind: trace.Device, Allocations: 3, Frees: 1, Unfreed: 50, Peak: 70, When: 20},
		// The address was allocated again, so the 200 were freed.
		{Kind: trace.Managed, Allocations: 2, Frees: 1, Unfreed: 100, Peak: 200, When: 3},
		{Kind: trace.Pinned, Allocations: 1, Unfreed: 900, Peak: 900, When: 2},
		{Device: 1, Kind: trace.Device, Allocations: 1, Unfreed: 5, Peak: 5, When: 1},
	}, accounts(tl))
	testkit.Equal(t, 1, tl.Untracked)
}

func TestASelectionCountsItsOwnAllocationsButEveryByte(t *testing.T) {
	from := func(start int64) []account {
		options := model.Options{Selection: model.Selection{From: new(start * us)}}
		return accounts(Follow(modeltest.With(t, options, example)))
	}
	testkit.Equal(t, []account{{Kind: trace.Device, Allocations: 1, Unfreed: 10, Peak: 70, When: 20}}, from(25))
	testkit.Equal(t, []account{{Kind: trace.Device, Allocations: 1, Unfreed: 10, Peak: 50, When: 40}}, from(30))
}

func TestReservedIsTheLargestPoolSize(t *testing.T) {
	m := modeltest.Of(t, example)
	for i, size := range []int64{100, 300, 900, 200} { // the third is a free
		m.Trace.Allocations[i].PoolBytes = size
	}
	testkit.Equal(t, 300, Follow(m).Pools[0].Reserved)
}

func TestRangesGetThePeakOnOneGPU(t *testing.T) {
	tl := Follow(modeltest.Of(t, example+`
		alloc 1 7 bytes=5 device=1
		alloc 16 8 bytes=900 kind=1
		range step 15 35
		range step 35 50
		range before 5 20
		range after 30 35
		range elsewhere 0 50 pid=2`))
	testkit.Equal(t, []InRange{
		{Label: trace.Label{Name: "step"}, Count: 2, Peak: 70, Rise: 40},
		{Label: trace.Label{Name: "after"}, Count: 1, Peak: 40},            // the 70 end as it starts
		{Label: trace.Label{Name: "before"}, Count: 1, Peak: 30, Rise: 30}, // and begin as this one ends
		{Label: trace.Label{Name: "elsewhere"}, Count: 1},
	}, tl.Ranges())
}

func TestLeaksLieInTheRangeOfTheirCaller(t *testing.T) {
	tl := Follow(modeltest.Of(t, `
		call cudaLaunchKernel 0 1 id=1
		kernel 1 2 id=1
		range host 0 100
		range worker 0 100 tid=2
		call cudaMalloc 10 20 tid=2
		alloc 20 1 bytes=10
		call cuModuleLoad 30 31 id=5 tid=2
		alloc 35 2 bytes=30 id=5 kind=3
		call cudaMalloc 45 55 pid=2
		alloc 50 3 bytes=20
		alloc 200 4 bytes=20`))
	var got []string
	for _, leak := range tl.Leaks() {
		got = append(got, fmt.Sprint(leak.Bytes, " ", leak.Range))
		testkit.Equal(t, trace.Device, leak.Kind)
	}
	// By correlation id, by the host thread for want of a call, in no range, and by the call under way.
	testkit.Equal(t, []string{"30 worker", "20 host", "20 <nil>", "10 worker"}, got)
}

func TestTheTreeAgreesWithAPassOverAllChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for changes := range 20 {
		// The level changes at every even time, and inUse has it for every time.
		var l levels
		inUse := []int64{0, 0}
		for range changes {
			level := random.Int64N(100)
			l.change(int64(len(inUse)), level-inUse[len(inUse)-1])
			inUse = append(inUse, level, level)
		}
		l.seal()
		for range 50 {
			start := 1 + random.IntN(len(inUse)-1)
			end := start + 1 + random.IntN(len(inUse)-start)
			initial, peak := l.in(interval.Span{Start: int64(start), End: int64(end)})
			if initial != inUse[start-1] || peak != slices.Max(inUse[start:end]) {
				t.Fatalf("%v from %d to %d: initial %d, peak %d", inUse, start, end, initial, peak)
			}
		}
	}
}
