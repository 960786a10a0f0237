package answer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/model/quality"
)

// negligible is the share of idle time below which advice would be noise.
const negligible = 0.02

// idleLead is one GPU's answer in words.
type idleLead struct {
	*idleGPU
	spots quality.BlindSpots
	// skew is the most by which the CPU's and the GPU's clocks were seen to disagree.
	skew      int64
	withPID   bool
	threshold int64
}

// idleLeads is a paragraph for one GPU. Several have one each with what is new, and share one on the rest.
func idleLeads(gpus []idleLead) []string {
	if len(gpus) == 1 {
		l := gpus[0]
		return []string{joinSentences(l.brief(), l.advice(), topFunction(&l.GPU), l.details())}
	}
	var leads, advised []string
	for _, l := range gpus {
		advice := l.advice()
		if slices.Contains(advised, advice) {
			advice = ""
		}
		advised = append(advised, advice)
		leads = append(leads, joinSentences(l.brief(), advice, topFunction(&l.GPU)))
	}
	if details := sumOf(gpus).details(); details != "" {
		leads = append(leads, "Added over the GPUs: "+details)
	}
	return leads
}

func sumOf(gpus []idleLead) idleLead {
	sum := idleLead{idleGPU: new(idleGPU)}
	for _, l := range gpus {
		sum.add(l.idleGPU)
		sum.threshold = l.threshold
	}
	return sum
}

// joinSentences leaves out the empty ones.
func joinSentences(sentences ...string) string {
	return strings.Join(strings.Fields(strings.Join(sentences, " ")), " ")
}

func (l idleLead) brief() string {
	if l.Idle == 0 {
		return l.headline()
	}
	return joinSentences(l.headline(), l.doubt())
}

func (l idleLead) details() string {
	exposed := ""
	if l.exposed.InKernels > 0 {
		exposed = fmt.Sprintf("Another %s was communication with no compute beside it, which counts as busy.",
			human.Duration(l.exposed.InKernels))
	}
	return joinSentences(l.shortGaps(), exposed, l.notCounted())
}

func (l idleLead) name() string {
	name := fmt.Sprint("GPU ", l.id.device)
	switch {
	case len(l.PIDs) > 1:
		return name + " (pids " + strings.Trim(fmt.Sprint(l.PIDs), "[]") + ", taken as one)"
	case l.withPID:
		return fmt.Sprintf("%s (pid %d)", name, l.id.pid)
	}
	return name
}

// mayHideWork also covers launches that were lost just before the selection.
func (l idleLead) mayHideWork() bool { return l.spots.MayHideWork() || l.Evidence.AfterLost > 0 }

// headline says no more than the warnings allow.
func (l idleLead) headline() string {
	total := l.Busy + l.Idle
	extent := "the " + human.Duration(total) + " from its first op to its last"
	if l.Idle == 0 && l.spots.WholeGraphs {
		return fmt.Sprintf("%s shows no gap in %s; those inside graphs are unseen.", l.name(), extent)
	}
	if l.Idle == 0 {
		return fmt.Sprintf("%s was never idle in %s.", l.name(), extent)
	}
	verb := "was idle for"
	switch {
	case l.mayHideWork():
		verb = "shows no work for"
	case l.spots.Shared:
		verb = "ran nothing of this process for"
	case l.spots.WholeGraphs:
		verb = "was idle, outside graphs, for"
	}
	main := l.Causes.Largest()
	is := "is"
	// Each gap's parts may be off by the skew.
	if float64(l.skew)*float64(l.Gaps) > float64(l.Causes[main])/2 {
		is = "seems to be"
	}
	return fmt.Sprintf("%s %s %s, %s of %s; the main cause %s %s (%s).",
		l.name(), verb, human.Duration(l.Idle), human.Share(l.Idle, total), extent,
		is, causeInfos[main].phrase, human.Share(l.Causes[main], l.Idle))
}

func (l idleLead) doubt() string {
	switch {
	case l.Evidence.AfterLost > 0:
		return fmt.Sprintf("It may have been busy for %s of that, after launches that left no record.",
			human.Duration(l.Evidence.AfterLost))
	case l.spots.UnreadOps:
		return "It may have been busy for some of that, with work in a table that was not read."
	case l.spots.Lost > 0:
		return fmt.Sprintf("It may have been busy for some of that, since %s left no record.",
			human.Plural(l.spots.Lost, "launch"))
	}
	return ""
}

func (l idleLead) advice() string {
	if l.Idle == 0 || float64(l.Idle) < negligible*float64(l.Busy+l.Idle) || l.spots.UnreadOps {
		return ""
	}
	if l.spots.Shared {
		return "Another process may have used it meanwhile; `nsysq idle --merge-processes` shows when neither did."
	}
	return idleAdvice(&l.GPU, l.blame.recorded)
}

func (l idleLead) shortGaps() string {
	short := l.Idle - l.Listed
	if short == 0 {
		return ""
	}
	return fmt.Sprintf("%s of the idle time (%s) lies in %s under %s.", human.Duration(short),
		human.Share(short, l.Idle), human.Plural(l.Gaps-l.ListedGaps, "gap"), human.Setting(l.threshold))
}

func (l idleLead) notCounted() string {
	var outside []string
	if l.Before > 0 {
		outside = append(outside, human.Duration(l.Before)+" before the first op")
	}
	if l.After > 0 {
		outside = append(outside, human.Duration(l.After)+" after the last op")
	}
	if len(outside) == 0 {
		return ""
	}
	return "Not counted: " + human.List(outside, len(outside)) + "."
}

func idOf(g *idle.GPU) gpuID {
	if len(g.PIDs) > 1 {
		return gpuID{several, g.Device}
	}
	return gpuID{g.PIDs[0], g.Device}
}
