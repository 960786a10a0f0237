package kernels

import (
	"math"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

var (
	a100    = trace.Multiprocessors{Count: 108, Major: 8, Warps: 64, Blocks: 32, Registers: 65536, SharedBytes: 167936}
	gtx1060 = trace.Multiprocessors{Count: 10, Major: 6, Minor: 1, Warps: 64, Registers: 65536, SharedBytes: 98304}
)

func setting(gpu trace.Multiprocessors, threads, registers, shared int64) Setting {
	return Setting{Config{Grid: [3]int64{9, 3, 2}, Block: [3]int64{threads, 1, 1}, Registers: registers}, shared, gpu}
}

func TestOccupancy(t *testing.T) {
	for _, c := range []struct {
		Setting
		want *Occupancy
	}{
		{setting(a100, 256, 32, 0), &Occupancy{1, ""}},
		{setting(a100, 256, 100, 0), &Occupancy{0.25, "registers"}},
		// 33 registers are rounded up to 40: 12 warps in each partition.
		{setting(a100, 128, 33, 0), &Occupancy{0.75, "registers"}},
		// 32 blocks of one warp, and two blocks of 24.
		{setting(a100, 20, 16, 0), &Occupancy{0.5, "block size"}},
		{setting(a100, 768, 16, 0), &Occupancy{0.75, "block size"}},
		// Four blocks of 41 kB would fit exactly, but for the driver's 1 kB each.
		{setting(a100, 128, 32, 41*1024), &Occupancy{12.0 / 64, "shared memory"}},
		{setting(gtx1060, 128, 32, 24*1024), &Occupancy{0.25, "shared memory"}},
		{setting(gtx1060, 32, 16, 0), &Occupancy{0.5, "block size"}},
		{setting(trace.Multiprocessors{}, 128, 32, 0), nil},
		{setting(a100, 128, -1, 0), nil},
		{setting(a100, 0, 32, 0), nil},
		{setting(a100, 1024, 255, 0), nil},
	} {
		testkit.Equal(t, c.want, c.Occupancy())
	}
}

func TestBlocksPerMultiprocessor(t *testing.T) {
	testkit.Equal(t, 0.5, setting(a100, 128, 32, 0).BlocksPerMultiprocessor())
	testkit.Equal(t, true, math.IsNaN(setting(trace.Multiprocessors{}, 128, 32, 0).BlocksPerMultiprocessor()))
}
