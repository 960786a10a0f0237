package answer

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/nsysq/nsysq/internal/analysis/ranks"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/session"
)

// stragglersInWords is how many get a sentence each; past it, their table is shown too.
const stragglersInWords = 4

// commLead says how much time communication takes, and what of that is waiting.
func commLead(job *ranks.Job) []string {
	all := job.Total.All
	if all.Total == 0 {
		return nil
	}
	lead := fmt.Sprintf("%s takes %s of the ranks' time", ranks.Medium(job.Ranks), human.Share(all.Total, job.Observed))
	if !slices.ContainsFunc(job.Ranks, func(r *ranks.Rank) bool { return !r.HasGPU() }) {
		lead += fmt.Sprintf(", and compute hides %s of it", human.Share(all.Total-job.Total.Exposed.Total, all.Total))
	}
	lead += "."
	if all.Known() {
		lead += fmt.Sprintf(" Of the communication, %s is waiting for other ranks and %s is transfer.",
			human.Share(all.Wait, all.Total), human.Share(all.Transfer, all.Total))
	}
	if all.Known() && 2*job.StartUp > all.Wait && 10*job.StartUp > all.Total {
		lead += " Most of that waiting is start-up, in the ranks' first exchange; --skip leaves out first steps."
	}
	return slices.Concat([]string{lead}, steadyCommLead(job))
}

// steadyCommLead speaks of a step, which start-up does not dilute.
func steadyCommLead(job *ranks.Job) []string {
	exposed, step, known := job.UsualStep()
	if !known || 2*exposed < step {
		return nil
	}
	return []string{fmt.Sprintf("%s sets the pace: in a usual step of %s, a rank spends %s in it with no compute beside.",
		ranks.Medium(job.Ranks), human.Duration(step), human.Duration(exposed))}
}

func stragglerLead(inputs *session.Session, job *ranks.Job) []string {
	v := job.Verdict
	if v == nil {
		return nil
	}
	rounds := human.Plural(v.Steps, "step")
	switch {
	case len(v.Stragglers) == 0:
		return []string{fmt.Sprintf("No straggler: over %s, the ranks do not keep waiting for any one of them.", rounds)}
	case v.InTurn:
		return []string{inTurnLead(job)}
	}
	var lead []string
	for _, s := range v.Stragglers[:min(len(v.Stragglers), stragglersInWords)] {
		lead = append(lead, fmt.Sprintf("%s holds the others up: they wait %s a step for it, and it is late in %d of %s. %s",
			describeRank(inputs, job.Ranks[s.Rank]), human.Duration(s.Late), s.LateSteps, rounds, whyLate(s.Why)))
	}
	return lead
}

func describeRank(inputs *session.Session, rank *ranks.Rank) string {
	where := fmt.Sprintf("%s, pid %d", inputs.Title(rank.Source), rank.PID)
	if rank.HasGPU() {
		where += fmt.Sprintf(", GPU %d", rank.Device)
	}
	return fmt.Sprintf("Rank %d (%s)", rank.Number, where)
}

func inTurnLead(job *ranks.Job) string {
	v := job.Verdict
	var numbers []int64
	for _, s := range v.Stragglers {
		numbers = append(numbers, job.Ranks[s.Rank].Number)
	}
	slices.Sort(numbers)
	var names []string
	for _, number := range numbers {
		names = append(names, strconv.FormatInt(number, 10))
	}
	latest := v.Stragglers[0]
	return fmt.Sprintf("Several ranks are late in turn (%s), so that a rank waits %s of a mean step of %s. "+
		"Rank %d is late most, by %s a step. %s", human.List(names, 8), human.Duration(v.Wait), human.Duration(v.Step),
		job.Ranks[latest.Rank].Number, human.Duration(latest.Late), whyLate(latest.Why))
}

func whyLate(why *ranks.Explanation) string {
	if why == nil {
		return "No single cause that was traced explains a quarter of that."
	}
	its := "Its"
	if why.BeforeExchanges {
		its = "Before the exchanges that it is late for, its"
	}
	longer := human.Duration(why.Excess) + " a step longer than the others'"
	switch why.Activity {
	case ranks.Computing:
		return fmt.Sprintf("%s kernels take %s.", its, longer)
	case ranks.Copying:
		return fmt.Sprintf("%s copies take %s.", its, longer)
	}
	cause := causeInfos[why.Cause].phrase
	if place := why.Range(); place != nil {
		cause += fmt.Sprintf(" in range %q", human.Clip(place.String()))
	}
	return fmt.Sprintf("%s GPU is idle %s, because of %s.", its, longer, cause)
}
