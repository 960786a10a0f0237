package check

import (
	"fmt"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/waits"
	"github.com/nsysq/nsysq/trace"
)

var syncLoop = Rule{
	Code:   "sync-loop",
	Doc:    "The GPU ran dry during --repeats or more waits. At stake: each gap, up to the length of its wait.",
	needs:  needsLaunches,
	find:   findSyncLoop,
	remedy: &remedy{assumes: "the loop never waited for the GPU", change: withoutLoopWaits},
}

// withoutLoopWaits keeps the waits before and after the loop, of which a steady finding does not speak.
func withoutLoopWaits(p *pricer, f *Finding) replay.Change {
	if f.Steady == nil {
		return replay.NoWait{}
	}
	return replay.NoWait{Where: func(m *model.Model, _ interval.Span) []interval.Set {
		phases := p.subjectOf(m).phases
		looping := interval.Always
		if phases.Main != nil {
			looping = phases.Main.Launching()
		}
		if phases.SecondIsSteady {
			looping = looping.Hull(phases.Second.Launching())
		}
		return model.Filled(len(m.Trace.Threads), interval.Set{looping})
	}}
}

// weakSyncLoop is the finding whatever is at stake, unless it is among some. A wait costs more than the gap that
// follows it, since all later gaps come of the lead that the CPU lost there.
func (c *checker) weakSyncLoop(found []Finding) []Finding {
	if slices.ContainsFunc(found, func(f Finding) bool { return f.Code == syncLoop.Code }) {
		return nil
	}
	lenient := *c
	lenient.MinTime = 0
	lenient.MinShare = 0
	weak := syncLoop.apply(&lenient)
	for i := range weak {
		weak[i].isWeak = true
	}
	return weak
}

func findSyncLoop(c *checker) []Finding {
	dry := &c.gapTallies().dry
	if dry.gaps < c.Repeats {
		return nil
	}
	return c.ifMatters(Finding{
		AtStake: dry.fillable,
		Of:      c.observed,
		Evidence: fmt.Sprintf("Synchronising in a loop let the GPU run dry %s times. "+
			"After each wait, the GPU has no queue to work off while the CPU is busy.", human.Count(dry.gaps)),
		Cure: "Synchronise less often: read results (.item(), .cpu(), cudaMemcpy) later or less, " +
			"and let the CPU run ahead.",
	})
}

// dryTally counts the gaps that began while the thread that launched the next op was waiting.
type dryTally struct {
	gaps     int
	fillable int64

	syncs, copies []waitList // per thread
}

func newDryTally(m *model.Model) dryTally {
	var tally dryTally
	for _, thread := range waits.ByThread(m.Facts) {
		tally.syncs = append(tally.syncs, waitList{waits: thread.Sync})
		tally.copies = append(tally.copies, waitList{waits: thread.Copy})
	}
	return tally
}

func (d *dryTally) add(gap interval.Span, launch *trace.Call) {
	wait, found := d.syncs[launch.Thread].lengthAt(gap.Start, launch.Start)
	if !found {
		wait, found = d.copies[launch.Thread].lengthAt(gap.Start, launch.Start)
	}
	if found {
		d.gaps++
		// Without the wait, the CPU would have been ahead by at most its length.
		d.fillable += min(gap.Len(), wait)
	}
}

// waitList is one thread's waits of one kind, with the position of the last look-up.
type waitList struct {
	waits  interval.Set
	cursor int
}

// lengthAt measures the wait in which the GPU ran dry, if there is one that was over by the next launch.
func (l *waitList) lengthAt(ranDry, nextLaunch int64) (length int64, found bool) {
	lastBusy := ranDry - 1 // so that a wait counts if it ends together with the op
	l.cursor = l.waits.Seek(l.cursor, lastBusy)
	if l.cursor == len(l.waits) {
		return 0, false
	}
	wait := l.waits[l.cursor]
	return wait.Len(), wait.Start < ranDry && wait.End <= nextLaunch
}
