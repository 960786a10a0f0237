package check

import (
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/ranks"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
)

var peerWait = Rule{
	Code: "peer-wait",
	Doc: "The ranks waited for each other for --max-comm of their time, with no compute beside. " +
		"At stake: that waiting.",
	needs: needsPeers,
	ofJob: findPeerWait,
}

var exposedComm = Rule{
	Code: "exposed-comm",
	Doc: "Transfer between ranks that no compute hides took --max-comm of their time. " +
		"At stake: that transfer or, where it cannot be told from waiting, both.",
	needs: needsComm,
	ofJob: findExposedComm,
}

// traffic is the communication of a job's ranks in some of their time.
type traffic struct {
	ranks.Times
	// observed is that time, added over the ranks.
	observed int64
	job      *ranks.Job
}

// measureTraffic leaves out the ranks without a GPU if others have one: a rank that only deals out work always waits.
func measureTraffic(job *ranks.Job, exports []*Export) (whole, steady *traffic) {
	whole = &traffic{job: job}
	steady = &traffic{job: job}
	anyGPU := slices.ContainsFunc(job.Ranks, (*ranks.Rank).HasGPU)
	for _, e := range exports {
		for _, rank := range e.ranks.Ranks {
			if rank.HasGPU() || !anyGPU {
				whole.add(rank, rank.Observed)
				steady.add(rank, e.steady[rank].Intersect(interval.Set{rank.AfterStartUp()}))
			}
		}
	}
	return whole, steady
}

func (t *traffic) add(rank *ranks.Rank, time interval.Set) {
	t.Add(rank.During(time))
	t.observed += time.Len()
}

func (t *traffic) isSplit() bool { return t.job.Total.All.Known() }

// finding takes a part of the exposed time, and the words for it with a verb for each of that and the whole.
func (t *traffic) finding(part int64, evidence, cure string) Finding {
	evidence = fmt.Sprintf(evidence, human.Duration(part), human.Duration(t.observed))
	if isMain := 2*part >= t.Exposed.Total; isMain && 2*t.Exposed.Total >= t.observed {
		evidence = ranks.Medium(t.job.Ranks) + " sets the pace. " + evidence
	}
	return Finding{AtStake: part, Of: t.observed, Evidence: evidence, Cure: cure}
}

func findPeerWait(t *traffic) Finding {
	if !t.isSplit() {
		return Finding{}
	}
	return t.finding(t.Exposed.Wait, "The ranks waited for each other, with no compute beside, for %s of their %s.",
		"A faster network would not help. `nsysq ranks` names the late ranks and the cause; even out their work.")
}

func findExposedComm(t *traffic) Finding {
	if t.isSplit() {
		return t.finding(t.Exposed.Transfer, "Transfer between ranks that no compute hides took %s of their %s.",
			"Send less, or overlap it with compute: use another stream or calls that do not block, and start early.")
	}
	return t.finding(t.Exposed.Total,
		"Communication that no compute hides took %s of %s. How much of that is waiting for other ranks is unknown.",
		"Give `nsysq ranks` the exports of all ranks, to tell waiting from transfer. "+
			"Overlap with compute helps only against transfer.")
}

// findInTraffic gives a finding its phase as inPhases does.
func findInTraffic(whole, steady *traffic, t Thresholds) []Finding {
	matters := func(f Finding) bool {
		return f.AtStake > 0 && f.AtStake >= t.MinTime && float64(f.AtStake) >= max(t.MinShare, t.Comm)*float64(f.Of)
	}
	var found []Finding
	for _, rule := range rulesWhere(func(r Rule) bool { return r.ofJob != nil }) {
		f := rule.ofJob(whole)
		f.Code = rule.Code
		f.Phase = Steady
		switch part := rule.ofJob(steady); {
		case matters(part):
			f.Evidence = part.Evidence
			f.Steady = &Stake{part.AtStake, part.Of}
		case !matters(f):
			continue
		case 2*part.AtStake <= f.AtStake:
			f.Phase = StartUp
		}
		found = append(found, f)
	}
	return found
}

// putBehind marks the findings of an idle GPU that are half explained by the communication which was found.
func putBehind(own, ofJob []Finding, whole, steady *traffic) {
	for i := range own {
		f := &own[i]
		idling := whole.Idling
		if f.Steady != nil {
			idling = steady.Idling
		}
		isOfIdleTime := f.Code == gpuIdle.Code || f.Code == syncLoop.Code
		if !isOfIdleTime || 2*idling < f.stake() {
			continue
		}
		for _, cause := range ofJob {
			if cause.Phase == f.Phase && (f.behind == 0 || cause.stake() < f.behind) {
				f.behind = cause.stake()
			}
		}
		if f.behind > 0 && f.Code == gpuIdle.Code {
			f.Cure = "Much of it is time in MPI calls, so see to that first. " + f.Cure
		}
	}
}
