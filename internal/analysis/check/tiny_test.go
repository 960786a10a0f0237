package check

import (
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

func TestTinyKernels(t *testing.T) {
	launches := func(rounds, period int, call, op string) string {
		return modeltest.Repeat(rounds, period, "call cudaLaunchKernel "+call+" id=#\n"+op+" id=#")
	}
	// Ten kernels of 10 follow a gap of 190, of which the launch accounts for 50.
	f := raisesIfItMatters(t, tinyKernels, launches(11, 200, "@0 @50", "kernel @50 @60"), 10*50, 2010)
	testkit.Equal(t, "10 kernels are shorter than their launches while the GPU waits for them: "+
		"100.0 µs of work took 500.0 µs to launch.", f.Evidence)
	// Launched back to back, they leave gaps of only 40.
	raises(t, tinyKernels, launches(11, 50, "@0 @50", "kernel @50 @60"), 10*40, 510)
	spares(t, tinyKernels, map[string]string{
		"nine gaps":               launches(10, 200, "@0 @50", "kernel @50 @60"),
		"as long as the launch":   launches(11, 200, "@0 @50", "kernel @50 @100"),
		"a blocked launch":        launches(11, 200, "@0 @100", "kernel @100 @110"),
		"launched before the gap": launches(11, 200, "@0 @50", "kernel @240 @250"),
		"memsets":                 launches(11, 200, "@0 @50", "memset @50 @60"),
	})
}
