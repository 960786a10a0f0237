package kernels

import (
	"math"

	"github.com/nsysq/nsysq/trace"
)

// Setting is how a kernel was launched, and on what.
type Setting struct {
	Config
	// Shared is the bytes of shared memory in a block, or below 0 if that is unknown.
	Shared int64
	GPU    trace.Multiprocessors
}

// SettingOf is that of an op.
func SettingOf(t *trace.Trace, op *trace.Op) Setting {
	return settingOf(&t.Shapes[op.Shape], &t.GPUs[op.GPU])
}

func settingOf(shape *trace.Shape, gpu *trace.GPU) Setting {
	s := Setting{Config: ConfigOf(shape), Shared: -1, GPU: gpu.Multiprocessors}
	if min(shape.StaticShared, shape.DynamicShared) >= 0 {
		s.Shared = shape.StaticShared + shape.DynamicShared
	}
	return s
}

// product is NaN unless all are above 0.
func product(xyz [3]int64) float64 {
	if min(xyz[0], xyz[1], xyz[2]) <= 0 {
		return math.NaN()
	}
	return float64(xyz[0]) * float64(xyz[1]) * float64(xyz[2])
}

// BlocksPerMultiprocessor is below 1 if some get no block. It is NaN if it is unknown.
func (s Setting) BlocksPerMultiprocessor() float64 {
	if s.GPU.Count <= 0 {
		return math.NaN()
	}
	return product(s.Grid) / float64(s.GPU.Count)
}

// Occupancy is the share of a multiprocessor's warps that a kernel can keep there at a time.
type Occupancy struct {
	Share float64
	// Limit is what holds it below 1: "registers", "shared memory" or "block size". At 1 it is "".
	Limit string
}

// The hardware deals out its resources in pieces, which no export records.
const (
	threadsPerWarp = 32
	// A warp gets its registers in multiples of this, all from one of a multiprocessor's partitions.
	registerPiece = 256
	// From Ampere on, the driver takes this much shared memory for each block.
	reservedShared = 1024
	ampere         = 8
)

// Occupancy is nil if the export lacks a number that it takes, or if its numbers leave no room for a single block.
//
// Say a block has 256 threads, which are 8 warps, with 100 registers each. A warp then takes 3,328 registers, so a
// partition of 16,384 holds 4 warps, and all four hold 2 blocks. That is 16 of an A100's 64 warps, or 25%.
func (s Setting) Occupancy() *Occupancy {
	gpu := s.GPU
	threads := product(s.Block)
	described := min(gpu.Major, gpu.Warps, gpu.Registers, gpu.SharedBytes, s.mostBlocks()) > 0
	if !described || !(threads <= float64(gpu.Warps)*threadsPerWarp) || s.Registers <= 0 || s.Shared < 0 {
		return nil
	}
	warps := roundUp(int64(threads), threadsPerWarp) / threadsPerWarp
	blocks := min(gpu.Warps/warps, s.mostBlocks())
	limit := "block size"
	if fitting := s.warpsByRegisters() / warps; fitting < blocks {
		blocks = fitting
		limit = "registers"
	}
	if fitting := s.blocksByShared(); fitting < blocks {
		blocks = fitting
		limit = "shared memory"
	}
	switch blocks * warps {
	case 0:
		return nil
	case gpu.Warps:
		limit = ""
	}
	return &Occupancy{Share: float64(blocks*warps) / float64(gpu.Warps), Limit: limit}
}

// mostBlocks makes up for old drivers, which record 0 for Maxwell and Pascal.
func (s Setting) mostBlocks() int64 {
	const maxwell, pascal, theirBlocks = 5, 6, 32
	if s.GPU.Blocks == 0 && (s.GPU.Major == maxwell || s.GPU.Major == pascal) {
		return theirBlocks
	}
	return s.GPU.Blocks
}

func (s Setting) warpsByRegisters() int64 {
	partitions := int64(4)
	if isP100 := s.GPU.Major == 6 && s.GPU.Minor == 0; isP100 {
		partitions = 2
	}
	perWarp := roundUp(min(s.Registers, math.MaxInt32)*threadsPerWarp, registerPiece)
	return s.GPU.Registers / partitions / perWarp * partitions
}

func (s Setting) blocksByShared() int64 {
	const oldPiece, piece = 256, 128
	perBlock := roundUp(s.Shared, oldPiece)
	if s.GPU.Major >= ampere {
		perBlock = roundUp(s.Shared+reservedShared, piece)
	}
	if perBlock <= 0 {
		return math.MaxInt64
	}
	return s.GPU.SharedBytes / perBlock
}

func roundUp(n, piece int64) int64 { return (n + piece - 1) / piece * piece }

// HasTF32 reports whether a GPU is known to have tensor cores that multiply FP32 data.
func HasTF32(gpu trace.Multiprocessors) bool { return gpu.Major >= ampere }
