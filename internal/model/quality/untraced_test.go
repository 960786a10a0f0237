package quality_test

import (
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/internal/testkit"
)

func TestAProcessIsUntracedIfItRunsTheRangesThatLaunchTheWork(t *testing.T) {
	// Of five kernels, step launches all, forward and its operator two, and load one.
	traced := modeltest.Repeat(5, 100, "call cudaLaunchKernel @10 @11 id=#\nkernel @20 @30 id=#") + `
		range step 0 500
		range forward 0 200
		range aten::mm 0 200
		range load 400 450
		range inner 400 450
		range decode 0 500 tid=2
`
	for other, want := range map[string]bool{
		"range step 0 500 pid=2":                          true,
		"range forward 0 9 pid=2":                         true,
		"range load 0 9 pid=2\nrange inner 0 9 pid=2":     false, // the one launch counts once
		"range aten::mm 0 9 pid=2":                        false,
		"range decode 0 500 pid=2":                        false,
		"range step 0 500 pid=2\ncall cudaFree 1 2 pid=2": false,
	} {
		t.Run(other, func(t *testing.T) {
			testkit.Equal(t, []bool{false, want}, quality.Untraced(modeltest.Of(t, traced+other).Facts))
		})
	}
}
