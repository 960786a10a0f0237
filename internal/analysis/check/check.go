// Package check looks for the usual ways in which a CUDA program wastes time, or a capture misleads.
package check

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/trace"
)

// Thresholds keep trivial findings out.
type Thresholds struct {
	// A finding needs both MinTime nanoseconds at stake and MinShare of the run.
	MinTime  int64
	MinShare float64
	// Repeats is how often something must happen to be a loop.
	Repeats int
	// Flatter is how many times its wall time a range's GPU time must be; SlowFirst the same for a first call against later ones.
	Flatter, SlowFirst float64
	// Idle is the share of idle time that is a finding by itself.
	Idle float64
}

// DefaultThresholds apply unless the user says otherwise.
var DefaultThresholds = Thresholds{MinTime: 1_000_000, MinShare: 0.05, Repeats: 10, Flatter: 1.5, SlowFirst: 10, Idle: 0.5}

// Parts is what a trace must be loaded with for the rules.
const Parts = trace.Stalls | trace.OpDetails

// Finding is something worth changing.
type Finding struct {
	Code string
	// AtStake is the nanoseconds that it costs or makes uncertain, out of Of.
	AtStake, Of    int64
	Evidence, Cure string
}

// Rule is one kind of finding.
type Rule struct {
	Code, Doc string
	find      func(*checker) []Finding
	needs     need
}

// Rules lists every kind.
var Rules = []Rule{
	{"gpu-unused", "CUDA was traced, and the job launched nothing. At stake: the whole capture.", (*checker).gpuUnused, needsTracing},
	{"lost-data", "Launches left no record, or launched ops have no launch. At stake: the stretch of the lost launches, and the time of those ops. It needs 1% of the run, or a loss in mid-capture.", (*checker).lostData, needsOps},
	{"gpu-idle", "The GPUs were idle for --max-idle of the time from first to last op. At stake: the idle time, less that after lost launches.", (*checker).gpuIdle, needsOps},
	{"empty-range", "A range of the program's own launched nothing while no op ran: on its GPUs or, in a process without one, on any. At stake: that time.", (*checker).emptyRanges, needsRanges},
	{"closed-early", "A range of the program's own has --flatter times as much GPU time as wall time. At stake: the difference.", (*checker).closedEarly, needsRanges},
	{"transfer-bound", "Copies between host and device that no kernel hides take longer than all kernels. At stake: those copies.", (*checker).transferBound, needsOps},
	{"pageable-copies", "Copies of 64 kB or more use pageable memory. At stake: their time.", (*checker).pageableCopies, needsOps},
	{"sync-loop", "The GPU ran dry during --repeats or more waits. At stake: each gap, up to the length of its wait.", (*checker).syncLoop, needsLaunches},
	{"polling", "A thread made --repeats or more Query calls in a row, at most 1 ms apart. At stake: the CPU time of such runs.", (*checker).polling, needsCalls},
	{"tiny-kernels", "--repeats or more kernels are shorter than their launch calls and follow a gap. At stake: each gap, up to the length of the launch.", (*checker).tinyKernels, needsLaunches},
	{"slow-first-call", "The first call of a function, or launch of a kernel, takes --slow-first times the later ones. At stake: the excess, while no op ran.", (*checker).slowFirstCalls, needsCalls},
	{"profiler-overhead", "The profiler held up the launching thread while the GPU was idle. At stake: that idle time.", (*checker).profilerOverhead, needsLaunches},
}

type checker struct {
	*model.Model
	Thresholds
	// observed is the GPUs' time from first to last op, and life the processes' from first to last event; both are added up.
	observed, life int64
	// gpuLife is the part of life in processes that have an op.
	gpuLife int64
	idle    func() *idle.Report
}

// Run applies every rule, and ranks the findings by the time at stake.
func Run(m *model.Model, t Thresholds) []Finding {
	c := &checker{Model: m, Thresholds: t}
	c.idle = sync.OnceValue(func() *idle.Report {
		return idle.Analyse(m, idle.Options{MinGap: idle.Never, MinWait: idle.Never, Evidence: true})
	})
	lives := slices.Clone(m.Lifetimes())
	for _, gpu := range m.GPUs() {
		process := m.Trace.GPUs[gpu].Process
		c.observed, lives[process] = c.observed+m.Observed(gpu).Len(), lives[process].Hull(m.Busy(gpu).Extent())
	}
	for process, life := range lives {
		selected := interval.Set{}.Add(life).Intersect(m.SelectedTime(int32(process))).Len()
		c.life += selected
		if m.Running()[int32(process)].Count() > 0 {
			c.gpuLife += selected
		}
	}
	found := make([][]Finding, len(Rules))
	parallel.Each(len(Rules), func(i int) {
		found[i] = Rules[i].find(c)
		for k := range found[i] {
			found[i][k].Code = Rules[i].Code
		}
	})
	all := slices.Concat(found...)
	slices.SortStableFunc(all, func(a, b Finding) int { return cmp.Compare(b.AtStake, a.AtStake) })
	return all
}

func (c *checker) matters(atStake, of int64) bool {
	return atStake > 0 && atStake >= c.MinTime && float64(atStake) >= c.MinShare*float64(of)
}

// ifMatters makes a finding, if it passes the thresholds.
func (c *checker) ifMatters(atStake, of int64, cure, format string, args ...any) []Finding {
	if !c.matters(atStake, of) {
		return nil
	}
	return []Finding{{AtStake: atStake, Of: of, Evidence: fmt.Sprintf(format, args...), Cure: cure}}
}

