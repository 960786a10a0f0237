package trace

import (
	"math"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

// twoOfEach has at least two events of every kind, so that each order can be broken.
const twoOfEach = `
	range outer 0 100 payload=1
	range inner 0 50 category=1
	call cudaLaunchKernel 1 4 id=1 class=67 chain=1
	call cudaLaunchKernel 2 3 id=1
	call cudaMemcpy 5 8 id=2 class=67 chain=2
	call cudaMemcpy 6 7 id=2
	call cudaFree 9 10 id=3 pid=2
	frame 1 cudaLaunchKernel libcudart.so
	frame 2 cudaMemcpy libcudart.so
	kernel 10 20 id=1
	memcpy 30 40 id=2
	os read 1 2
	os read 3 4
	mpi MPI_Barrier 1 2
	mpi MPI_Barrier 3 4
	rank 0
	communicator 1 2
	overhead 1 2
	module 3 4
	alloc 1 16
	free 2 16
	mark first 1 payload=1
	mark second 2
	sample 1 1
	sample 2 2
	sampled 1 main app
	acc 1 2 a.c 3
	acc 3 4 a.c 5
	node 1 1
	node 2 2
	sync 1 stream=7
	sync 2 event=1
	record 1 1
	record 2 1
	stream 7 null=1`

// Every other test's trace is checked too, by read, and that includes the real exports.
func TestCheckAcceptsSoundTraces(t *testing.T) {
	testkit.Must(t, new(Trace).Check())
	testkit.Must(t, read(t, "../fixtures/demo.sqlite").Check())
}

func TestCheckRejectsNil(t *testing.T) {
	var missing *Trace
	if err := missing.Check(); err == nil || !strings.Contains(err.Error(), "nil") {
		t.Fatal(err)
	}
}

func TestCheckNamesTheFault(t *testing.T) {
	faults := map[string]func(t *Trace){
		"Threads[1] has Process 2, but len(Processes) is 2": func(t *Trace) { t.Threads[1].Process = 2 },

		"GPUs[0] has Process -1":        func(t *Trace) { t.GPUs[0].Process = -1 },
		"Shapes[1] has Source 8":        func(t *Trace) { t.Shapes[1].Source = 8 },
		"Shapes[1] has Destination 8":   func(t *Trace) { t.Shapes[1].Destination = 8 },
		"Suffixed[2] has no label":      func(t *Trace) { t.Suffixed = make([]bool, 3) },
		"Calls[0] has Thread 2":         func(t *Trace) { t.Calls[0].Thread = 2 },
		"Calls[0] has Name 99":          func(t *Trace) { t.Calls[0].Name = 99 },
		"Calls[1] starts before":        func(t *Trace) { t.Calls[1].Start = 0 },
		"Calls[0] has End 0 before":     func(t *Trace) { t.Calls[0].End = 0 },
		"OSCalls[1] has Thread -1":      func(t *Trace) { t.OSCalls[1].Thread = -1 },
		"MPICalls[1] starts before":     func(t *Trace) { t.MPICalls[1].Start = 0 },
		"MPIArguments has 1 entries":    func(t *Trace) { t.MPIArguments = t.MPIArguments[:1] },
		"MPIRanks has Process 2":        func(t *Trace) { t.MPIRanks[2] = 1 },
		"Ops[0] has Kind 4":             func(t *Trace) { t.Ops[0].Kind = 4 },
		"Ops[0] has GPU 1":              func(t *Trace) { t.Ops[0].GPU = 1 },
		"Ops[0] has Shape 2":            func(t *Trace) { t.Ops[0].Shape = 2 },
		"Ops[1] is a copy":              func(t *Trace) { t.Shapes[1].Copies = 0 },
		"Ops[1] starts before":          func(t *Trace) { t.Ops[1].Start = 0 },
		"Ops[0] is empty":               func(t *Trace) { t.Ops[0].End = t.Ops[0].Start },
		"Ops[0] has End 0 before":       func(t *Trace) { t.Ops[0].End = 0 },
		"Ops[0] has a time beyond":      func(t *Trace) { t.Ops[0].End = math.MaxInt64 },
		"Ops[0] has Launch 3, but":      func(t *Trace) { t.Ops[0].Launch = 3 },
		"Ops[0] has Launch -2, but":     func(t *Trace) { t.Ops[0].Launch = -2 },
		"is not marked as Launched":     func(t *Trace) { t.Calls[0].flags = 0 },
		"a call of another process":     func(t *Trace) { t.Calls[0].Thread = 1 },
		"Ranges[0] has Thread 2":        func(t *Trace) { t.Ranges[0].bits = 2 << rangeFlagBits },
		"Ranges[0] has Label 2":         func(t *Trace) { t.Ranges[0].Label = 2 },
		"Ranges[1] belongs before":      func(t *Trace) { t.Ranges[1].End = t.Ranges[0].End + 1 },
		"Ranges[1] has End -1 before":   func(t *Trace) { t.Ranges[1].End = -1 },
		"Stalls[0] has Kind 4":          func(t *Trace) { t.Stalls[0].Kind = 4 },
		"Stalls[0] has Thread 2":        func(t *Trace) { t.Stalls[0].Thread = 2 },
		"Stalls[1] starts before":       func(t *Trace) { t.Stalls[1].Start = 0 },
		"Stalls[0] has End 0 before":    func(t *Trace) { t.Stalls[0].End = 0 },
		"Allocations[0] has Kind 8":     func(t *Trace) { t.Allocations[0].Kind = 8 },
		"Allocations[0] has Bytes -1":   func(t *Trace) { t.Allocations[0].Bytes = -1 },
		"Allocations[0] has Process 2":  func(t *Trace) { t.Allocations[0].Process = 2 },
		"Allocations[0] has a time":     func(t *Trace) { t.Allocations[0].Time = math.MinInt64 },
		"Allocations[1] is earlier":     func(t *Trace) { t.Allocations[1].Time = 0 },
		"Backtraces[1] has Call 3":      func(t *Trace) { t.Backtraces[1].Call = 3 },
		"Backtraces[1] has an earlier ": func(t *Trace) { t.Backtraces[0].Call = 2 },
	}
	file, err := Open(testkit.Export(t, twoOfEach))
	testkit.Must(t, err)
	defer file.Close()
	for want, damage := range faults {
		loaded, err := file.Load(t.Context(), everything)
		testkit.Must(t, err)
		damage(loaded)
		err = loaded.Check()
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "; ") {
			t.Errorf("got %v, want %q and a cure", err, want)
		}
	}
}
