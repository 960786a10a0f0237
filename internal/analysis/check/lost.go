package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
)

var lostData = Rule{
	Code: "lost-data",
	Doc: "Launches left no record, or launched ops have no launch. " +
		"At stake: the stretch of the lost launches, and the time of those ops. " +
		"It needs 1% of the run, or a loss in mid-capture.",
	needs: needsOps,
	onCPU: true,
	find:  findLostData,
}

// A capture's edges nearly always cut a few ops off from their launches. Such a loss is a finding only from
// an edgeLossParts-th of the run.
const edgeLossParts = 100

func findLostData(c *checker) []Finding {
	lost := quality.SelectedLosses(c.Model).Lost
	orphans, orphanTime := c.countOrphans()
	if len(lost) == 0 && orphans == 0 {
		return nil
	}
	atStake := c.lostStretches(lost) + orphanTime
	midway := slices.ContainsFunc(lost, quality.AllLosses(c.Facts).Midway)
	if !midway && edgeLossParts*atStake < c.life {
		return nil
	}
	run := max(c.life, c.observed)
	return []Finding{{
		AtStake:  min(atStake, run),
		Of:       run,
		Evidence: describeLoss(len(lost), orphans, orphanTime),
		Cure: diag.CureFor(c.Trace, slices.Concat(quality.OpData, quality.CallData),
			"Synchronise before the capture starts and before it ends, and let every process exit normally."),
	}}
}

func describeLoss(lost, orphans int, orphanTime int64) string {
	var parts []string
	if lost > 0 {
		parts = append(parts, human.Plural(lost, "launch")+" left no GPU record")
	}
	if orphans > 0 {
		ops := human.Plural(orphans, "op")
		parts = append(parts, fmt.Sprintf("no launch was recorded for %s (%s)", ops, human.Duration(orphanTime)))
	}
	return "The capture lost data, so GPU times by range are too low: " + strings.Join(parts, " and ") + "."
}

// countOrphans counts the selected ops whose launch is missing, and sums their durations.
func (c *checker) countOrphans() (count int, time int64) {
	for i := range c.Trace.Ops {
		op := &c.Trace.Ops[i]
		// A migration has no correlation id, and no launch to lose.
		if op.Launch == model.None && op.Correlation > 0 && c.OpSelected(i) {
			count++
			time += op.End - op.Start
		}
	}
	return count, time
}

// lostStretches is the time that lost launches span, added over processes.
// Lost launches with no recorded one between them are one stretch.
func (c *checker) lostStretches(lost []int32) int64 {
	byProcess := make([]interval.Set, len(c.Trace.Processes))
	for _, index := range lost {
		call := &c.Trace.Calls[index]
		process := c.ProcessOf(call.Thread)
		stretches := byProcess[process]
		span := model.CallSpan(call)
		if len(stretches) > 0 {
			lastEnd := stretches[len(stretches)-1].End
			if !c.launchedSince(index, lastEnd) {
				span.Start = lastEnd
			}
		}
		byProcess[process] = stretches.Add(span)
	}
	var total int64
	for _, stretches := range byProcess {
		total += stretches.Len()
	}
	return total
}

// launchedSince reports whether a call's process launched a recorded op between a time and that call.
func (c *checker) launchedSince(call int32, since int64) bool {
	calls := c.Trace.Calls
	process := c.ProcessOf(calls[call].Thread)
	for i := call - 1; i >= 0 && calls[i].Start >= since; i-- {
		if calls[i].Launched() && c.ProcessOf(calls[i].Thread) == process {
			return true
		}
	}
	return false
}
