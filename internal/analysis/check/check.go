// Package check looks for the usual ways in which a CUDA program wastes time, or a capture misleads.
//
// Each kind of finding is a [Rule], declared in a file with the function that finds it. A new one needs such a
// file, and a line in [Rules].
//
// [Measure] reads each export by itself, so that only one need be in memory. [Join] then gives the findings of the job,
// and prices their cures if it has all its traces.
package check

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/trace"
)

// Thresholds keep trivial findings out.
type Thresholds struct {
	// A finding needs both MinTime nanoseconds and MinShare of the run: at stake, and gained if it has a price.
	MinTime  int64
	MinShare float64
	// Repeats is how often something must happen to be a loop.
	Repeats int
	// Flatter is how many times its wall time a range's GPU time must be.
	Flatter float64
	// SlowFirst is how many times as long as the later ones a first call must take.
	SlowFirst float64
	// Idle is the share of idle time that is a finding by itself.
	Idle float64
	// Comm is the share of the ranks' time from which waiting for each other, or transfer, is one.
	Comm float64
}

// DefaultThresholds apply unless the user says otherwise.
var DefaultThresholds = Thresholds{
	MinTime:   1_000_000,
	MinShare:  0.05,
	Repeats:   10,
	Flatter:   1.5,
	SlowFirst: 10,
	Idle:      0.5,
	Comm:      0.1,
}

// Parts is what a trace must be loaded with for the rules.
const Parts = trace.Stalls | replay.Parts

// Finding is something worth changing.
type Finding struct {
	Code string
	// AtStake is the nanoseconds that it costs or makes uncertain, out of Of.
	AtStake, Of    int64
	Evidence, Cure string
	// Phase is set by [Join]. Steady is then the part at stake in steady state, if that was measured by itself.
	Phase  Phase
	Steady *Stake
	// Price is set by [Join], if its cure can be replayed.
	Price *Price
	// isWeak is set if too little is at stake, so that only a Price can make it worth mention.
	isWeak bool
	// subject tells apart the findings of one rule.
	subject string
	// behind, unless it is 0, is the stake of a finding that explains this one, and so comes before it.
	behind int64
}

// Rule is one kind of finding.
type Rule struct {
	Code, Doc string
	needs     need
	when      timing
	// onCPU is set if its findings are a share of the processes' time, and not of the GPUs'.
	onCPU bool
	// find leaves the findings' Code to apply. It runs at the same time as the other rules'.
	find func(*checker) []Finding
	// ofJob takes its place in a rule about all ranks together.
	ofJob func(*traffic) Finding
	// remedy is nil if its cure cannot be replayed.
	remedy *remedy
}

// Rules lists every kind. Findings with equal time at stake come in this order.
var Rules = []Rule{
	gpuUnused,
	lostData,
	peerWait,
	exposedComm,
	gpuIdle,
	emptyRange,
	closedEarly,
	transferBound,
	pageableCopies,
	syncLoop,
	polling,
	tinyKernels,
	noTensorCores,
	smallGrids,
	slowFirstCall,
	profilerOverhead,
}

// run applies some rules, and ranks the findings by the time at stake.
func (c *checker) run(rules []Rule) []Finding {
	byRule := make([][]Finding, len(rules))
	parallel.Each(len(rules), func(i int) { byRule[i] = rules[i].apply(c) })
	all := slices.Concat(byRule...)
	slices.SortStableFunc(all, func(a, b Finding) int { return cmp.Compare(b.AtStake, a.AtStake) })
	return all
}

func (r Rule) apply(c *checker) []Finding {
	if r.find == nil {
		return nil
	}
	findings := r.find(c)
	for i := range findings {
		findings[i].Code = r.Code
	}
	return findings
}
