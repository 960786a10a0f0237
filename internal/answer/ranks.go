package answer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/ranks"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Ranks asks how a job's GPUs spent their time, and which the others waited for. Start from [ranks.Defaults].
type Ranks struct{ ranks.Options }

// RanksTables are those that Ranks can answer with.
var RanksTables = []*table.Schema{
	&ranksTable.Schema, &collectivesTable.Schema, &stragglersTable.Schema, &roundsTable.Schema, &rankStepsTable.Schema,
}

// stragglersInWords is how many get a sentence each; past it, their table is shown too.
const stragglersInWords = 4

// jobPart is what is kept of one export.
type jobPart struct {
	ranks.Export
	warnings diag.List
	// choice says which loop was taken, unless the user named it.
	choice diag.List
}

// Needs says what an export must be loaded with.
func (Ranks) Needs() session.Needs { return session.Needs{Parts: idle.Parts | loop.Parts} }

// Of answers for the exports with those names.
func (q Ranks) Of(s *session.Session, names []string, batch session.Batch) (*table.Result, error) {
	var parts []jobPart
	work := session.Work[jobPart]{
		Batch:   batch,
		Needs:   q.Needs(),
		Compute: q.measure,
		Use:     func(_ string, part jobPart) { parts = append(parts, part) },
	}
	passedOver, err := session.ForEach(s, names, work)
	if err != nil {
		return nil, err
	}
	result := q.present(s, parts)
	ReportPassedOver(result, passedOver)
	return result, nil
}

// OfLoaded answers for one export that is loaded already, with what it Needs.
func (q Ranks) OfLoaded(s *session.Session, c *session.Capture) (*table.Result, error) {
	part, err := q.measure(c)
	if err != nil {
		return nil, err
	}
	return q.present(s, []jobPart{part}), nil
}

// Communicates reports whether an export has any communication kernel.
func (q Ranks) Communicates(c *session.Capture) bool {
	return slices.Contains(comm.Kernels(c.Trace, q.Comm), true)
}

func (q Ranks) measure(c *session.Capture) (jobPart, error) {
	l, err := loopIfAny(c)
	if err != nil {
		return jobPart{}, session.About(c.Name, err)
	}
	part := jobPart{warnings: diag.Warnings(c.Model).From(c.Name)}
	var series *steps.Series
	if l != nil {
		series = steps.Measure(c.Unskipped, l)
		part.choice = choiceNotes(l, c.Steps)
	}
	part.Export = ranks.Measure(c.Model, c.Name, series, q.Options)
	return part, nil
}

func (q Ranks) present(s *session.Session, parts []jobPart) *table.Result {
	result := &table.Result{}
	var exports []ranks.Export
	for _, part := range parts {
		exports = append(exports, part.Export)
		result.Warnings.Add(part.warnings...)
	}
	job := ranks.Join(exports, q.Options)
	result.Headline = human.Plural(len(exports), "export") + " · " + human.Plural(len(job.Ranks), "GPU")
	result.Lead = stragglerLead(s, job)
	result.Tables = []*table.Table{
		ranksTable.Lazy(len(job.Ranks), func(i int) rankRow { return rankOf(job, i) }),
		collectivesTable.Of(job.Collectives),
	}
	if job.Comm > 0 {
		result.Lead = append(result.Lead, fmt.Sprintf(
			"%s of the communication is not hidden behind compute; that is %s of the GPUs' time.",
			human.Share(job.Exposed, job.Comm), human.Share(job.Exposed, job.Observed)))
	} else if len(job.Ranks) > 0 {
		result.Notes.Addf(diag.NoMatch,
			"No kernel's name begins with nccl; `nsysq ranks --comm` names other libraries' communication kernels.")
	}
	result.Tables = append(result.Tables, jobStepTables(job)...)
	if job.Alignment != nil {
		result.Notes.Add(parts[0].choice...)
	}
	result.Notes.Add(jobStepNotes(job, s.Settings.Steps.Skip)...)
	return result
}

