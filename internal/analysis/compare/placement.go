package compare

import "math"

// Placement answers "keep it on the GPU?". Its values are released.
type Placement string

// The answers.
const (
	// NotAsked is for a row in which both sides used the GPU, or neither, or one has no cost.
	NotAsked    Placement = ""
	NoClearGain Placement = "no clear gain"
	OnGPU       Placement = "keep it on the GPU"
	OnCPU       Placement = "keep it on the CPU"
)

// Placement says where the work is better off, if only one side used the GPU.
func (r *Row) Placement() Placement {
	gain := r.Base.Median - r.New.Median
	if r.Base.UsesGPU {
		gain = -gain
	}
	switch {
	case r.Base.UsesGPU == r.New.UsesGPU || math.IsNaN(gain):
		return NotAsked
	case r.Change == NoneShown || gain == 0:
		return NoClearGain
	case gain > 0:
		return OnGPU
	}
	return OnCPU
}

// GPUSpeedup is how many times as fast the side with the GPU is, for a row that has a Placement.
func (r *Row) GPUSpeedup() float64 {
	if r.Base.UsesGPU {
		return r.Ratio
	}
	return 1 / r.Ratio
}
