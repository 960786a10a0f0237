package stats_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/nvtx"
	"github.com/nsysq/nsysq/queries"
	"github.com/nsysq/nsysq/stats"
	"github.com/nsysq/nsysq/trace"
)

var scopes = []nvtx.Scope{nvtx.ScopeAuto, nvtx.ScopeThread, nvtx.ScopeProcess}

func exportOf(t *testing.T, lines []string) string {
	return testkit.Export(t, strings.Join(lines, "\n"))
}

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

// selections are tried on a trace that has a range "a". The second and third make up the first.
var selections = []nvtx.Selection{
	{},
	{To: new(int64(333_333))},
	{From: new(int64(333_333))},
	{Within: "a"},
	{Within: "a", To: new(int64(333_333))},
	{PIDs: []int64{1}},
	{Devices: []int64{0}},
}

func TestIdentitiesHoldUnderEverySelection(t *testing.T) {
	eachSeed(t, 60, func(t *testing.T, lines []string) {
		loaded := load(t, exportOf(t, append(lines, "range a 100.5 700")))
		for _, scope := range scopes {
			var opTimes []int64
			for _, selection := range selections {
				a := attribute(t, loaded, nvtx.Options{Scope: scope, Selection: selection})
				opTimes = append(opTimes, checkRanges(t, a).OpTime)
				idle := stats.Idle(a, stats.IdleOptions{ByRange: true, MergeProcesses: scope == nvtx.ScopeThread})
				checkIdle(t, idle, selection.Within == "")
			}
			if opTimes[0] != opTimes[1]+opTimes[2] {
				t.Fatalf("two windows do not add up to the whole: %v", opTimes)
			}
		}
	})
}

// checkRanges holds the rows by name and by path against the identities, and returns the totals.
func checkRanges(t *testing.T, a *nvtx.Attribution) *stats.Totals {
	rows, report := stats.Ranges(a)
	nodes, _ := stats.Tree(a)
	for _, node := range nodes {
		rows = append(rows, node.Range)
	}
	var self int64
	for _, r := range rows {
		w := r.Work
		self += w.Self
		sum := w.Kernel + w.Memcpy
		addsUp := r.Wall == w.CPUOnly+w.Overlap+w.GPUOnly+w.Stalled && w.Span == w.Busy+w.SpanOther+w.SpanIdle
		least := min(w.CPUOnly, w.Overlap, w.GPUOnly, w.Stalled, w.SpanOther, w.SpanIdle, w.OtherThreads)
		if !addsUp || least < 0 || w.Busy > sum || w.Self > sum {
			t.Fatalf("%+v", r)
		}
	}
	totals := report.Totals
	if totals.OpTime != totals.Attributed+totals.OutsideRanges+totals.NoLaunch || 2*totals.Attributed != self {
		t.Fatalf("%+v, and self adds up to %d in two views", totals, self)
	}
	return totals
}

func checkIdle(t *testing.T, report *stats.IdleReport, contiguous bool) {
	var idle, listed, placed int64
	for _, g := range report.GPUs {
		idle += g.Idle
		if g.Causes.Sum() != g.Idle || g.Busy < 0 || contiguous && g.Busy+g.Idle != g.End-g.Start {
			t.Fatalf("%+v", g)
		}
	}
	for _, gap := range report.Gaps {
		listed += gap.Duration
		if gap.Causes.Sum() != gap.Duration || slices.Min(gap.Causes[:]) < 0 {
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

// answers are all that the package says of a trace.
type answers struct {
	Rows   []stats.Range
	Totals *stats.Totals
	Idle   *stats.IdleReport
}

func answersTo(t *testing.T, lines []string) answers {
	a := attribute(t, load(t, exportOf(t, lines)), nvtx.Options{})
	rows, report := stats.Ranges(a)
	return answers{rows, report.Totals, stats.Idle(a, stats.IdleOptions{ByRange: true})}
}

func TestRowOrderAndEpochChangeNoDuration(t *testing.T) {
	eachSeed(t, 30, func(t *testing.T, lines []string) {
		want := answersTo(t, lines)
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		got := answersTo(t, append([]string{"origin 1800000000000000001"}, lines...))
		testkit.Equal(t, want, got,
			cmpopts.IgnoreFields(stats.GPU{}, "Start", "End"),
			cmpopts.IgnoreFields(stats.Gap{}, "Start", "Previous", "Next"),
			cmpopts.IgnoreFields(stats.CPUWait{}, "Start", "Op"))
	})
}

func TestSumsAgreeWithSQL(t *testing.T) {
	query, _ := queries.Find("raw-range-kernels")
	kernelTime := "SELECT coalesce(sum(kernel_ns), 0) FROM (" + strings.TrimSuffix(
		query.SQL,
		";\n",
	) + ") WHERE name = ?"
	eachSeed(t, 10, func(t *testing.T, lines []string) {
		path := exportOf(
			t,
			append(lines, "range all 0 1000", "call cudaLaunchKernel 1 2 id=9999", "kernel 3 4 id=9999"),
		)
		db, err := sqlite.OpenImmutable(path)
		testkit.Must(t, err)
		defer db.Close()
		rows, _ := stats.Ranges(attribute(t, load(t, path), nvtx.Options{Scope: nvtx.ScopeThread}))
		for _, row := range rows {
			var want int64
			testkit.Must(t, db.QueryRow(kernelTime, row.Name).Scan(&want))
			testkit.Equal(t, want, row.Work.Kernel)
		}
	})
}
