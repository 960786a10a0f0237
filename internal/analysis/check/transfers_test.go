package check

import (
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

func TestTransferBound(t *testing.T) {
	// The kernel hides 1,000 of the copy's 5,000. With the rest of its 3,000 it could hide 2,000 more.
	f := raisesIfItMatters(t, transferBound, "memcpy 0 5000\nkernel 4000 7000", 4000, 7000)
	testkit.Equal(t, "Transfers cost more than compute: "+
		"4.0 ms of copies between host and device with no kernel beside them, against 3.0 ms of kernels.", f.Evidence)
	testkit.Equal(t, "Keep data on the GPU between kernels, or move less of it. "+
		"Overlapping copies and kernels on separate streams could save up to 2.0 ms.", f.Cure)
	spares(t, transferBound, map[string]string{
		"as long as the kernels":     "memcpy 0 5000\nkernel 4000 8000",
		"as long as a graph":         "memcpy 0 5000\ngraph 4000 8000",
		"as long as another's":       "memcpy 0 5000\nkernel 0 5000 device=1",
		"a copy between two devices": "memcpy 0 5000 kind=8 src=2\nkernel 4000 7000",
	})
}

func TestOverlapIsOfferedOnlyWhereItCouldHelp(t *testing.T) {
	// The kernel could hide 2% of the run, which is under the threshold of 5%.
	found := findings(transferBound, modeltest.Of(t, "memcpy 0 98000\nkernel 98000 100000"), DefaultThresholds)
	if len(found) != 1 || strings.Contains(found[0].Cure, "Overlapping") {
		t.Errorf("%+v", found)
	}
}
