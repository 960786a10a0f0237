package stats_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/nvtx"
	"github.com/nsysq/nsysq/queries"
	"github.com/nsysq/nsysq/stats"
	"github.com/nsysq/nsysq/trace"
)

var scopes = []nvtx.Scope{nvtx.ScopeAuto, nvtx.ScopeThread, nvtx.ScopeProcess}

func load(t *testing.T, path string) *trace.Trace {
	loaded, err := trace.Read(t.Context(), path, trace.Options{Parts: stats.IdleParts})
	testkit.Must(t, err)
	return loaded
}

func attribute(t *testing.T, loaded *trace.Trace, options nvtx.Options) *nvtx.Attribution {
	a, err := nvtx.Attribute(loaded, options)
	testkit.Must(t, err)
	return a
}

func eachSeed(t *testing.T, seeds uint64, test func(t *testing.T, lines []string)) {
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			test(t, append(testkit.Tangled(seed), "kernel 990 991"))
		})
	}
}

// micros is a set of microseconds on some threads or GPUs.
type micros map[[2]int64]bool

func (m micros) add(on int32, start, end int64) {
	for at := start / 1000; at < end/1000; at++ {
		m[[2]int64{int64(on), at}] = true
	}
}

// bruteForce reads the definitions literally, a microsecond at a time.
func bruteForce(t *trace.Trace, scope nvtx.Scope, instances []trace.Range) (wall int64, w stats.Work) {
	launches := make([]int, len(t.Threads))
	gpuBusy, running := micros{}, micros{}
	for _, op := range t.Ops {
		gpuBusy.add(op.GPU, op.Start, op.End)
		running.add(t.GPUs[op.GPU].Process, op.Start, op.End)
		if op.Launch >= 0 && op.Kind == trace.Kernel {
			launches[t.Calls[op.Launch].Thread]++
		}
	}
	lends := func(from, to int32) bool {
		for other, thread := range t.Threads {
			active := slices.ContainsFunc(t.Calls, func(c trace.Call) bool { return c.Thread == int32(other) }) ||
				slices.ContainsFunc(t.Ranges, func(r trace.Range) bool { return r.Thread() == int32(other) })
			if active && thread.Name == "" && thread.Process == t.Threads[to].Process && (launches[other] > launches[to] || launches[other] == launches[to] && int32(other) < to) {
				return false
			}
		}
		return scope != nvtx.ScopeThread && t.Threads[from].Name != "" && t.Threads[to].Name == "" && t.Threads[from].Process == t.Threads[to].Process
	}
	open, waiting, busy, span, owned, reached := micros{}, micros{}, micros{}, micros{}, map[trace.Op]bool{}, map[trace.Op]bool{}
	for _, r := range instances {
		thread, process := r.Thread(), t.Threads[r.Thread()].Process
		admitted := make([]bool, len(t.Threads))
		for other := range int32(len(admitted)) {
			admitted[other] = other == thread || lends(other, thread)
		}
		open.add(thread, r.Start, r.End)
		for _, c := range t.Calls {
			always := strings.Contains(t.CallNames[c.Name], "Sync") || t.CallNames[c.Name] == "cudaMemcpy" && c.Launched()
			for at := c.Start; admitted[c.Thread] && at < c.End; at += 1000 {
				if always || c.End-c.Start >= 100_000 && running[[2]int64{int64(process), at / 1000}] {
					waiting.add(thread, at, at+1000)
				}
			}
		}
		hulls := map[int32][]int64{}
		for _, op := range t.Ops {
			if op.Launch < 0 || t.GPUs[op.GPU].Process != process || t.Calls[op.Launch].Start < r.Start || t.Calls[op.Launch].Start >= r.End {
				continue
			}
			if reached[op] = true; scope == nvtx.ScopeProcess || admitted[t.Calls[op.Launch].Thread] {
				owned[op], hulls[op.GPU] = true, append(hulls[op.GPU], op.Start, op.End)
				busy.add(op.GPU, op.Start, op.End)
			}
		}
		for gpu, times := range hulls {
			span.add(gpu, slices.Min(times), slices.Max(times))
		}
	}
	for op := range reached {
		if !owned[op] {
			w.OtherThreads += op.End - op.Start
		} else if w.Ops++; op.Kind == trace.Kernel {
			w.Kernel += op.End - op.Start
		} else {
			w.Memcpy, w.MemcpyBytes = w.Memcpy+op.End-op.Start, w.MemcpyBytes+1024
		}
	}
	for at := range span {
		w.Span += 1000
		*map[[2]bool]*int64{{true, true}: &w.Busy, {false, true}: &w.SpanOther, {false, false}: &w.SpanIdle}[[2]bool{busy[at], gpuBusy[at]}] += 1000
	}
	for at := range open {
		runs := running[[2]int64{int64(t.Threads[at[0]].Process), at[1]}]
		*map[[2]bool]*int64{{false, false}: &w.CPUOnly, {false, true}: &w.Overlap, {true, true}: &w.GPUOnly, {true, false}: &w.Stalled}[[2]bool{waiting[at], runs}] += 1000
	}
	return 1000 * int64(len(open)), w
}

