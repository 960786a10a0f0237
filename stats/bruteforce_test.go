package stats_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/nvtx"
	"github.com/nsysq/nsysq/stats"
	"github.com/nsysq/nsysq/trace"
)

const us = 1000

// tick is one microsecond on a thread, GPU or process.
type tick struct {
	on int32
	at int64
}

type ticks map[tick]bool

func (set ticks) add(on int32, start, end int64) {
	for at := start / us; at < end/us; at++ {
		set[tick{on, at}] = true
	}
}

// bruteForce reads the definitions literally, a microsecond at a time.
// In its traces, only autograd threads have names, and every copy has 1,024 bytes.
type bruteForce struct {
	*trace.Trace
	scope nvtx.Scope
	// These are for the whole trace: by GPU, and by process.
	gpuBusy, running ticks
	// These are for the instances: by thread, and by GPU.
	open, waiting, busy, span ticks
	owned, reached            map[trace.Op]bool
}

func measureByForce(t *trace.Trace, scope nvtx.Scope, instances []trace.Range) (wall int64, work stats.Work) {
	b := &bruteForce{
		Trace: t, scope: scope,
		gpuBusy: ticks{}, running: ticks{}, open: ticks{}, waiting: ticks{}, busy: ticks{}, span: ticks{},
		owned: map[trace.Op]bool{}, reached: map[trace.Op]bool{},
	}
	for _, op := range t.Ops {
		b.gpuBusy.add(op.GPU, op.Start, op.End)
		b.running.add(t.GPUs[op.GPU].Process, op.Start, op.End)
	}
	for _, r := range instances {
		admitted := b.admittedBy(r.Thread())
		b.open.add(r.Thread(), r.Start, r.End)
		b.addWaits(r.Thread(), admitted)
		b.addOps(r, admitted)
	}
	b.sumOps(&work)
	b.divideSpan(&work)
	b.divideWall(&work)
	return us * int64(len(b.open)), work
}

// hostOf is the first of the threads without a name that launches most kernels.
func (b *bruteForce) hostOf(process int32) int32 {
	launches := make([]int, len(b.Threads))
	for _, op := range b.Ops {
		if op.Launch >= 0 && op.Kind == trace.Kernel {
			launches[b.Calls[op.Launch].Thread]++
		}
	}
	host := int32(-1)
	for i := range int32(len(b.Threads)) {
		active := slices.ContainsFunc(b.Calls, func(c trace.Call) bool { return c.Thread == i }) ||
			slices.ContainsFunc(b.Ranges, func(r trace.Range) bool { return r.Thread() == i })
		eligible := active && b.Threads[i].Name == "" && b.Threads[i].Process == process
		if eligible && (host < 0 || launches[i] > launches[host]) {
			host = i
		}
	}
	return host
}

// admittedBy marks a thread, and the autograd threads that work for it.
func (b *bruteForce) admittedBy(thread int32) []bool {
	process := b.Threads[thread].Process
	lends := b.scope != nvtx.ScopeThread && b.hostOf(process) == thread
	admitted := make([]bool, len(b.Threads))
	for i, other := range b.Threads {
		admitted[i] = int32(i) == thread || lends && other.Name != "" && other.Process == process
	}
	return admitted
}

func (b *bruteForce) addWaits(thread int32, admitted []bool) {
	for _, c := range b.Calls {
		name := b.CallNames[c.Name]
		always := strings.Contains(name, "Sync") || name == "cudaMemcpy" && c.Launched()
		long := c.End-c.Start >= 100*us
		for at := c.Start; admitted[c.Thread] && at < c.End; at += us {
			if always || long && b.running[tick{b.Threads[thread].Process, at / us}] {
				b.waiting.add(thread, at, at+us)
			}
		}
	}
}

