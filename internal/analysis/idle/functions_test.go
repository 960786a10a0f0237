package idle

import (
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

// hostGap has 10,000 µs of host time.
const hostGap = `call cudaLaunchKernel -20 -10 id=1
	kernel -10 0 id=1
	call cudaLaunchKernel 10000 10001 id=2
	kernel 10001 10002 id=2
	`

func functionsIn(t *testing.T, script string) []Function {
	return Analyse(modeltest.Of(t, hostGap+script), Options{Functions: true}).GPUs[0].Functions
}

func TestAFewSamplesDoNotStandForALongWait(t *testing.T) {
	got := functionsIn(t, modeltest.Repeat(5, 200, "sample # @10\nsampled # spin app"))
	want := []Function{
		{Code{"spin", "app", ""}, 5, 1000 * modeltest.Micro},
		{Code{Name: NotSampled}, 0, 9000 * modeltest.Micro},
	}
	testkit.Equal(t, want, got)
}

func TestOnlyTheLaunchingThreadsOwnSamplesCount(t *testing.T) {
	got := functionsIn(t, modeltest.Repeat(10, 1000, `sample 1# @10
		sampled 1# mine app
		sample 2# @20 tid=2
		sampled 2# loader app
		sample 3# @30 cycles=0
		sampled 3# descheduled app`)+"range other 0 1 tid=2")
	testkit.Equal(t, []Function{{Code{"mine", "app", ""}, 10, 10_000 * modeltest.Micro}}, got)
}

func TestHostTimeWithoutStacksIsNotSampled(t *testing.T) {
	want := []Function{{Code{Name: NotSampled}, 0, 10_000 * modeltest.Micro}}
	testkit.Equal(t, want, functionsIn(t, ""))
	testkit.Equal(t, want, functionsIn(t, modeltest.Repeat(10, 1000, "sample # @10")+"sampled 99 elsewhere app"))
}

func TestCallersSkipARecursion(t *testing.T) {
	stack := []trace.Frame{
		{Module: `C:\Users\someone\z.dll`, Unresolved: true}, {Function: "walk(int)"}, {Function: "walk(int)"},
		{Function: "main"}, {Function: "_start"},
	}
	testkit.Equal(t, Code{"[z.dll]", "z.dll", "walk < main"}, codeOf(stack, 2))
	testkit.Equal(t, Code{Name: noFrame}, codeOf(nil, 2))
}
