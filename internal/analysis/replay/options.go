package replay

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/classes"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/waits"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/trace"
)

// TrialFactor is how many times as fast an option makes its target.
const TrialFactor = 2

// Option is a change worth trying.
type Option struct {
	// Target gets faster, unless NoWait is the name of a range, or AllRanges.
	Target Target
	NoWait string
	// Gain is the nanoseconds that it saves, and Limit those if its target took no time at all.
	Gain, Limit int64
}

// Change makes it so many times as fast.
func (o *Option) Change(factor float64, overrides []classes.Override) Change {
	if o.NoWait != "" {
		return WithoutWaits(o.NoWait)
	}
	return o.Target.Faster(factor, overrides)
}

// Words are for people, as in "gemm kernels twice as fast".
func (o *Option) Words() string {
	if o.NoWait != "" {
		return NoWaitWords(o.NoWait)
	}
	return o.Target.Words() + " twice as fast"
}

// NoWaitWords describe what [WithoutWaits] gives.
func NoWaitWords(rangeName string) string {
	if rangeName == AllRanges {
		return "no waits for the GPU"
	}
	return fmt.Sprintf("no waits for the GPU in %q", rangeName)
}

const (
	// leastPart of the path is what a target must take to be tried, and of the run what it must gain to be listed.
	leastPart = 100
	// mostOfASort is how many kernels, classes and ranges are tried.
	mostOfASort = 3
)

// Options replays what the path is spent on, and ranks that by its gain. The path is that of the sample itself.
func (s *Sample) Options(path *Path, overrides []classes.Override) []Option {
	options := slices.Concat(s.opOptions(path, overrides), cpuOptions(path, path.ByRange(s.Models())), s.waitOptions())
	isWorthless := func(o Option) bool { return o.Gain <= 0 || leastPart*o.Gain < s.Length() }
	parallel.Each(len(options), func(i int) {
		o := &options[i]
		o.Gain, _ = s.Gain(o.Change(TrialFactor, overrides))
		o.Limit = o.Gain
		if o.NoWait == "" && !isWorthless(*o) {
			o.Limit, _ = s.Gain(o.Change(math.Inf(1), overrides))
		}
	})
	options = slices.DeleteFunc(options, isWorthless)
	// Of equals, the narrower one stands first and stays.
	slices.SortStableFunc(options, func(a, b Option) int { return cmp.Compare(b.Gain, a.Gain) })
	return slices.CompactFunc(options, func(a, b Option) bool {
		return a.Gain == b.Gain && a.Limit == b.Limit && (a.NoWait == "") == (b.NoWait == "") && sameResource(a, b)
	})
}

func sameResource(a, b Option) bool {
	ofKernels := func(o Option) bool { return o.Target.Sort == Kernels || o.Target.Sort == Class }
	return a.Target.Sort == b.Target.Sort || ofKernels(a) && ofKernels(b)
}

// largest lists up to mostOfASort keys whose times are a leastPart of a whole, the largest first.
func largest(times map[string]int64, whole int64) []string {
	keys := slices.SortedFunc(maps.Keys(times), func(a, b string) int {
		return cmp.Or(cmp.Compare(times[b], times[a]), cmp.Compare(a, b))
	})
	keys = slices.DeleteFunc(keys, func(key string) bool { return leastPart*times[key] < whole })
	return keys[:min(len(keys), mostOfASort)]
}

func (g *Graph) opOptions(path *Path, overrides []classes.Override) (options []Option) {
	byName := map[string]int64{}
	byClass := map[string]int64{}
	for _, k := range path.ByKernel(g.Models(), symbol.Distinct) {
		class := classes.Read(k.Kernel, overrides).Class
		if class == classes.Communication {
			continue
		}
		byName[k.Name] += k.Time
		if class != classes.Other {
			byClass[class] += k.Time
		}
	}
	for _, name := range largest(byName, path.Length) {
		options = append(options, Option{Target: kernelNamed(name)})
	}
	for _, class := range largest(byClass, path.Length) {
		options = append(options, Option{Target: Target{Sort: Class, Detail: class}})
	}
	for kind, sort := range [KindCount]string{WholeGraph: Graphs, Copy: AllCopies, Communication: Transfers} {
		if sort != "" && leastPart*path.ByKind[kind] >= path.Length {
			options = append(options, Option{Target: Target{Sort: sort}})
		}
	}
	return options
}

func cpuOptions(path *Path, inRanges []InRange) (options []Option) {
	byRange := map[string]int64{}
	for _, r := range inRanges {
		if r.Range != nil {
			byRange[r.Range.String()] += r.ByKind[Host]
		}
	}
	for _, name := range largest(byRange, path.Length) {
		options = append(options, Option{Target: Target{Sort: HostTime, Detail: name}})
	}
	for kind, sort := range [KindCount]string{Host: HostTime, Launch: LaunchTime, API: CallTime} {
		if sort != "" && leastPart*path.ByKind[kind] >= path.Length {
			options = append(options, Option{Target: Target{Sort: sort}})
		}
	}
	return options
}

// waitOptions tries the ranges in which the threads wait longest, and all waits together.
func (g *Graph) waitOptions() (options []Option) {
	if len(g.waits) == 0 {
		return nil
	}
	byRange := map[string]int64{}
	for _, p := range g.parts {
		p.addWaits(byRange)
	}
	for _, name := range append(largest(byRange, g.Measured()), AllRanges) {
		options = append(options, Option{NoWait: name})
	}
	return options
}

// addWaits adds the time of the synchronising calls and blocking copies, by their innermost range.
func (p *part) addWaits(byRange map[string]int64) {
	kinds := waits.InCalls(p.Facts)
	owners := p.CallOwners()
	byLabel := map[*trace.Label]int64{}
	for _, calls := range p.calls {
		for _, i := range calls {
			kind := kinds.Kind(int(i))
			if (kind == waits.Sync || kind == waits.Copy) && owners[i] != model.None {
				byLabel[p.Label(owners[i])] += model.CallSpan(&p.Trace.Calls[i]).Len()
			}
		}
	}
	for label, time := range byLabel {
		byRange[label.String()] += time
	}
}
