package main

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/analysis/check"
)

var relative = regexp.MustCompile(`@\d+`)

// instance is the i-th repeat of a body, from 0, a period apart: @N is N µs into it, and # its number from 1.
func instance(i, period int, body string) string {
	timed := relative.ReplaceAllStringFunc(body, func(time string) string {
		offset, _ := strconv.Atoi(time[1:])
		return strconv.Itoa(period*i + offset)
	})
	return strings.ReplaceAll(timed, "#", strconv.Itoa(i+1)) + "\n"
}

// repeated is twenty instances of some lines.
func repeated(period int, lines ...string) string {
	script := ""
	for i := range 20 {
		script += instance(i, period, strings.Join(lines, "\n"))
	}
	return script
}

const (
	launch = "call cudaLaunchKernel @1 @6 id=#"
	// Without a wait, the CPU sets the pace, and faster work on the GPU gains nothing.
	wait = "call cudaDeviceSynchronize @7 @999"
)

var healthyRun = repeated(1000, launch, "range step @0 @999", "kernel @10 @990 id=#",
	"call cudaDeviceSynchronize @7 @995")

// faultyRuns has, for each finding, a script with that fault and no other.
var faultyRuns = map[string]string{
	"gpu-unused":      "call cudaGetDevice 0 5\nduration 9000",
	"lost-data":       healthyRun + "call cudaLaunchKernel 8 9 id=99",
	"gpu-idle":        repeated(1000, launch, "kernel @10 @300 id=#"),
	"empty-range":     healthyRun + "range outer 20000 25000\nrange inner 20001 24000",
	"closed-early":    repeated(1000, launch, "range step @0 @9", "kernel @10 @990 id=#"),
	"transfer-bound":  repeated(1000, launch, "memcpy @10 @800 id=#", "kernel @800 @999 id=#", wait),
	"pageable-copies": repeated(1000, launch, "memcpy @10 @300 id=# src=0 bytes=1000000", "kernel @300 @999 id=#", wait),
	"sync-loop":       repeated(1000, launch, "kernel @10 @700 id=#", "call cudaStreamSynchronize @7 @705"),
	"polling": "call cudaLaunchKernel 0 1 id=1\nkernel 1 4000 id=1\n" +
		repeated(200, "call cudaEventQuery @2 @4 error=600"),
	"tiny-kernels": repeated(100, "call cudaLaunchKernel @0 @99 id=#", "kernel @99 @158 id=#") +
		repeated(100, "call cudaLaunchKernel @2000 @2099 id=#00", "kernel @2099 @2158 id=#00"),
	"slow-first-call":   healthyRun + "call cudaMalloc -9000 -100\ncall cudaMalloc -90 -10",
	"profiler-overhead": repeated(1000, launch, "kernel @10 @800 id=#", "overhead @800 @999"),
	"no-tensor-cores":   repeated(1000, launch, "kernel @10 @990 id=# name=ampere_sgemm_128x64_tn", wait),
	"small-grids":       "gpu 0 A100 sms=108\n" + healthyRun,
	"exposed-comm":      repeated(1000, launch, "kernel @10 @600 id=#", "kernel @600 @999 id=# nccl=1"),
	"peer-wait": repeated(1000, launch, "kernel @10 @400 id=#", "kernel @400 @999 id=# nccl=1",
		launch+" pid=2", "kernel @10 @990 id=# pid=2 device=1", "kernel @990 @999 id=# pid=2 device=1 nccl=1"),
}

// findingsIn gives the codes that check finds in a script, and its exit code as a gate.
func findingsIn(t *testing.T, script string) (codes []string, exit int) {
	t.Helper()
	got := nsysq(t, withExport(t, script), "check", "--fail-on", "any", "--format", "csv", "--columns", "code")
	return strings.Fields(got.stdout)[1:], got.code
}

func TestEveryRuleHasAFaultyRun(t *testing.T) {
	for _, rule := range check.Rules {
		if faultyRuns[rule.Code] == "" {
			t.Errorf("%s has no script", rule.Code)
		}
	}
}

func TestEachFaultIsFound(t *testing.T) {
	t.Parallel()
	for want, script := range faultyRuns {
		if codes, exit := findingsIn(t, script); !slices.Equal(codes, []string{want}) || exit != 3 {
			t.Errorf("want %q, got %q and exit %d", want, codes, exit)
		}
	}
}

func TestAHealthyRunHasNoFinding(t *testing.T) {
	t.Parallel()
	if codes, exit := findingsIn(t, healthyRun); len(codes) > 0 || exit != 0 {
		t.Errorf("got %q and exit %d", codes, exit)
	}
}