func (b *bruteForce) addOps(r trace.Range, admitted []bool) {
	times := map[int32][]int64{} // by GPU
	for _, op := range b.Ops {
		if op.Launch < 0 || b.GPUs[op.GPU].Process != b.Threads[r.Thread()].Process {
			continue
		}
		launch := b.Calls[op.Launch]
		if launch.Start < r.Start || launch.Start >= r.End {
			continue
		}
		b.reached[op] = true
		if b.scope == nvtx.ScopeProcess || admitted[launch.Thread] {
			b.owned[op] = true
			b.busy.add(op.GPU, op.Start, op.End)
			times[op.GPU] = append(times[op.GPU], op.Start, op.End)
		}
	}
	for gpu, all := range times {
		b.span.add(gpu, slices.Min(all), slices.Max(all))
	}
}

func (b *bruteForce) sumOps(w *stats.Work) {
	w.Ops = int64(len(b.owned))
	for op := range b.reached {
		switch {
		case !b.owned[op]:
			w.OtherThreads += op.End - op.Start
		case op.Kind == trace.Kernel:
			w.Kernel += op.End - op.Start
		default:
			w.Memcpy += op.End - op.Start
			w.MemcpyBytes += 1024
		}
	}
}

func (b *bruteForce) divideSpan(w *stats.Work) {
	for at := range b.span {
		w.Span += us
		switch {
		case b.busy[at]:
			w.Busy += us
		case b.gpuBusy[at]:
			w.SpanOther += us
		default:
			w.SpanIdle += us
		}
	}
}

func (b *bruteForce) divideWall(w *stats.Work) {
	for at := range b.open {
		runs := b.running[tick{b.Threads[at.on].Process, at.at}]
		switch {
		case b.waiting[at] && runs:
			w.GPUOnly += us
		case b.waiting[at]:
			w.Stalled += us
		case runs:
			w.Overlap += us
		default:
			w.CPUOnly += us
		}
	}
}

func expectBruteForce(t *testing.T, loaded *trace.Trace, scope nvtx.Scope, got stats.Range, of ...trace.Range) {
	t.Helper()
	wall, want := measureByForce(loaded, scope, of)
	testkit.Equal(t, wall, got.Wall)
	testkit.Equal(t, want, *got.Work, cmpopts.IgnoreFields(want, "Lost", "Self", "Autograd"))
	if t.Failed() {
		t.Fatalf("under scope %d, for %d of %s", scope, len(of), got.Name)
	}
}

func expectAllRows(t *testing.T, loaded *trace.Trace, scope nvtx.Scope) {
	rows, _ := stats.Ranges(attribute(t, loaded, nvtx.Options{Scope: scope}))
	for _, row := range rows {
		ofOtherName := func(r trace.Range) bool { return loaded.Labels[r.Label] != row.Label }
		expectBruteForce(t, loaded, scope, row, slices.DeleteFunc(slices.Clone(loaded.Ranges), ofOtherName)...)
	}
}

func TestSweepsAgreeWithBruteForce(t *testing.T) {
	eachSeed(t, 40, func(t *testing.T, lines []string) {
		loaded := load(t, exportOf(t, lines))
		for _, scope := range scopes {
			expectAllRows(t, loaded, scope)
			each, _ := stats.Each(attribute(t, loaded, nvtx.Options{Scope: scope}))
			for i := each.Len() - 1; i >= 0; i -= 4 { // backwards, against the cursors' grain
				expectBruteForce(t, loaded, scope, each.At(i).Range, loaded.Ranges[i])
			}
		}
	})
}

// A row of many instances drains its unions as it goes, and long runs use the lanes' marks.
func TestManyInstancesAndLongRuns(t *testing.T) {
	lines := []string{"thread 2 pt_autograd_0"}
	for i := range 400 {
		at := 10 * i
		start := at + 8 + i%7*5 // out of order, and often overlapping
		lines = append(lines,
			fmt.Sprintf("range short %d %d", at, at+2),
			fmt.Sprintf("call cudaLaunchKernel %d %d id=%d tid=%d", at, at, i+1, 1+i%50/49),
			fmt.Sprintf("kernel %d %d id=%d", start, start+4+i%3, i+1))
		if i%40 == 0 {
			lines = append(lines, fmt.Sprintf("range long%d %d %d", i%80, at+3, 4000-i))
		}
	}
	expectAllRows(t, load(t, exportOf(t, lines)), nvtx.ScopeAuto)
}
