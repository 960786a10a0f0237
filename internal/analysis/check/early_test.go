package check

import (
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestClosedEarly(t *testing.T) {
	const opening = "range forward 0 4000\ncall cudaLaunchKernel 0 1 id=1\n"
	// 6,000 on the GPU is 1.5 times the wall time, and 2,000 more.
	f := raisesIfItMatters(t, closedEarly, opening+"kernel 10 6010 id=1", 2000, 6000)
	testkit.Equal(t, `Range "forward" closes before its work has finished, so its wall time of 4.0 ms flatters: `+
		"the work takes 6.0 ms on the GPU.", f.Evidence)

	// Two GPUs have 2 × 4,000 to fill.
	const second = "kernel 10 6010 id=1\ncall cudaLaunchKernel 2 3 id=2\n"
	raises(t, closedEarly, opening+second+"kernel 10 6010 id=2 device=1", 12_000-8000, 12_000)
	spares(t, closedEarly, map[string]string{
		"just under 1.5 times":   opening + "kernel 10 6009.999 id=1",
		"just under on two GPUs": opening + second + "kernel 10 6009 id=2 device=1",
	})
}
