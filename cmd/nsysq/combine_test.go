package main

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/table"
)

// The numeric columns of the tables that combine, by what a second copy of an export does to them.
var (
	additiveColumns = strings.Fields(`
		count unclosed untraced ops lost n gaps listed_gaps bytes memcpy_bytes
		kernel_ns memcpy_ns memset_ns graph_ns busy_ns span_ns span_other_ns span_idle_ns self_ns other_threads_ns
		caused_idle_ns
		wall_ns cpu_only_ns overlap_ns gpu_only_ns stalled_ns autograd_ns forward_ns backward_ns
		op_ns attributed_ns outside_ranges_ns no_launch_ns total_ns hidden_ns
		observed_ns idle_ns kernel_busy_ns copy_busy_ns graph_busy_ns exposed_comm_ns listed_ns before_ns after_ns
		unknown_ns queued_ns profiler_ns load_ns wait_ns launch_ns alloc_ns api_ns os_ns off_cpu_ns host_ns mpi_ns
		sync_ns copy_ns blocked_ns samples`)
	unchangedColumns = strings.Fields(`
		mean_ns median_ns p5_ns p95_ns min_ns max_ns ci_low_ns ci_high_ns delay_ns
		share_pct busy_pct kernel_pct copy_pct graph_pct idle_pct hidden_pct transfer_ratio bandwidth
		payload category depth registers configs kernels blocks_per_sm occupancy_pct
		wall_per_call_ns busy_per_call_ns kernel_per_call_ns`)
	// These name a part or a moment of one export, and become null.
	droppedColumns = strings.Fields("pid tid device start_ns end_ns")
)

// combinedViews has the flags of each view of the commands that take --combine.
var combinedViews = map[string][]string{
	"summary": {""},
	"ranges": {"--link-backward", "--link-backward --tree", "--link-backward --each", "", "--tree",
		"--link-backward --by payload,category"},
	"kernels":   {"", "--by range", "--each", "--by class", "--by class,range"},
	"transfers": {""},
	"idle":      {"--by range,function --min 5us"},
	"steps":     {"--range step --skip 2"},
}

// isListed reports whether a table's rows are single events or facts, which --combine lists and does not add.
func isListed(args []string, tableName string) bool {
	if slices.Contains(args, "--each") {
		return tableName != "totals"
	}
	return slices.Contains(strings.Fields("capture findings gpu_gaps cpu_waits steps skipped loops"), tableName)
}

// busyStep has every kind of op, owner, wait and cause of idle time. Its last kernel ends at END.
const busyStep = `range step @0 @900 payload=3 category=4
	sample # @125
	sampled # main app
	range "mm, seq = #" @9 @13
	call cudaLaunchKernel @10 @12 id=#01
	kernel @20 @100 id=#01 device=2
	call cudaDeviceSynchronize @60 @111
	overhead @120 @122
	module @130 @133
	mpi MPI_Barrier @140 @144
	call cudaMalloc @150 @155
	call cudaGetDevice @160 @166
	os read @170 @177
	sched @180 out
	sched @188 in
	call cudaLaunchKernel @190 @199 id=#02
	kernel @209 @300 id=#02 device=2 nccl=1
	call cudaFree @200 @310
	kernel @313 @400 id=#03 device=2 name=unlaunched
	call cudaMemcpy @320 @345 id=#04
	memcpy @390 @420 id=#04 device=2 stream=8
	call cudaMemsetAsync @430 @431 id=#05
	memset @440 @447 id=#05 device=2
	call cudaGraphLaunch @450 @456 id=#06
	graph @460 @490 id=#06 device=2
	call cudaLaunchKernel @500 @501 id=#07 tid=8
	kernel @505 @524 id=#07 device=2 name=other
	range "MmBackward0, seq = #" @530 @540 tid=6
	call cudaLaunchKernel @531 @532 id=#08 tid=6
	kernel @535 @558 id=#08 device=2 name=grad
	call cudaLaunchKernel @560 @561 id=#09
	call cudaLaunchKernel @570 @571 id=#10 tid=6
	kernel @580 @END id=#10 device=2 name=last
`

// keptSteps is the number of steps that combinedViews does not skip.
const keptSteps = 8

// busyRun has short and long steps in turn. Its samples have two values, equally often, so that their percentiles
// and intervals are those of two copies of them.
func busyRun() string {
	script := "duration 11000\nthread 6 pt_autograd_0\nrange job 0 11000\nrange job 0 11000 pid=2\n"
	script += "gpu 2 A100 sms=1\n"
	for i := range 2 + keptSteps {
		end := []string{"600", "650"}[i%2]
		script += instance(i, 1000, strings.Replace(busyStep, "END", end, 1))
	}
	return script
}