func TestSweepsAgreeWithBruteForce(t *testing.T) {
	eachSeed(t, 40, func(t *testing.T, lines []string) {
		loaded := load(t, testkit.Export(t, strings.Join(lines, "\n")))
		for _, scope := range scopes {
			check := func(got stats.Range, instances ...trace.Range) {
				wall, want := bruteForce(loaded, scope, instances)
				if diff := cmp.Diff(want, *got.Work, cmpopts.IgnoreFields(want, "Lost", "Self", "Autograd")); diff != "" || got.Wall != wall {
					t.Fatalf("scope %d, %d of %s: wall %d, want %d\n%s", scope, len(instances), got.Name, got.Wall, wall, diff)
				}
			}
			a := attribute(t, loaded, nvtx.Options{Scope: scope})
			rows, _ := stats.Ranges(a)
			for _, row := range rows {
				check(row, slices.DeleteFunc(slices.Clone(loaded.Ranges), func(r trace.Range) bool { return loaded.Labels[r.Label] != row.Label })...)
			}
			each, _ := stats.Each(a)
			for i := each.Len() - 1; i >= 0; i -= 4 { // backwards, against the cursors' grain
				check(each.At(i).Range, loaded.Ranges[i])
			}
		}
	})
}

func TestIdentitiesHoldUnderEverySelection(t *testing.T) {
	eachSeed(t, 60, func(t *testing.T, lines []string) {
		loaded := load(t, testkit.Export(t, strings.Join(append(lines, "range a 100.5 700"), "\n")))
		cut := new(int64(333_333))
		for _, scope := range scopes {
			var opTimes []int64
			for _, selection := range []nvtx.Selection{{}, {To: cut}, {From: cut}, {Within: "a"}, {Within: "a", To: cut}, {PIDs: []int64{1}}, {Devices: []int64{0}}} {
				a := attribute(t, loaded, nvtx.Options{Scope: scope, Selection: selection})
				rows, report := stats.Ranges(a)
				nodes, _ := stats.Tree(a)
				for _, node := range nodes {
					rows = append(rows, node.Range)
				}
				var self int64
				for _, r := range rows {
					w := r.Work
					if self += w.Self; r.Wall != w.CPUOnly+w.Overlap+w.GPUOnly+w.Stalled || w.Span != w.Busy+w.SpanOther+w.SpanIdle ||
						min(w.CPUOnly, w.Overlap, w.GPUOnly, w.Stalled, w.SpanOther, w.SpanIdle, w.OtherThreads, w.Kernel+w.Memcpy-w.Busy, w.Kernel+w.Memcpy-w.Self) < 0 {
						t.Fatalf("%+v: %+v %+v", selection, r, w)
					}
				}
				if sum := report.Totals; sum.OpTime != sum.Attributed+sum.OutsideRanges+sum.NoLaunch || 2*sum.Attributed != self {
					t.Fatalf("%+v: %+v, and self adds up to %d in two views", selection, sum, self)
				}
				opTimes = append(opTimes, report.Totals.OpTime)
				checkIdle(t, stats.Idle(a, stats.IdleOptions{ByRange: true, MergeProcesses: scope == nvtx.ScopeThread}), selection.Within == "")
			}
			if opTimes[0] != opTimes[1]+opTimes[2] {
				t.Fatalf("two windows do not add up to the whole: %v", opTimes)
			}
		}
	})
}

