package idle

import (
	"slices"
	"testing"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/model/waits"
	"github.com/nsysq/nsysq/internal/testkit"
)

const us = modeltest.Micro

func onlyGPU(t *testing.T, m *model.Model) GPU {
	t.Helper()
	report := Analyse(m, Options{Evidence: true})
	if len(report.GPUs) != 1 {
		t.Fatalf("%d GPUs", len(report.GPUs))
	}
	return report.GPUs[0]
}

func TestEveryCauseIsRankedAndNamed(t *testing.T) {
	for cause := range CauseCount {
		if !slices.Contains(BlameOrder[:], cause) || cause.String() == "" {
			t.Errorf("cause %d lacks a rank or a name", cause)
		}
	}
}

func TestATieGoesByBlameOrder(t *testing.T) {
	testkit.Equal(t, MPI, (&Causes{Host: 5, MPI: 5, Wait: 5}).Largest())
	testkit.Equal(t, Load, (&Causes{MPI: 5, Load: 5}).Largest())
}

// The example on type blamer.
func TestEarlierCausesTakeTheirTimeFirst(t *testing.T) {
	gpu := onlyGPU(t, modeltest.Of(t, `
		call cudaLaunchKernel 0 1 id=1
		kernel 1 10 id=1
		mpi MPI_Allreduce 20 60
		mpi MPI_Wait 25 -
		call cudaStreamSynchronize 30 40
		os read 50 70
		os lseek 62 64
		call cudaLaunchKernel_v7000 80 90 id=2
		kernel 100 110 id=2`))
	testkit.Equal(t, Causes{Host: 20 * us, MPI: 40 * us, OS: 10 * us, Launch: 10 * us, Queued: 10 * us}, gpu.Causes)
	testkit.Equal(t, [CauseCount][]CallTime{
		MPI:    {{"MPI_Allreduce", 40 * us}},
		OS:     {{"read", 10 * us}},
		Launch: {{"cudaLaunchKernel", 10 * us}},
	}, gpu.Evidence.Calls)
}

func TestLostLaunchesCountOutsideTheSelectionToo(t *testing.T) {
	const script = `
		call cudaLaunchKernel 0 1 id=1
		kernel 1 10 id=1
		call cudaLaunchKernel 15 16 id=9 tid=2
		call cudaLaunchKernel 30 31 id=2
		call cudaLaunchKernel 80 90 id=3
		kernel 100 110 id=3`
	whole := onlyGPU(t, modeltest.Of(t, script))
	testkit.Equal(t, Causes{Host: 20 * us, Unknown: 70 * us}, whole.Causes)
	testkit.Equal(t, 70*us, whole.Evidence.AfterLost)
	testkit.Equal(t, 70*us, AfterLost(modeltest.Of(t, script)))

	later := model.Options{Selection: model.Selection{From: new(int64(50 * us))}}
	testkit.Equal(t, Causes{Unknown: 50 * us}, onlyGPU(t, modeltest.With(t, later, script)).Causes)
	testkit.Equal(t, 50*us, AfterLost(modeltest.With(t, later, script)))
}

func TestOnlyAFirstLaunchThatStandsOutIsSlow(t *testing.T) {
	const opening = "call cudaMemsetAsync -9 -8 id=99\nmemset -8 0 id=99\n"
	const slowFirst = "call cudaLaunchKernel 0 2000 id=1\nkernel 2000 2010 id=1 name=add<int>\n"
	for name, c := range map[string]struct {
		script string
		want   int64
	}{
		"launched once": {slowFirst, 2000 * us},
		"quick later": {
			slowFirst + "call cudaLaunchKernel 3000 3010 id=2\nkernel 3010 3020 id=2 name=add<int>", 2000 * us},
		"slow later": {slowFirst + "call cudaLaunchKernel 3000 4500 id=2\nkernel 4500 4510 id=2 name=add<int>", 0},
		"one short name for two kernels": {
			slowFirst + "call cudaLaunchKernel 3000 4500 id=2\nkernel 4500 4510 id=2 name=add<float>", 3500 * us},
		"slow, but not the first": {
			"call cudaLaunchKernel 0 5 id=1\nkernel 5 10 id=1\n" +
				"call cudaLaunchKernel 10 3000 id=2\nkernel 3000 3010 id=2", 0},
		"under 1 ms":     {"call cudaLaunchKernel 0 900 id=1\nkernel 900 910 id=1", 0},
		"a whole graph":  {"call cudaGraphLaunch 0 2000 id=1\ngraph 2000 2010 id=1", 0},
		"a graph's node": {"call cudaGraphLaunch 0 2000 id=1\nkernel 2000 2010 id=1", 0},
	} {
		t.Run(name, func(t *testing.T) {
			testkit.Equal(t, c.want, onlyGPU(t, modeltest.Of(t, opening+c.script)).Evidence.FirstLaunches)
		})
	}
}

func TestMPIWaitsLieBetweenLaunchesAndHideTheirOSCalls(t *testing.T) {
	report := Analyse(modeltest.Of(t, `
		mpi MPI_Init 0 90
		call cudaLaunchKernel 100 101 id=1
		kernel 101 130 id=1
		mpi MPI_Send 110 150
		os poll 140 160
		os read 170 175
		call cudaLaunchKernel 200 201 id=2
		kernel 201 210 id=2
		mpi MPI_Finalize 300 400`), Options{MinWait: 10 * us})
	testkit.Equal(t, []Thread{{PID: 1, TID: 1, MPI: 40 * us, OS: 5 * us}}, report.Threads)
	if len(report.Waits) != 1 || report.Waits[0].Kind != waits.MPI || report.Waits[0].GPUBusy != 20*us {
		t.Errorf("%+v", report.Waits)
	}
}
