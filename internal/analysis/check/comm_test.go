package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

// reportOf checks some models as one job, in which they are called a, b and so on.
func reportOf(t *testing.T, models ...*model.Model) *Report {
	t.Helper()
	var exports []*Export
	for i, m := range models {
		l, err := loop.Find(m, loop.Options{})
		if !loop.IsNone(err) {
			testkit.Must(t, err)
		}
		exports = append(exports, Measure(m, string(rune('a'+i)), loop.FindPhases(m, l, loop.Options{}), Defaults))
	}
	return Join(exports, Defaults)
}

// rank has 20 steps of 10 ms, in which it computes and then exchanges until the end. Times are µs.
func rank(t *testing.T, exchange string, work int) *model.Model {
	step := fmt.Sprintf(`range step @0 @10000
		call cudaLaunchKernel @0 @1 id=1#
		kernel @0 @%[1]d id=1#
		call cudaDeviceSynchronize @1 @%[1]d
		`, work)
	return modeltest.Of(t, modeltest.Repeat(20, 10_000, step+fmt.Sprintf(exchange, work)))
}

const (
	byNCCL = "call cudaLaunchKernel @%[1]d @%[1]d id=9#\nkernel @%[1]d @10000 id=9# nccl=1"
	byMPI  = "mpi MPI_Allreduce @%d @10000"
)

func TestWaitingAndTransferAreFindingsFromATenth(t *testing.T) {
	for _, c := range []struct {
		fast, slow int
		want       []string
	}{
		{9100, 9100, nil},
		{9000, 9000, []string{"exposed-comm"}},
		// One of two ranks waits for 19% of a step, and then for 22%.
		{8000, 9900, nil},
		{7700, 9900, []string{"peer-wait"}},
		{2000, 8000, []string{"peer-wait", "exposed-comm"}},
	} {
		testkit.Equal(t, c.want, codes(reportOf(t, rank(t, byNCCL, c.fast), rank(t, byNCCL, c.slow)).Findings))
	}
	found := reportOf(t, rank(t, byNCCL, 2000), rank(t, byNCCL, 8000)).Findings
	testkit.Equal(t, []int64{20 * 6000 * us, 400_000 * us}, []int64{found[0].AtStake, found[0].Of})
	testkit.Equal(t, 2*20*2000*us, found[1].AtStake)
}

func TestOneRankAloneCannotTellWaitingFromTransfer(t *testing.T) {
	found := reportOf(t, rank(t, byNCCL, 2000)).Findings
	testkit.Equal(t, []string{"exposed-comm"}, codes(found))
	testkit.Equal(t, 20*8000*us, found[0].AtStake)
	testkit.Equal(t, true, strings.Contains(found[0].Evidence, "is unknown"))
}

func TestMPIComesBeforeTheIdleTimeThatItExplains(t *testing.T) {
	// The GPUs idle for 8 and 6 ms of a step: 12 ms of transfer, and 2 ms of waiting.
	found := reportOf(t, rank(t, byMPI, 2000), rank(t, byMPI, 4000)).Findings
	testkit.Equal(t, []string{"exposed-comm", "gpu-idle", "sync-loop"}, codes(found[:3]))
	testkit.Equal(t, true, strings.HasPrefix(found[0].Evidence, "MPI sets the pace."))
	testkit.Equal(t, 19*14_000*us, found[1].AtStake)
	testkit.Equal(t, true, strings.HasPrefix(found[1].Evidence, "In every export, and most in a: "))
}

func TestWaitingForALateStartIsStartUp(t *testing.T) {
	rest := modeltest.Repeat(3, 10_000, "kernel @100000 @109900\nkernel @109900 @110000 nccl=1")
	early := modeltest.Of(t, "kernel 0 100\nkernel 100 100000 nccl=1\n"+rest)
	late := modeltest.Of(t, "kernel 99800 99900\nkernel 99900 100000 nccl=1\n"+rest)
	found := reportOf(t, early, late).Findings
	testkit.Equal(t, []string{"peer-wait"}, codes(found))
	testkit.Equal(t, StartUp, found[0].Phase)
	testkit.Equal(t, 99_800*us, found[0].AtStake)
}
