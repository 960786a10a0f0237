package ranks

import (
	"cmp"
	"maps"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/sample"
)

// Job is the ranks of all exports together. A rank's number is its index in Ranks.
type Job struct {
	Ranks []*Rank
	// Collectives has a row per kind, the largest total first.
	Collectives []Collective
	// These are added over the ranks.
	Observed, Comm, Exposed int64

	// StepNames has the distinct names of the exports' steps. If those are several, no steps are compared.
	StepNames []string
	// Alignment is nil if no steps are compared.
	Alignment *Alignment
	// Rounds lacks the first Dropped of the alignment's, which are warm-up.
	Rounds  []Round
	Dropped int
	// Judged is set if there was enough to look for stragglers in.
	Judged     bool
	Stragglers []Straggler
}

// Collective is the durations of one kind over all ranks.
type Collective struct {
	Kind string
	sample.Sample
}

// Join compares the ranks of a job's exports.
func Join(exports []Export, options Options) *Job {
	job := &Job{}
	for _, export := range exports {
		job.Ranks = append(job.Ranks, export.Ranks...)
		if !slices.Contains(job.StepNames, export.Step) {
			job.StepNames = append(job.StepNames, export.Step)
		}
	}
	for _, rank := range job.Ranks {
		job.Observed += rank.Observed
		job.Comm += rank.Comm
		job.Exposed += rank.Exposed
	}
	job.Collectives = joinCollectives(job.Ranks)
	if len(job.Ranks) > 0 && len(job.StepNames) == 1 && job.StepNames[0] != "" {
		job.compareSteps(options)
	}
	return job
}

func joinCollectives(ranks []*Rank) []Collective {
	byKind := map[string]sample.Sample{}
	for _, rank := range ranks {
		for kind, durations := range rank.Collectives {
			byKind[kind] = byKind[kind].Merge(durations)
		}
	}
	var all []Collective
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		all = append(all, Collective{kind, byKind[kind]})
	}
	slices.SortStableFunc(all, func(a, b Collective) int { return cmp.Compare(b.Sum, a.Sum) })
	return all
}

func (j *Job) compareSteps(options Options) {
	j.Alignment = align(j.Ranks)
	// All ranks drop the same steps: as many as the one with most warm-up.
	skip := 0
	for _, rank := range j.Ranks {
		skip = max(skip, rank.Skipped)
	}
	j.Dropped = min(skip, len(j.Alignment.Rounds))
	j.Rounds = j.Alignment.Rounds[j.Dropped:]

	j.Judged = len(j.Ranks) >= 2 && len(j.Rounds) >= 2 && slices.ContainsFunc(j.Rounds, Round.communicates)
	if j.Judged {
		j.Stragglers = judge(j.Ranks, j.Rounds, options.MinShare)
	}
}