func (c *checker) gpuUnused() []Finding {
	if c.HasOps() || !quality.TracedCUDA(c.Trace) || quality.HasLaunchCalls(c.Facts) || quality.Unread(c.Trace, quality.OpData) != "" {
		return nil
	}
	length := max(c.Trace.Info.Duration, c.life)
	return []Finding{{AtStake: length, Of: length,
		Evidence: fmt.Sprintf("The GPU was never used: CUDA was traced for %s, and saw no kernel, copy or memset.", human.Duration(length)),
		Cure:     "Check that the program picks the GPU (its device, CUDA_VISIBLE_DEVICES), and does so inside the captured window."}}
}

func (c *checker) lostData() []Finding {
	t, lost := c.Trace, quality.SelectedLosses(c.Model).Lost
	stretches := make([]interval.Set, len(t.Processes))
	for k, i := range lost {
		call := &t.Calls[i]
		span, set := model.CallSpan(call), &stretches[c.ProcessOf(call.Thread)]
		// Lost launches with no recorded one between them are one stretch.
		if k > 0 && len(*set) > 0 && !c.launchedSince(i, (*set)[len(*set)-1].End) {
			span.Start = (*set)[len(*set)-1].End
		}
		*set = set.Add(span)
	}
	var atStake, orphanTime int64
	for _, set := range stretches {
		atStake += set.Len()
	}
	orphans := 0
	for i := range t.Ops {
		if op := &t.Ops[i]; op.Launch == model.None && op.Correlation > 0 && c.OpSelected(i) { // a migration has no launch to lose
			orphans, orphanTime = orphans+1, orphanTime+op.End-op.Start
		}
	}
	var parts []string
	if len(lost) > 0 {
		parts = append(parts, human.Plural(len(lost), "launch")+" left no GPU record")
	}
	if orphans > 0 {
		parts = append(parts, fmt.Sprintf("no launch was recorded for %s (%s)", human.Plural(orphans, "op"), human.Duration(orphanTime)))
	}
	// A capture's edges nearly always cut a few ops off from their launches.
	midway := slices.ContainsFunc(lost, quality.AllLosses(c.Facts).Midway)
	if len(parts) == 0 || !midway && 100*(atStake+orphanTime) < c.life {
		return nil
	}
	return []Finding{{AtStake: min(atStake+orphanTime, max(c.life, c.observed)), Of: max(c.life, c.observed),
		Evidence: "The capture lost data, so GPU times by range are too low: " + human.List(parts, 2) + ".",
		Cure: diag.CureFor(c.Trace, slices.Concat(quality.OpData, quality.CallData),
			"Synchronise before the capture starts and before it ends, and let every process exit normally.")}}
}

// launchedSince reports whether a call's process launched a recorded op between a time and that call.
func (c *checker) launchedSince(call int32, since int64) bool {
	calls := c.Trace.Calls
	for i := call - 1; i >= 0 && calls[i].Start >= since; i-- {
		if calls[i].Launched() && c.ProcessOf(calls[i].Thread) == c.ProcessOf(calls[call].Thread) {
			return true
		}
	}
	return false
}

func (c *checker) gpuIdle() []Finding {
	// Processes that share a GPU fill each other's gaps.
	busy, extent := map[model.Hardware][]interval.Span{}, map[model.Hardware]interval.Set{}
	var idle, of int64
	gpus := c.GPUs()
	for _, gpu := range gpus {
		h := c.Hardware(gpu)
		if !slices.ContainsFunc(gpus, func(other int32) bool { return other != gpu && c.Hardware(other) == h }) {
			observed := c.Observed(gpu)
			idle, of = idle+observed.Len()-c.Busy(gpu).WithinSet(observed), of+observed.Len()
			continue
		}
		busy[h], extent[h] = c.Busy(gpu).Parts(interval.Always, new(int), busy[h]), interval.Merge(extent[h], c.Observed(gpu))
	}
	for h, observed := range extent {
		idle, of = idle+observed.Len()-interval.Union(busy[h]).Intersect(observed).Len(), of+observed.Len()
	}
	spots := quality.BlindSpotsOf(c.Model, gpus...)
	if spots.Lost > 0 {
		idle = max(idle-c.afterLost(), 0)
	}
	if float64(idle) < c.Idle*float64(of) {
		return nil
	}
	return c.ifMatters(idle, of, "`nsysq idle` gives the causes, and the longest gaps.",
		"The GPU %s for %s of the %s from its first op to its last.",
		ranNothing(spots.MayHideWork()), human.Duration(idle), human.Duration(of))
}

// afterLost is the time in gaps that follows lost launches, whose work may have run there.
func (c *checker) afterLost() (ns int64) {
	for _, gpu := range c.idle().GPUs {
		ns += gpu.Evidence.AfterLost
	}
	return ns
}

func (c *checker) profilerOverhead() []Finding {
	var most, heldUp int64
	for _, s := range c.Trace.Stalls {
		if s.Kind == trace.ProfilerOverhead || s.Kind == trace.BufferFlush {
			most += (s.End - s.Start) * int64(len(c.Trace.GPUs))
		}
	}
	if !c.matters(most, c.observed) { // and the causes of every gap need not be found
		return nil
	}
	for _, gpu := range c.idle().GPUs {
		heldUp += gpu.Causes[idle.Profiler]
	}
	return c.ifMatters(heldUp, c.observed, "Capture a shorter window, or trace less; without the profiler, the program does not pay this.",
		"The profiler held up the launching thread for %s of the GPU's idle time.", human.Duration(heldUp))
}
