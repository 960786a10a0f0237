package check

import (
	"regexp"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

func TestFP32ProductsWithoutTensorCores(t *testing.T) {
	// The two products overlap by 100 µs.
	const script = `gpu 0 A100 sms=108
		kernel 0 300 name=ampere_sgemm_64 grid=999
		kernel 200 400 name=ampere_sgemm_32 grid=999 stream=8
		kernel 400 1000 name=ampere_s1688gemm_64 grid=999`
	found := raisesIfItMatters(t, noTensorCores, script, 400, 1000)
	testkit.Equal(t, true, strings.Contains(found.Evidence, "ampere_sgemm_64"))
}

func TestTensorCoresAreAdvisedOnlyWhereThereIsTF32(t *testing.T) {
	for script, want := range map[string]int{
		"gpu 0 V100 sms=80 major=7\nkernel 0 900 name=volta_sgemm_64":   0,
		"gpu 0 A100 sms=108\nkernel 0 900 name=volta_sgemm_64":          1,
		"kernel 0 900 name=volta_sgemm_64":                              0,
		"kernel 0 900 name=ampere_sgemm_64":                             1,
		"gpu 0 A100 sms=108\nkernel 0 900 name=ampere_dgemm_64":         0,
		"gpu 0 A100 sms=108\nkernel 0 900 name=matmul_of_my_own<float>": 0,
	} {
		if got := len(findings(noTensorCores, modeltest.Of(t, script), anyTime)); got != want {
			t.Errorf("%q has %d findings", script, got)
		}
	}
}

func TestSmallGrids(t *testing.T) {
	// Three quarters of the GPU idle for 400 µs beyond the first 10, and half of it for the 100 µs in which the
	// second kernel is alone.
	const script = `gpu 0 A100 sms=100
		kernel 0 410 grid=25 name=few
		kernel 410 900 grid=50
		kernel 520 1000 grid=100 stream=8`
	found := raisesIfItMatters(t, smallGrids, script, 350, 1000)
	testkit.Equal(t, true, strings.Contains(found.Evidence, "few, with 25 blocks for 100 multiprocessors"))
}

func TestSmallGridsThatCostNothing(t *testing.T) {
	const gpu = "gpu 0 A100 sms=100\n"
	options := Options{Thresholds: anyTime, CommKernels: regexp.MustCompile("halo")}
	for _, script := range []string{
		"kernel 0 900 grid=1",
		gpu + "kernel 0 900 grid=51",
		gpu + "kernel 0 900 grid=1 nccl=1",
		gpu + "kernel 0 900 grid=1 name=halo",
		gpu + "kernel 0 900 grid=40\nkernel 5 900 grid=40 stream=8",
		gpu + modeltest.Repeat(50, 10, "kernel @0 @10 grid=1"),
	} {
		testkit.Equal(t, 0, len(findSmallGrids(newChecker(modeltest.Of(t, script), options))))
	}
}

func TestASmallGridIsAloneAgainAfterAShortKernel(t *testing.T) {
	// It is alone for 1000 - 90 - 100 µs, and three quarters of that beyond the first 10 are 600.
	const script = `gpu 0 A100 sms=100
		kernel 0 1000 grid=25
		kernel 10 100 grid=100 stream=8
		kernel 500 600 grid=100 stream=8`
	raisesIfItMatters(t, smallGrids, script, 600, 1000)
}
