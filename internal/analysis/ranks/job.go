package ranks

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/peers"
	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
)

// Job is the ranks of all exports together.
type Job struct {
	// Ranks are in the order of their numbers, which are MPI's if NumberedByMPI. Times has an entry for each.
	Ranks         []*Rank
	Times         []Times
	NumberedByMPI bool
	// Collectives has a row per kind, the largest total first.
	Collectives []Collective
	// These are added over the ranks. StartUp is the part of the waiting that lies in their first exchanges.
	Observed, StartUp int64
	Total             Times
	// Absent counts the processes of an MPI job that are in no export, and Strays the GPUs that are no ranks.
	Absent int64
	Strays int

	// StepNames has the distinct names of the exports' steps. If those are several, no steps are compared.
	StepNames []string
	// Alignment is nil if no steps are compared.
	Alignment *Alignment
	// Rounds lacks the first Dropped of the alignment's, which are warm-up.
	Rounds  []Round
	Dropped int
	// Verdict is nil unless there was enough to look for stragglers in.
	Verdict *Verdict
}

// Join compares the ranks of a job's exports. Where MPI does not number the ranks, the exports' order does.
func Join(exports []Export, options Options) *Job {
	job := &Job{}
	var parties []peers.Export
	for _, export := range exports {
		job.Ranks = append(job.Ranks, export.Ranks...)
		job.Strays += export.Strays
		parties = append(parties, export.parties)
		if !slices.Contains(job.StepNames, export.Step) {
			job.StepNames = append(job.StepNames, export.Step)
		}
	}
	job.number()
	outcome := peers.Match(parties)
	job.Absent = outcome.Absent
	owners := ownersOf(job.Ranks)
	for _, rank := range job.Ranks {
		rank.divide()
		rank.addExchanges()
		times := rank.During(rank.Observed)
		job.Times = append(job.Times, times)
		job.Total.Add(times)
		job.Observed += rank.Observed.Len()
		job.StartUp += rank.firstWaits()
		rank.blame(owners)
	}
	addDelays(outcome.Delays, owners)
	job.Collectives = sumCollectives(job.Ranks)
	if len(job.Ranks) > 0 && len(job.StepNames) == 1 && job.StepNames[0] != "" {
		job.compareSteps(options)
	}
	return job
}

// number takes MPI's numbers if every rank has its own. If a process has several GPUs, they only set the order.
func (j *Job) number() {
	allRecorded := !slices.ContainsFunc(j.Ranks, func(r *Rank) bool { return r.Recorded == model.None })
	if allRecorded {
		slices.SortStableFunc(j.Ranks, func(a, b *Rank) int { return cmp.Compare(a.Recorded, b.Recorded) })
	}
	distinct := slices.CompactFunc(slices.Clone(j.Ranks), func(a, b *Rank) bool { return a.Recorded == b.Recorded })
	j.NumberedByMPI = allRecorded && len(distinct) == len(j.Ranks)
	for i, rank := range j.Ranks {
		rank.Number = int64(i)
		if j.NumberedByMPI {
			rank.Number = rank.Recorded
		}
	}
}

// ownersOf gives the MPI calls of a process to its first rank.
func ownersOf(ranks []*Rank) map[*peers.Party]*Rank {
	owners := map[*peers.Party]*Rank{}
	for _, rank := range slices.Backward(ranks) {
		for _, party := range rank.parties() {
			owners[party] = rank
		}
	}
	return owners
}

// blame gives each moment of a rank's waiting to the rank that it waited for. If it waited for several at once,
// the first exchange counts, so that what all caused adds up to what all waited.
func (r *Rank) blame(owners map[*peers.Party]*Rank) {
	waiting := interval.CoverOf(r.waiting.Intersect(r.Observed))
	waits := slices.DeleteFunc(slices.Collect(r.exchanges), func(e *peers.Exchange) bool {
		return !e.Matched() || e.Wait == 0
	})
	slices.SortStableFunc(waits, func(a, b *peers.Exchange) int { return cmp.Compare(a.Start, b.Start) })
	var cursor interval.Cursor
	rest := interval.Always
	for _, e := range waits {
		span := e.Waiting().Clip(rest)
		if span.Empty() {
			continue
		}
		rest.Start = span.End
		if late := owners[e.For]; late != nil {
			late.Caused += waiting.Within(span, &cursor)
		}
	}
}

// firstWaits is its observed waiting in its first exchanges.
func (r *Rank) firstWaits() int64 {
	var spans []interval.Span
	for _, party := range r.parties() {
		if party.First != nil {
			spans = append(spans, party.First.Waiting())
		}
	}
	return interval.Union(spans).Intersect(r.waiting).Intersect(r.Observed).Len()
}

// AfterStartUp is the time from when it first met the other ranks. It is known once the job is joined.
func (r *Rank) AfterStartUp() interval.Span {
	after := interval.Always
	for _, party := range r.parties() {
		if party.First != nil && party.First.Wait > 0 {
			after.Start = max(after.Start, party.First.Waiting().End)
		}
	}
	return after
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
	if len(j.Ranks) >= 2 && j.Total.All.Known() {
		j.Verdict = judge(j.Ranks, j.Rounds, options.MinShare)
	}
}

// Medium names the communication of some ranks, at the start of a sentence.
func Medium(ranks []*Rank) string {
	if slices.ContainsFunc(ranks, func(r *Rank) bool { return r.UsesKernels() }) {
		return "Communication"
	}
	return "MPI"
}

// UsualStep gives the medians, over all ranks' kept steps with a period, of the exposed communication and the period.
func (j *Job) UsualStep() (exposed, period int64, known bool) {
	var exposedTimes, periods []int64
	for _, rank := range j.Ranks {
		cover := interval.CoverOf(rank.exposed)
		var cursor interval.Cursor
		for _, step := range rank.Steps[rank.Skipped:] {
			if step.HasPeriod && rank.HasGPU() {
				exposedTimes = append(exposedTimes, cover.Within(step.Time, &cursor))
				periods = append(periods, step.Time.Len())
			}
		}
	}
	return int64(sample.Of(exposedTimes).Median()), int64(sample.Of(periods).Median()), len(periods) > 0
}
