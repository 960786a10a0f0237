package compare

import "math"

// Where the normal curve is good enough. The tests measure its error within these limits.
const (
	// leastForNormal is the least size of the smaller sample. Below it, the curve's tails are far too heavy.
	leastForNormal = 20
	mostSkew       = 0.1
	mostKurtosis   = 0.02
	// mostStep is in standard deviations.
	mostStep = 0.2
)

// curve describes the distribution of a draw's sum.
type curve struct {
	deviation float64
	// skew is without its sign, and kurtosis is the excess over the normal curve's.
	skew, kurtosis float64
	// step is the widest gap between neighbouring ranks: the sum may move in jumps of that size.
	step float64
}

// curve computes the moments of a sum that is drawn without replacement.
func (p pool) curve() curve {
	all := float64(len(p.ranks))
	var second, third, fourth float64
	step := 0
	for i, rank := range p.ranks {
		offset := float64(rank) - (all + 1)
		square := offset * offset
		second += square / all
		third += square * offset / all
		fourth += square * square / all
		step = max(step, rank-p.ranks[max(i-1, 0)])
	}
	share := float64(p.draws) / all
	mix := share * (1 - share)
	imbalance := 1 - 2*share
	return curve{
		deviation: math.Sqrt(all * mix * second * all / (all - 1)),
		skew:      imbalance * math.Abs(third) / math.Pow(second, 1.5) / math.Sqrt(all*mix),
		kurtosis:  ((1-6*mix)*fourth/(second*second) - 3*imbalance*imbalance) / (all * mix),
		step:      float64(step),
	}
}

func (c curve) nearNormal() bool {
	return c.skew <= mostSkew && c.kurtosis <= mostKurtosis && c.step <= mostStep*c.deviation
}

// chanceOf approximates the chance that the sum lies at least that far from its mean, and leans to the
// high side. Half a step is the continuity correction. The widening is the first two terms by which skew
// and kurtosis thicken a tail, given here to both tails.
func (c curve) chanceOf(distance int) float64 {
	z := max(float64(distance)-c.step/2, 0) / c.deviation
	widening := 1 + c.skew*z/3 + max(c.kurtosis, 0)*z*z/12
	return 2 * normalTail(z/math.Sqrt(widening))
}

// normalTail is the chance that a standard normal number exceeds z.
func normalTail(z float64) float64 { return math.Erfc(z/math.Sqrt2) / 2 }
