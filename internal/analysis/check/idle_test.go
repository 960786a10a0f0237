package check

import (
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestGPUIdle(t *testing.T) {
	const halfIdle = "kernel 0 1000\nkernel 3000 4000\n"
	f := raisesIfItMatters(t, gpuIdle, halfIdle, 2000, 4000)
	testkit.Equal(t, "The GPU ran nothing for 2.0 ms of 4.0 ms.", f.Evidence)
	// A second GPU adds 800 of 1,000.
	raises(t, gpuIdle, halfIdle+"kernel 0 100 device=1\nkernel 900 1000 device=1", 2800, 5000)
	// Another process on the same GPU fills 500 of the gap, and adds 3,000 of 3,500 after it.
	raises(t, gpuIdle, halfIdle+"kernel 500 1500 pid=2\nkernel 7000 7500 pid=2", 4500, 7500)
	spares(t, gpuIdle, map[string]string{"just under half": halfIdle + "memset 2000 2000.001"})
}

func TestIdleTimeEndsAtALostLaunch(t *testing.T) {
	// Of the gap from 1,000 to 9,000, the lost work may have filled all from 7,000 on.
	f := raises(t, gpuIdle, `
		call cudaLaunchKernel 0 1 id=1
		kernel 0 1000 id=1
		call cudaLaunchKernel 7000 7001 id=2
		call cudaLaunchKernel 8990 8991 id=3
		kernel 9000 10000 id=3`, 6000, 10000)
	testkit.Equal(t, "The GPU shows no work for 6.0 ms of 10.0 ms.", f.Evidence)
}
