package check

import (
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

func TestLostData(t *testing.T) {
	// Launches 2 and 3 are one stretch of 100, launch 5 is one of 10, and the last op has no launch and takes 100.
	f := raises(t, lostData, `
		call cudaLaunchKernel 0 10 id=1
		kernel 10 20 id=1
		call cudaLaunchKernel 100 110 id=2
		call cudaLaunchKernel 190 200 id=3
		call cudaLaunchKernel 300 310 id=4
		kernel 310 320 id=4
		call cudaLaunchKernel 400 410 id=5
		kernel 900 1000 id=6`, 210, 1000)
	testkit.Equal(t, "The capture lost data, so GPU times by range are too low: "+
		"3 launches left no GPU record and no launch was recorded for 1 op (100.0 µs).", f.Evidence)
}

func TestALossAtTheEdgeNeedsOnePercent(t *testing.T) {
	const cutOff = "kernel 0 10 id=9\ncall cudaLaunchKernel 10 11 id=1\n"
	raises(t, lostData, cutOff+"kernel 11 1000 id=1", 10, 1000)
	raises(t, lostData, "call cudaLaunchKernel 0 1 id=9\ncall cudaLaunchKernel 5 6 id=1\nkernel 6 1000 id=1", 1, 1000)
	spares(t, lostData, map[string]string{
		"just under 1%":        cutOff + "kernel 11 1000.001 id=1",
		"the very last launch": "call cudaLaunchKernel 0 1 id=1\nkernel 1 1000 id=1\ncall cudaLaunchKernel 5 6 id=2",
		"a migration":          "memcpy 0 1000 kind=11",
	})
}

func TestGapsAfterLostLaunchesAreNotFindings(t *testing.T) {
	// In every step a second launch leaves no record, and the wait for it fills the gap.
	script := steps(100) + modeltest.Repeat(20, 1000, `
		call cudaStreamSynchronize @2 @101
		call cudaLaunchKernel @110 @111 id=#00
		call cudaStreamSynchronize @112 @990`)
	found := newChecker(modeltest.Of(t, script), Defaults).run(Rules)
	testkit.Equal(t, []string{"lost-data"}, codes(found))
}