func checkIdle(t *testing.T, report *stats.IdleReport, contiguous bool) {
	var idle, listed, placed int64
	for _, g := range report.GPUs {
		if idle += g.Idle; g.Causes.Sum() != g.Idle || g.Busy < 0 || contiguous && g.Busy+g.Idle != g.End-g.Start {
			t.Fatalf("%+v", g)
		}
	}
	for _, gap := range report.Gaps {
		if listed += gap.Duration; gap.Causes.Sum() != gap.Duration || slices.Min(gap.Causes[:]) < 0 {
			t.Fatalf("%+v", gap)
		}
	}
	for _, place := range report.Ranges {
		placed += place.Causes.Sum()
	}
	if listed != idle || placed != idle {
		t.Fatalf("idle %d, in gaps %d, in ranges %d", idle, listed, placed)
	}
}

func TestRowOrderAndEpochChangeNoDuration(t *testing.T) {
	eachSeed(t, 30, func(t *testing.T, lines []string) {
		answers := func(origin int64) ([]stats.Range, *stats.Totals, *stats.IdleReport) {
			a := attribute(t, load(t, testkit.Export(t, fmt.Sprintln("origin", origin)+strings.Join(lines, "\n"))), nvtx.Options{})
			rows, report := stats.Ranges(a)
			return rows, report.Totals, stats.Idle(a, stats.IdleOptions{ByRange: true})
		}
		rows, totals, idle := answers(0)
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		otherRows, otherTotals, otherIdle := answers(1_800_000_000_000_000_001)
		instants := cmp.Options{cmpopts.IgnoreFields(stats.GPU{}, "Start", "End"), cmpopts.IgnoreFields(stats.Gap{}, "Start", "Previous", "Next"),
			cmpopts.IgnoreFields(stats.CPUWait{}, "Start", "Op")}
		if diff := cmp.Diff(rows, otherRows) + cmp.Diff(totals, otherTotals) + cmp.Diff(idle, otherIdle, instants); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestSumsAgreeWithSQL(t *testing.T) {
	eachSeed(t, 10, func(t *testing.T, lines []string) {
		path := testkit.Export(t, strings.Join(append(lines, "range all 0 1000", "call cudaLaunchKernel 1 2 id=9999", "kernel 3 4 id=9999"), "\n"))
		db, err := sqlite.OpenImmutable(path)
		testkit.Must(t, err)
		defer db.Close()
		query, _ := queries.Find("raw-range-kernels")
		rows, _ := stats.Ranges(attribute(t, load(t, path), nvtx.Options{Scope: nvtx.ScopeThread}))
		for _, row := range rows {
			var want int64
			testkit.Must(t, db.QueryRow("SELECT coalesce(sum(kernel_ns), 0) FROM ("+strings.TrimSuffix(query.SQL, ";\n")+") WHERE name = ?", row.Name).Scan(&want))
			if row.Work.Kernel != want {
				t.Errorf("%s: %d, and SQL says %d", row.Name, row.Work.Kernel, want)
			}
		}
	})
}

// A row of many instances drains its unions as it goes, and long runs use the lanes' prefix sums.
func TestManyInstancesAndLongRuns(t *testing.T) {
	var script strings.Builder
	for i := range 400 {
		fmt.Fprintf(&script, "range short %d %d\ncall cudaLaunchKernel %[1]d %[1]d id=%[3]d tid=%[4]d\nkernel %[5]d %[6]d id=%[3]d\n", 10*i, 10*i+2, i+1, 1+i%50/49, 10*i+i%7*5-12+20, 10*i+i%7*5+12+i%3)
		if i%40 == 0 {
			fmt.Fprintf(&script, "range long%d %d %d\n", i%80, 10*i+3, 4000-i)
		}
	}
	loaded := load(t, testkit.Export(t, script.String()+"thread 2 pt_autograd_0"))
	rows, _ := stats.Ranges(attribute(t, loaded, nvtx.Options{}))
	for _, row := range rows {
		_, want := bruteForce(loaded, nvtx.ScopeAuto, slices.DeleteFunc(slices.Clone(loaded.Ranges), func(r trace.Range) bool { return loaded.Labels[r.Label] != row.Label }))
		if diff := cmp.Diff(want, *row.Work, cmpopts.IgnoreFields(want, "Self", "Autograd")); diff != "" {
			t.Error(row.Name, diff)
		}
	}
}
