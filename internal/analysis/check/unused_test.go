package check

import (
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestGPUUnused(t *testing.T) {
	f := raises(t, gpuUnused, "call cudaGetDeviceCount 0 10\nduration 5000", 5000, 5000)
	const evidence = "The GPU was never used: CUDA was traced for 5.0 ms, and saw no kernel, copy or memset."
	testkit.Equal(t, evidence, f.Evidence)
	// Without the capture's length, that of its events stands in.
	raises(t, gpuUnused, "call cudaGetDeviceCount 20 50", 30, 30)
	spares(t, gpuUnused, map[string]string{
		"one op":          "call cudaGetDeviceCount 0 10\nmemset 20 21",
		"a lost launch":   "call cudaLaunchKernel 0 10 id=1",
		"CUDA not traced": "range main 0 10",
	})
}
