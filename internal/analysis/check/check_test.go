package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
)

const us = modeltest.Micro

var usual = Thresholds{MinTime: 1000 * us, MinShare: 0.05, Repeats: 10, Flatter: 1.5, SlowFirst: 10, Idle: 0.5}

// finding is the first with that code, or the zero value.
func finding(t *testing.T, code, script string) Finding {
	t.Helper()
	for _, f := range Run(modeltest.Of(t, script), usual) {
		if f.Code == code {
			return f
		}
	}
	return Finding{}
}

// steps is twenty steps of 1 ms, in each of which the GPU works for that many µs.
func steps(work int) string {
	return modeltest.Repeat(20, 1000, fmt.Sprintf("call cudaLaunchKernel @0 @1 id=#\nkernel @0 @%d id=#", work))
}

func TestEmptyRangesAreHeldAgainstTheGPUOnce(t *testing.T) {
	loaders := func(where ...string) (script string) {
		for _, place := range where {
			script += modeltest.Repeat(20, 1000, "range getitem @100 @900 "+place)
		}
		return script
	}
	for name, c := range map[string]struct {
		script string
		want   int64
	}{
		"loader processes beside a busy GPU":  {steps(1000) + loaders("pid=2", "pid=3", "pid=4"), 0},
		"loader processes beside an idle GPU": {steps(500) + loaders("pid=2", "pid=3", "pid=4"), 20 * 400 * us},
		"three threads of another process":    {steps(500) + loaders("pid=2", "pid=2 tid=2", "pid=2 tid=3"), 20 * 400 * us},
		"three threads of the GPU's process":  {steps(50) + loaders("tid=2", "tid=3", "tid=4"), 20 * 800 * us},
		"another process on the same GPU":     {steps(1000) + "kernel 0 1 pid=2\n" + loaders("pid=2"), 0},
	} {
		if got := finding(t, "empty-range", c.script).AtStake; got != c.want {
			t.Errorf("%s: %d ns at stake, want %d", name, got, c.want)
		}
	}
}

func TestOverlapIsOfferedOnlyWhereItCouldHelp(t *testing.T) {
	cure := func(copyEnd int) string {
		body := fmt.Sprintf("call cudaGraphLaunch @0 @1 id=#\nmemcpy @0 @%d id=#\nkernel @%[1]d @1000 id=#", copyEnd)
		return finding(t, "transfer-bound", modeltest.Repeat(20, 1000, body)).Cure
	}
	if got := cure(980); got == "" || strings.Contains(got, "verlap") {
		t.Errorf("with 2%% of kernels: %q", got)
	}
	if got := cure(700); !strings.Contains(got, "could save up to 6.0 ms") {
		t.Errorf("with 20 kernels of 300 µs: %q", got)
	}
}

func TestGapsAfterLostLaunchesAreNotFindings(t *testing.T) {
	// In every step a second launch leaves no record, and the wait for it fills the gap.
	script := steps(100) + modeltest.Repeat(20, 1000, `call cudaStreamSynchronize @2 @101
		call cudaLaunchKernel @110 @111 id=#00
		call cudaStreamSynchronize @112 @990`)
	for _, code := range []string{"gpu-idle", "sync-loop"} {
		if f := finding(t, code, script); f.Code != "" {
			t.Errorf("%+v", f)
		}
	}
	if finding(t, "lost-data", script).Code == "" {
		t.Error("the loss itself is not found")
	}
}
