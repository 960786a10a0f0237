package idle

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Evidence is what lies behind one GPU's causes. Advice rests on it.
type Evidence struct {
	// Calls gives, for each cause that is a kind of call, the calls that have its time, the most first.
	Calls [CauseCount][]CallTime
	// FirstLaunches is the part of Launch in gaps that have SlowFirstLaunch set.
	FirstLaunches int64
	// LongQueued is the part of Queued that is too long for launch latency.
	LongQueued int64
	// AfterLost is the part of Unknown that follows lost launches, and Migrations that before unified memory's copies.
	AfterLost, Migrations int64
}

// CallTime is the idle time during which the launching thread was in calls of one name.
type CallTime struct {
	Name string
	Time int64
}

const (
	// longestLatency is far more than a GPU needs to start an op that waits for nothing.
	longestLatency = 100_000
	// A first launch is slow if it lasts over slowLaunch, and slowFactor times most later ones.
	slowLaunch = 1_000_000
	slowFactor = 10
)

// callTimes is idle time by cause and index of a call's name.
type callTimes [CauseCount][]int64

// witness gathers the Evidence of one GPU, gap by gap.
type witness struct {
	model      *model.Model
	byCall     callTimes
	slowFirsts map[int32]bool // by op
	found      Evidence
}

func newWitness(m *model.Model, gpus []int32) *witness {
	w := &witness{model: m, slowFirsts: map[int32]bool{}}
	for cause := range w.byCall {
		w.byCall[cause] = make([]int64, len(m.Trace.CallNames))
	}
	for _, gpu := range gpus {
		for _, op := range slowFirstLaunches(m, gpu) {
			w.slowFirsts[op] = true
		}
	}
	return w
}

// observe takes a gap whose causes are known, and sets its SlowFirstLaunch.
func (w *witness) observe(gap *Gap) {
	t := w.model.Trace
	next := &t.Ops[gap.Next]
	if next.Launch == model.None {
		if next.Kind == trace.Memcpy && next.Correlation == 0 {
			w.found.Migrations += gap.Duration
		}
		return
	}
	w.found.AfterLost += gap.Causes[Unknown]
	if gap.Causes[Queued] > longestLatency {
		w.found.LongQueued += gap.Causes[Queued]
	}
	launch := &t.Calls[next.Launch]
	w.byCall[Launch][launch.Name] += gap.Causes[Launch]
	if launch.End-launch.Start > slowLaunch && w.slowFirsts[gap.Next] {
		gap.SlowFirstLaunch = true
		w.found.FirstLaunches += gap.Causes[Launch]
	}
}

// evidence is what all the observed gaps add up to.
func (w *witness) evidence() *Evidence {
	for cause, times := range w.byCall {
		w.found.Calls[cause] = rankCalls(w.model.Classes, times)
	}
	return &w.found
}

// rankCalls names the calls that have any time, the most first.
func rankCalls(classes []model.Class, times []int64) []CallTime {
	// Several indices share a name once their version suffixes are cut.
	byName := map[string]int64{}
	for name, ns := range times {
		if ns > 0 {
			byName[classes[name].Name] += ns
		}
	}
	var calls []CallTime
	for name, ns := range byName {
		calls = append(calls, CallTime{name, ns})
	}
	slices.SortFunc(calls, func(a, b CallTime) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.Name, b.Name))
	})
	return calls
}

// firstLaunch is a kernel's first launch on a GPU, and how its later ones compare.
type firstLaunch struct {
	op       int32
	duration int64
	// Of the later launches, quick took at most a slowFactor-th of the first.
	later, quick int
}

func (f *firstLaunch) addLater(duration int64) {
	f.later++
	if duration <= f.duration/slowFactor {
		f.quick++
	}
}

func (f *firstLaunch) slow() bool { return f.duration > slowLaunch && 2*f.quick >= f.later }

// slowFirstLaunches lists the kernels on a GPU whose launch was that kernel's first, and slow. CUDA loads a
// kernel's code on first use, so such a launch was probably doing that. A cost of every launch is not.
func slowFirstLaunches(m *model.Model, gpu int32) (ops []int32) {
	for _, first := range firstLaunches(m, gpu) {
		if first.slow() {
			ops = append(ops, first.op)
		}
	}
	return ops
}

// firstLaunches gives each kernel's on a GPU, by name.
func firstLaunches(m *model.Model, gpu int32) map[string]*firstLaunch {
	t := m.Trace
	byName := map[string]*firstLaunch{}
	byShape := make([]*firstLaunch, len(t.Shapes)) // spares the map for all but a shape's first op
	for _, index := range m.OpsOn(gpu) {
		op := &t.Ops[index]
		if op.Kind != trace.Kernel || op.Launch == model.None {
			continue
		}
		call := &t.Calls[op.Launch]
		if m.Classes[call.Name].LaunchesGraph {
			continue
		}
		duration := call.End - call.Start
		if byShape[op.Shape] == nil {
			name := t.Shapes[op.Shape].FullName
			if byName[name] == nil {
				byName[name] = &firstLaunch{op: index, duration: duration}
			}
			byShape[op.Shape] = byName[name]
		}
		if first := byShape[op.Shape]; first.op != index {
			first.addLater(duration)
		}
	}
	return byName
}
