package check

import (
	"fmt"
	"strings"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/trace"
)

var polling = Rule{
	Code: "polling",
	Doc: "A thread made --repeats or more Query calls in a row, at most 1 ms apart. " +
		"At stake: the CPU time of such runs.",
	needs: needsCalls,
	onCPU: true,
	find:  findPolling,
}

// pollPause is the longest pause between two polls of one loop.
const pollPause = 1_000_000

func findPolling(c *checker) []Finding {
	loops := c.tallyPolls()
	if loops.polls == 0 {
		return nil
	}
	return c.ifMatters(Finding{
		AtStake: min(loops.time, c.life),
		Of:      c.life,
		Evidence: fmt.Sprintf("Polling in a loop (%s calls, such as %s) took %s of CPU time, "+
			"which other commands count as work.",
			human.Count(loops.polls), c.Classes[loops.longest.name].Name, human.Duration(loops.time)),
		Cure: "Wait with cudaEventSynchronize or cudaStreamSynchronize, or do other work between polls.",
	})
}

// pollRun is the polls that a thread made with no other CUDA call between them.
type pollRun struct {
	interval.Span
	polls int
	// name is that of the first.
	name uint16
}

func (r *pollRun) extend(poll *trace.Call) {
	if r.polls == 0 {
		r.Start = poll.Start
		r.name = poll.Name
	}
	r.End = poll.End
	r.polls++
}

// pollTally adds up the runs that are loops.
type pollTally struct {
	polls   int
	time    int64
	longest pollRun
}

// finish counts a run if it has enough polls, and empties it.
func (t *pollTally) finish(run *pollRun, enough int) {
	if run.polls >= enough {
		t.polls += run.polls
		t.time += run.Len()
		if run.Len() > t.longest.Len() {
			t.longest = *run
		}
	}
	run.polls = 0
}

func (c *checker) tallyPolls() pollTally {
	isPoll := make([]bool, len(c.Classes))
	for name, class := range c.Classes {
		isPoll[name] = strings.Contains(class.Name, "Query")
	}
	var loops pollTally
	calls := c.Trace.Calls
	runs := make([]pollRun, len(c.Trace.Threads))
	for i := range calls {
		call := &calls[i]
		run := &runs[call.Thread]
		if run.polls > 0 && (!isPoll[call.Name] || call.Start-run.End > pollPause) {
			loops.finish(run, c.Repeats)
		}
		if isPoll[call.Name] && c.CallSelected(call) {
			run.extend(call)
		}
	}
	for thread := range runs {
		loops.finish(&runs[thread], c.Repeats)
	}
	return loops
}