func jobStepTables(job *ranks.Job) []*table.Table {
	stragglers := stragglersTable.Lazy(len(job.Stragglers), func(i int) stragglerRow {
		return stragglerRow{job.Stragglers[i], rankOf(job, job.Stragglers[i].Rank)}
	})
	stragglers.Quiet = len(job.Stragglers) <= stragglersInWords
	rounds := roundsTable.Lazy(len(job.Rounds), func(i int) roundRow { return roundRow{&job.Rounds[i], job.Ranks} })
	rounds.Quiet = !job.Judged // without collectives, its waits are all 0
	cells := rankStepsTable.Lazy(len(job.Rounds)*len(job.Ranks), func(i int) rankStepRow {
		return rankStepRow{rankOf(job, i%len(job.Ranks)), &job.Rounds[i/len(job.Ranks)]}
	})
	cells.Quiet = true
	return []*table.Table{stragglers, rounds, cells}
}

func jobStepNotes(job *ranks.Job, skip loop.Skip) diag.List {
	var notes diag.List
	if job.Alignment != nil {
		notes = alignmentNotes(job, skip)
	} else if len(job.Ranks) > 0 && len(job.StepNames) > 1 {
		var loops []string
		for _, name := range job.StepNames {
			loops = append(loops, cmp.Or(name, "none"))
		}
		notes.Addf(diag.StepChoice, "The exports' loops differ (%s), so no steps were compared; "+
			"name one with --range or --anchor.", human.List(loops, 4))
	}
	if job.Judged {
		notes.Addf(diag.Method, "Start spread rests on the sessions' start times, "+
			"which are good to a few milliseconds between hosts; all else compares durations.")
	} else {
		notes.Addf(diag.TooLittle, "No straggler was looked for: "+
			"that takes two ranks, two steps, and communication kernels launched in them.")
	}
	return notes
}

func alignmentNotes(job *ranks.Job, skip loop.Skip) diag.List {
	var notes diag.List
	switch matched := len(job.Alignment.Rounds); {
	case job.Alignment.ByClock:
		notes.Addf(diag.Method, "The ranks have different numbers of steps, so %d were matched by the sessions' "+
			"start times, which are good to a few milliseconds between hosts.", matched)
	case job.Alignment.Uneven:
		notes.Addf(diag.Method, "The ranks have different numbers of steps and no common clock; the first %d of each "+
			"were matched, which is wrong if their captures began at different steps.", matched)
	}
	if job.Dropped > 0 {
		notes.Addf(diag.WarmUp, "Dropped the first %s as warm-up%s.",
			human.Plural(job.Dropped, "step"), byRule(skip))
	}
	return notes
}

func stragglerLead(inputs *session.Session, job *ranks.Job) []string {
	if !job.Judged {
		return nil
	}
	rounds := human.Plural(len(job.Rounds), "step")
	if len(job.Stragglers) == 0 {
		return []string{fmt.Sprintf("No straggler: over %s, the ranks do not keep waiting for any one of them.", rounds)}
	}
	var lead []string
	for _, s := range job.Stragglers[:min(len(job.Stragglers), stragglersInWords)] {
		rank := job.Ranks[s.Rank]
		lead = append(lead, fmt.Sprintf("Rank %d (%s, pid %d, GPU %d) holds the others up: "+
			"they wait %s a step for it, and it is late in %d of %s. %s",
			s.Rank, inputs.Title(rank.Source), rank.PID, rank.Device,
			human.Duration(s.Late), s.LateSteps, rounds, whyLate(s.Why)))
	}
	return lead
}

func whyLate(why *ranks.Explanation) string {
	if why == nil {
		return "Nothing that was traced explains it."
	}
	longer := human.Duration(why.Excess) + " a step longer than theirs"
	switch why.Activity {
	case ranks.Computing:
		return "Its kernels take " + longer + "."
	case ranks.Copying:
		return "Its copies take " + longer + "."
	}
	cause := causeInfos[why.Cause].phrase
	if place := why.Range(); place != nil {
		cause += fmt.Sprintf(" in range %q", human.Clip(place.String()))
	}
	return fmt.Sprintf("Its GPU is idle %s, because of %s.", longer, cause)
}
