package check

import (
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestSlowFirstCall(t *testing.T) {
	const later = "call cudaMalloc 4000 4100\ncall cudaMalloc 4700 5000\n"
	// The later ones take 200 on average, so the first takes ten times that, and 1,800 too much.
	f := raisesIfItMatters(t, slowFirstCall, later+"call cudaMalloc 0 2000", 1800, 5000)
	testkit.Equal(t, "The first cudaMalloc took 2.0 ms, against 200.0 µs for later ones; "+
		"1 slow first call cost 1.8 ms in all.", f.Evidence)
	// Of 3,000, the 500 beside a kernel cost nothing.
	raises(t, slowFirstCall, later+"call cudaMalloc 0 3000\nkernel 0 500", 2300, 5000)
	// A call inside it has its excess from 100 to 1,890, and so adds 90.
	const inner = "call cuMemAlloc 100 1900\ncall cuMemAlloc 4010 4020\n"
	raises(t, slowFirstCall, later+inner+"call cudaMalloc 0 2000", 1890, 5000)
	spares(t, slowFirstCall, map[string]string{
		"just under ten times":    later + "call cudaMalloc 0 1999.999",
		"just under 100 µs extra": "call cudaFree 0 100.999\ncall cudaFree 200 201",
		"the only one":            "call cudaMalloc 0 2000",
		"another process's":       later + "call cudaMalloc 0 2000 pid=2",
		"a wait":                  "call cudaDeviceSynchronize 0 2000\ncall cudaDeviceSynchronize 3000 3001",
	})
}

func TestEachKernelHasItsOwnFirstLaunch(t *testing.T) {
	// The first launch of add takes 2,000, and its second 20, though with another grid.
	f := raises(t, slowFirstCall, `
		call cudaLaunchKernel 0 10 id=1
		kernel 10 20 id=1 name=fill
		call cudaLaunchKernel 100 2100 id=2
		kernel 2100 2110 id=2 name=add
		call cudaLaunchKernel 2900 2920 id=3
		kernel 2920 3000 id=3 name=add grid=2`, 1980, 3000)
	testkit.Equal(t, "The first launch of add took 2.0 ms, against 20.0 µs for later ones; "+
		"1 slow first call cost 2.0 ms in all.", f.Evidence)
}