// TestWhatAddsUpIsDividedPerStep keeps a new total from standing undivided in a table that says "per step".
func TestWhatAddsUpIsDividedPerStep(t *testing.T) {
	// These count what is wrong with the capture, or lie outside every step.
	undivided := strings.Fields("unclosed untraced lost before_ns after_ns")
	for _, c := range command.All {
		flags := pflag.NewFlagSet(c.Name, pflag.ContinueOnError)
		c.Bind(flags)
		if flags.Lookup("per-step") == nil || flags.Lookup("combine") == nil {
			continue
		}
		for _, schema := range c.Tables {
			if schema.OfEvents || schema.Index("duration_ns") >= 0 {
				continue
			}
			for _, column := range schema.Columns {
				adds := slices.Contains(additiveColumns, column.Name) && !slices.Contains(undivided, column.Name)
				if adds != column.IsTotal {
					t.Errorf("%s of %s adds up: %v; it is a total: %v", column.Name, c.Name, adds, column.IsTotal)
				}
			}
		}
	}
}

func TestEveryCommandThatCombinesHasItsViews(t *testing.T) {
	for _, cmd := range newRoot(newConsole()).Commands() {
		combines := cmd.Flags().Lookup("combine") != nil
		if listed := combinedViews[cmd.Name()] != nil; listed != combines {
			t.Errorf("%s takes --combine: %v; it is in combinedViews: %v", cmd.Name(), combines, listed)
		}
	}
}

func TestCombiningTwoCopiesDoublesWhatAddsUp(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	writeExport(t, filepath.Join(folder, "a.sqlite"), busyRun())
	writeFile(t, readFile(t, folder, "a.sqlite"), folder, "b.sqlite")
	for name, views := range combinedViews {
		seen := map[*table.Schema]bool{}
		for _, view := range views {
			args := strings.Fields(name + " a.sqlite " + view)
			one := ask(t, folder, args...)
			two := ask(t, folder, append(args, "b.sqlite", "--combine")...)
			for tableName, rows := range one.Tables {
				where := fmt.Sprintf("%q, table %s", args, tableName)
				if len(rows) == 0 || len(two.Tables[tableName]) == 0 {
					t.Fatalf("%s is empty", where)
				}
				schema := schemaOf(args, tableName, rows[0])
				seen[schema] = true
				if isListed(args, tableName) {
					checkListedTwice(t, where, rows, two.Tables[tableName])
				} else {
					checkCombined(t, where, schema, rows, two.Tables[tableName])
				}
			}
		}
		for _, schema := range command.Find(name).Tables {
			if !seen[schema] {
				t.Errorf("no view of %s has table %s (%s)", name, schema.Name, schema.Doc)
			}
		}
	}
}

// checkListedTwice is for a table that does not combine: each export's rows stand under its name.
func checkListedTwice(t *testing.T, where string, one, two []row) {
	t.Helper()
	bySource := map[any][]row{}
	for _, r := range two {
		source := r["source"]
		delete(r, "source")
		bySource[source] = append(bySource[source], r)
	}
	want := map[any][]row{"a.sqlite": one, "b.sqlite": one}
	if diff := cmp.Diff(want, bySource); diff != "" {
		t.Errorf("%s: %.2000s", where, diff)
	}
}

func checkCombined(t *testing.T, where string, schema *table.Schema, one, two []row) {
	t.Helper()
	if len(one) != len(two) {
		t.Errorf("%s has %d rows, and %d when combined", where, len(one), len(two))
		return
	}
	// Combined rows need not keep their order.
	byIdentity := func(a, b row) int { return strings.Compare(identity(a), identity(b)) }
	slices.SortFunc(one, byIdentity)
	slices.SortFunc(two, byIdentity)
	for _, column := range schema.Columns {
		name := column.Name
		if _, shown := one[0][name]; !shown || !isNumeric(column) {
			continue
		}
		if !slices.ContainsFunc(one, func(r row) bool { return numberOf(r[name]) > 0 }) {
			t.Errorf("%s: %s is never above 0, so losing it would go unseen", where, name)
		}
		for i := range one {
			if err := compareCombined(name, one[i][name], two[i][name]); err != nil {
				t.Errorf("%s, row %s: %s %v", where, identity(one[i]), name, err)
			}
		}
	}
}

// identity tells the rows of a combined table apart.
func identity(r row) string {
	var cells []string
	for _, column := range []string{"path", "domain", "name", "range", "metric", "direction", "memory", "cause"} {
		if cell, ok := r[column].(string); ok {
			cells = append(cells, cell)
		}
	}
	return strings.Join(cells, "/")
}

// compareCombined checks a cell of two copies of an export against that of one.
func compareCombined(column string, one, two any) error {
	want := numberOf(one) // NaN stands for null
	tolerance := 1e-9 * want
	switch {
	case slices.Contains(additiveColumns, column):
		want *= 2
	case slices.Contains(unchangedColumns, column):
	case slices.Contains(droppedColumns, column):
		want = math.NaN()
	case column == "stddev_ns":
		// Twice the squares over 2n-1, in place of the squares over n-1. Both sides are rounded.
		want *= math.Sqrt(2 * (keptSteps - 1.0) / (2*keptSteps - 1))
		tolerance = 1
	default:
		return errors.New("is in none of additiveColumns, unchangedColumns and droppedColumns")
	}
	if math.IsNaN(want) && two == nil || math.Abs(numberOf(two)-want) <= tolerance {
		return nil
	}
	return fmt.Errorf("is %v, and %v when combined; want %v", one, two, want)
}
