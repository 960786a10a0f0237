package compare

import (
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/ranks"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/trace"
)

// Join makes one run of the exports of a job, which may be only one. They are of no use afterwards.
func Join(exports []Run) Run {
	matchCommunication(exports)
	if len(exports) == 1 {
		return exports[0]
	}
	run := Run{
		Pace:     joinPaces(exports),
		UsesGPU:  slices.ContainsFunc(exports, func(r Run) bool { return r.UsesGPU }),
		costs:    map[trace.Label]*Costs{},
		shapes:   map[trace.Label]map[ShapeKey][]int64{},
		coverage: joinCoverage(exports),
		unnamed:  exports[0].unnamed,
	}
	for label := range labelsOf(exports) {
		run.costs[label] = joinCosts(exports, label)
		run.shapes[label] = joinShapes(exports, label)
	}
	return run
}

func matchCommunication(exports []Run) {
	var parts []ranks.Export
	for _, export := range exports {
		parts = append(parts, export.ranks)
	}
	job := ranks.Join(parts, ranks.Options{})
	for i := range exports {
		export := &exports[i]
		breakdowns := []*breakdown{export.whole}
		for _, l := range export.loops {
			breakdowns = append(breakdowns, l.perStep)
		}
		for _, b := range breakdowns {
			if b != nil {
				b.addCommunication(export.ranks.Ranks, job)
			}
		}
		export.ranks = ranks.Export{}
	}
}

// joinCosts gives those of an average export, of the ones that have the name and can tell the metric.
func joinCosts(exports []Run, label trace.Label) *Costs {
	joined := &Costs{}
	var values [][]int64
	var unknown *Costs
	for _, export := range exports {
		switch costs := export.costs[label]; {
		case costs == nil:
		case costs.Values == nil:
			unknown = costs
		default:
			values = append(values, costs.Values)
			joined.Total += costs.Total
			joined.All.add(costs.All)
			joined.Lost = joined.Lost || costs.Lost
		}
	}
	if values == nil {
		return unknown
	}
	joined.Values = sample.Pool(values)
	joined.Count = int64(len(joined.Values))
	joined.Total /= int64(len(values))
	return joined
}

func joinShapes(exports []Run, label trace.Label) map[ShapeKey][]int64 {
	byExport := map[ShapeKey][][]int64{}
	for _, export := range exports {
		for key, durations := range export.shapes[label] {
			byExport[key] = append(byExport[key], durations)
		}
	}
	joined := map[ShapeKey][]int64{}
	for key, lists := range byExport {
		joined[key] = sample.Pool(lists)
	}
	return joined
}

func joinCoverage(exports []Run) *coverage {
	if exports[0].coverage == nil {
		return nil
	}
	joined := &coverage{}
	for _, export := range exports {
		offset := int32(len(joined.paths))
		for _, p := range export.coverage.paths {
			if p.parent != model.None {
				p.parent += offset
			}
			joined.paths = append(joined.paths, p)
		}
		joined.time += export.coverage.time
		joined.work += export.coverage.work
	}
	return joined
}

// joinPaces takes the loops of the first export that has any and, if there is one, a GPU.
// The job takes as long as its longest export.
func joinPaces(exports []Run) Pace {
	var pace Pace
	var wholes []*breakdown
	for _, export := range exports {
		pace.length = max(pace.length, export.length)
		wholes = append(wholes, export.whole)
	}
	pace.whole = meanBreakdown(wholes)

	working := slices.DeleteFunc(slices.Clone(exports), func(r Run) bool {
		return len(r.loops) == 0 || r.whole == nil && pace.whole != nil
	})
	if len(working) == 0 {
		return pace
	}
	for _, first := range working[0].loops {
		var same []*loopPace
		for i := range working {
			if own := working[i].find(first); own != nil {
				same = append(same, own)
			}
		}
		pace.loops = append(pace.loops, joinLoops(same))
	}
	return pace
}

// meanBreakdown passes over those that are nil, and is nil if all are.
func meanBreakdown(all []*breakdown) *breakdown {
	all = slices.DeleteFunc(all, func(b *breakdown) bool { return b == nil })
	if len(all) == 0 {
		return nil
	}
	mean := &breakdown{recorded: all[0].recorded}
	for _, b := range all {
		mean.recorded = mean.recorded.And(b.recorded)
	}
	for _, b := range all {
		mean.add(b, 1/float64(len(all)))
	}
	return mean
}

// joinLoops gives one value for each step, as measureSteps does for the processes of one export.
func joinLoops(all []*loopPace) *loopPace {
	joined := &loopPace{Loop: all[0].Loop, beside: all[0].beside}
	var perStep []*breakdown
	var periods, means [][]int64
	for _, l := range all {
		joined.WarmUp = max(joined.WarmUp, l.WarmUp)
		perStep = append(perStep, l.perStep)
		periods = append(periods, l.periods)
		means = append(means, l.means)
	}
	joined.perStep = meanBreakdown(perStep)
	joined.periods = sample.Medians(sample.LinedUp(periods))
	for _, ofStep := range sample.LinedUp(means) {
		joined.means = append(joined.means, meanOf(ofStep))
	}
	return joined
}
