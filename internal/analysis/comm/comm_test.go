package comm

import (
	"regexp"
	"testing"

	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

const us = modeltest.Micro

func TestOnlyComputeHidesCommunication(t *testing.T) {
	const collective = "kernel 100 200 nccl=1\n"
	for beside, exposed := range map[string]int64{
		"kernel 50 130":                  70,
		"graph 160 250":                  60,
		"kernel 110 140\nkernel 130 150": 60,
		"kernel 0 300":                   0,
		"kernel 50 100\nkernel 200 250":  100,
		"memcpy 100 200\nmemset 100 200": 100,
		"kernel 120 180 nccl=1":          100,
		"kernel 100 200 device=1":        100,
	} {
		t.Run(beside, func(t *testing.T) {
			m := modeltest.Of(t, collective+beside)
			want := Exposure{Total: exposed * us, InKernels: exposed * us, Known: true}
			testkit.Equal(t, want, Exposed(m, Kernels(m.Trace, nil), []int32{0}))
		})
	}
}

func TestGPUsAreTakenAsOneWithinTheSelection(t *testing.T) {
	m := modeltest.With(t, model.Options{Selection: model.Selection{From: new(int64(20 * us))}}, `
		kernel 0 60 nccl=1
		kernel 50 100 nccl=1 device=1
		kernel 30 40 device=1
		memcpy 140 150
		mpi MPI_Barrier 90 200`)
	// The kernels run from 20 to 100, and compute hides 10 µs. The call adds the time up to the last op's end.
	want := Exposure{Total: 120 * us, InKernels: 70 * us, Known: true}
	testkit.Equal(t, want, Exposed(m, Kernels(m.Trace, nil), []int32{0, 1}))
	testkit.Equal(t, Exposure{}, Exposed(modeltest.Of(t, "kernel 0 1"), []bool{false}, []int32{0}))
}

func TestKernelsGoByPrefixOrPattern(t *testing.T) {
	names := &trace.Trace{Shapes: []trace.Shape{
		{Name: "ncclKernel"}, {Name: "NCCL"}, {Name: "ncc"}, {Name: "my_nccl"}, {Name: "halo_send"},
	}}
	testkit.Equal(t, []bool{true, true, false, false, false}, Kernels(names, nil))
	testkit.Equal(t, []bool{true, true, false, false, true}, Kernels(names, regexp.MustCompile("send")))
}
