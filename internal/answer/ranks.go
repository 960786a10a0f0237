package answer

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/ranks"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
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
}

// Of answers for the exports with those names.
func (q Ranks) Of(s *session.Session, names []string, batch session.Batch) (*table.Result, error) {
	var parts []jobPart
	work := session.Work[jobPart]{
		Batch:   batch,
		Compute: q.measure,
		Use:     func(_ string, part jobPart) { parts = append(parts, part) },
	}
	if q.BySteps() {
		work.Needs.Parts = idle.Parts
	}
	passedOver, err := session.ForEach(s, names, work)
	if err != nil {
		return nil, err
	}
	result := q.present(parts)
	ReportPassedOver(result, passedOver)
	return result, nil
}

// OfLoaded answers for one export that is loaded already, with [idle.Parts].
func (q Ranks) OfLoaded(c *session.Capture) (*table.Result, error) {
	part, err := q.measure(c)
	if err != nil {
		return nil, err
	}
	return q.present([]jobPart{part}), nil
}

// Communicates reports whether an export has any communication kernel.
func (q Ranks) Communicates(c *session.Capture) bool {
	return slices.Contains(comm.Kernels(c.Trace, q.Comm), true)
}

func (q Ranks) measure(c *session.Capture) (jobPart, error) {
	export, err := ranks.Measure(c.Model, c.Name, q.Options)
	if err != nil {
		return jobPart{}, session.About(c.Name, err)
	}
	return jobPart{export, diag.Warnings(c.Model).From(c.Name)}, nil
}

func (q Ranks) present(parts []jobPart) *table.Result {
	result := &table.Result{}
	var exports []ranks.Export
	for _, part := range parts {
		exports = append(exports, part.Export)
		result.Warnings.Add(part.warnings...)
	}
	job := ranks.Join(exports, q.Options)
	result.Headline = human.Plural(len(exports), "export") + " · " + human.Plural(len(job.Ranks), "GPU")
	result.Lead = stragglerLead(job)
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
	if q.BySteps() {
		result.Tables = append(result.Tables, jobStepTables(job)...)
		result.Notes.Add(q.stepNotes(job)...)
	} else if job.Comm > 0 && len(job.Ranks) > 1 {
		result.Hints = []string{"--range STEP finds the rank that the others wait for."}
	}
	return result
}

func jobStepTables(job *ranks.Job) []*table.Table {
	stragglers := stragglersTable.Lazy(len(job.Stragglers), func(i int) stragglerRow {
		return stragglerRow{job.Stragglers[i], rankOf(job, job.Stragglers[i].Rank)}
	})
	stragglers.Quiet = len(job.Stragglers) <= stragglersInWords
	rounds := roundsTable.Lazy(len(job.Rounds), func(i int) roundRow { return roundRow{&job.Rounds[i], job.Ranks} })
	cells := rankStepsTable.Lazy(len(job.Rounds)*len(job.Ranks), func(i int) rankStepRow {
		return rankStepRow{rankOf(job, i%len(job.Ranks)), &job.Rounds[i/len(job.Ranks)]}
	})
	cells.Quiet = true
	return []*table.Table{stragglers, rounds, cells}
}

func (q Ranks) stepNotes(job *ranks.Job) diag.List {
	var notes diag.List
	if job.Alignment != nil {
		notes = q.alignmentNotes(job)
	} else if len(job.Ranks) > 0 {
		notes.Addf(diag.StepChoice, "The exports' outermost repeating ranges differ (%s), so no steps were compared; "+
			"name one with --range.", human.List(job.StepNames, 4))
	}
	if !job.Judged {
		notes.Addf(diag.TooLittle, "No straggler was looked for: "+
			"that takes two ranks, two steps, and communication kernels launched in them.")
	}
	if len(job.Rounds) > 0 {
		notes.Addf(diag.Method, "Start spread rests on the sessions' start times, "+
			"which are good to a few milliseconds between hosts; all else compares durations.")
	}
	return notes
}

func (q Ranks) alignmentNotes(job *ranks.Job) diag.List {
	var notes diag.List
	if q.Steps.Range == "" {
		notes.Add(stepChoiceNote(job.StepNames[0]))
	}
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
			human.Plural(job.Dropped, "step"), byRule(q.Steps.Skip))
	}
	return notes
}

func stragglerLead(job *ranks.Job) []string {
	if !job.Judged {
		return nil
	}
	steps := human.Plural(len(job.Rounds), "step")
	if len(job.Stragglers) == 0 {
		return []string{fmt.Sprintf("No straggler: over %s, the ranks do not keep waiting for any one of them.", steps)}
	}
	var lead []string
	for _, s := range job.Stragglers[:min(len(job.Stragglers), stragglersInWords)] {
		rank := job.Ranks[s.Rank]
		lead = append(lead, fmt.Sprintf("Rank %d (%s, pid %d, GPU %d) holds the others up: "+
			"they wait %s a step for it, and it is late in %d of %s. %s",
			s.Rank, filepath.Base(rank.Source), rank.PID, rank.Device,
			human.Duration(s.Late), s.LateSteps, steps, whyLate(s.Why)))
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
