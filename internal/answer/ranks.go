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
	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Ranks asks how a job's ranks spent their time, and which the others waited for. Start from [ranks.Defaults].
type Ranks struct{ ranks.Options }

// RanksTables are those that Ranks can answer with.
var RanksTables = []*table.Schema{
	&ranksTable.Schema, &collectivesTable.Schema, &stragglersTable.Schema, &roundsTable.Schema, &rankStepsTable.Schema,
}

// jobPart is what is kept of one export.
type jobPart struct {
	ranks.Export
	source   string
	warnings diag.List
	// choice says which loop was taken, unless the user named it.
	choice diag.List
}

// Needs says what an export must be loaded with.
func (Ranks) Needs() session.Needs { return session.Needs{Parts: idle.Parts | loop.Parts | comm.Parts} }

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

// Communicates reports whether an export shows any communication.
func (q Ranks) Communicates(c *session.Capture) bool {
	return comm.Any(c.Facts, comm.Kernels(c.Trace, q.Comm))
}

func (q Ranks) measure(c *session.Capture) (jobPart, error) {
	l, err := loopIfAny(c)
	if err != nil {
		return jobPart{}, session.About(c.Name, err)
	}
	part := jobPart{source: c.Name, warnings: diag.Warnings(c.Model).From(c.Name)}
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
	// A shell passes job-10 before job-2.
	slices.SortStableFunc(parts, func(a, b jobPart) int { return input.CompareNatural(a.source, b.source) })
	var exports []ranks.Export
	for _, part := range parts {
		exports = append(exports, part.Export)
		result.Warnings.Add(part.warnings...)
	}
	job := ranks.Join(exports, q.Options)
	result.Headline = human.Plural(len(exports), "export") + " · " + human.Plural(len(job.Ranks), "rank")
	result.Lead = slices.Concat(commLead(job), stragglerLead(s, job))
	result.Tables = []*table.Table{
		ranksTable.Lazy(len(job.Ranks), func(i int) rankRow { return rankOf(job, i) }),
		collectivesTable.Of(job.Collectives),
	}
	result.Tables = append(result.Tables, jobStepTables(job)...)
	result.Notes = slices.Concat(matchNotes(job), rankNotes(job))
	if job.Alignment != nil {
		result.Notes.Add(parts[0].choice...)
	}
	result.Notes.Add(jobStepNotes(job, s.Settings.Steps.Skip)...)
	return result
}

func jobStepTables(job *ranks.Job) []*table.Table {
	var late []ranks.Straggler
	if job.Verdict != nil {
		late = job.Verdict.Stragglers
	}
	stragglers := stragglersTable.Lazy(len(late), func(i int) stragglerRow {
		return stragglerRow{late[i], rankOf(job, late[i].Rank), job.Verdict.InTurn}
	})
	stragglers.Quiet = job.Verdict == nil || !job.Verdict.InTurn && len(late) <= stragglersInWords
	rounds := roundsTable.Lazy(len(job.Rounds), func(i int) roundRow { return roundRow{&job.Rounds[i], job.Ranks} })
	rounds.Quiet = len(late) == 0
	cells := rankStepsTable.Lazy(len(job.Rounds)*len(job.Ranks), func(i int) rankStepRow {
		return rankStepRow{rankOf(job, i%len(job.Ranks)), &job.Rounds[i/len(job.Ranks)], job.Verdict != nil}
	})
	cells.Quiet = true
	return []*table.Table{stragglers, rounds, cells}
}

// matchNotes says what of the communication is unknown, and why.
func matchNotes(job *ranks.Job) diag.List {
	var notes diag.List
	all := job.Total.All
	unknown := slices.ContainsFunc(job.Times, func(t ranks.Times) bool { return !t.All.Known() })
	switch {
	case len(job.Ranks) == 0:
	case !slices.ContainsFunc(job.Ranks, func(r *ranks.Rank) bool { return r.Communicates }):
		notes.Addf(diag.NoMatch, "Communication is unknown: there is no MPI call, and no kernel's name begins with nccl. "+
			"Capture with mpi in --trace, or name other libraries' kernels with `nsysq ranks --comm`.")
	case unknown:
		notes.Addf(diag.TooLittle, "Waiting cannot be told from transfer, because %s.", whyUnmatched(job))
	case all.Unmatched() > all.Total/100:
		notes.Addf(diag.LeftOut, "%s of the communication has no counterpart on another rank, "+
			"and counts as neither transfer nor waiting.", human.Share(all.Unmatched(), all.Total))
	}
	return notes
}

func whyUnmatched(job *ranks.Job) string {
	switch {
	case job.Absent > 0:
		return fmt.Sprintf("the exports lack %s of the job; name those of all", human.Plural(job.Absent, "rank"))
	case len(job.Ranks) == 1:
		return "only one rank is here; name the exports of all"
	}
	return fmt.Sprintf("%s of the communication has no counterpart that ends together with it on another rank. "+
		"Ranks may be missing or from other runs, their clocks may be far apart, or they may poll",
		human.Share(job.Total.All.Unmatched(), job.Total.All.Total))
}

// rankNotes says what is no rank, or no part of one.
func rankNotes(job *ranks.Job) diag.List {
	var notes diag.List
	if job.Strays > 0 {
		notes.Addf(diag.LeftOut, "Left out %s with under 1%% of its process's GPU work.", human.Plural(job.Strays, "GPU"))
	}
	var outside int64
	for _, rank := range job.Ranks {
		outside += rank.Outside
	}
	if outside > job.Total.All.Total/10 {
		notes.Addf(diag.LeftOut, "A further %s in MPI calls lies before a rank's first op or after its last, "+
			"and counts only among the collectives.", human.Duration(outside))
	}
	if len(job.Ranks) > 1 && !job.NumberedByMPI && job.Ranks[0].Recorded >= 0 {
		notes.Addf(diag.Method, "The ranks are numbered in order, since MPI's numbers do not tell them all apart.")
	}
	return notes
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
	switch {
	case job.Verdict == nil:
		notes.Addf(diag.TooLittle, "No straggler was looked for: "+
			"that takes two ranks, and two steps with matched communication after the first.")
	case len(job.Verdict.Stragglers) > 0:
		notes.Addf(diag.Method, "Start spread rests on the sessions' start times, "+
			"which are good to a few milliseconds between hosts.")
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
