package answer

import (
	"regexp"

	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/analysis/jobs"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/session"
)

// member is an export, with what it shows of its job.
type member struct {
	name string
	sign jobs.Sign
	// events says about how much memory it takes.
	events int
}

func memberOf(c *session.Capture, extraComm *regexp.Regexp) member {
	t := c.Trace
	events := len(t.Ops) + len(t.Calls) + t.RangeList().Len() + len(t.OSCalls) + len(t.MPICalls)
	return member{c.Name, jobs.SignOf(c.Facts, extraComm), events}
}

// mostJobEvents is how many the exports of a job may have together, for a command to replay them in passing.
const mostJobEvents = 10_000_000

// fitsInMemory is true of any single export.
func fitsInMemory(members []member, exports int) bool {
	events := 0
	for _, m := range members {
		events += m.events
	}
	return exports == 1 || events <= mostJobEvents
}

func (m member) signOf() jobs.Sign { return m.sign }

// GroupJobs reads some exports to find which are ranks of one job.
func GroupJobs(s *session.Session, names []string) ([][]string, error) {
	var members []member
	_, err := session.ForEach(s, names, session.Work[member]{
		Batch:   session.DefaultBatch,
		Needs:   session.Needs{Parts: comm.Parts, OwnLoops: true},
		Compute: func(c *session.Capture) (member, error) { return memberOf(c, nil), nil },
		Use:     func(_ string, m member) { members = append(members, m) },
	})
	if err != nil {
		return nil, err
	}
	var groups [][]string
	for _, job := range jobs.Group(members, jobs.Auto, member.signOf) {
		groups = append(groups, namesOf(job))
	}
	return groups, nil
}

func namesOf(members []member) []string {
	var names []string
	for _, m := range members {
		names = append(names, m.name)
	}
	return names
}

func titlesIn(s *session.Session, members []member) []string {
	var titles []string
	for _, m := range members {
		titles = append(titles, s.Title(m.name))
	}
	return titles
}

// requireOneJob fails only if the exports show that they are of several, and the user did not say otherwise.
func requireOneJob(s *session.Session, members []member, as jobs.As) error {
	const cure = "name one export or the ranks of one job, or say --as job if they are that"
	if as == jobs.OneJob {
		return nil
	}
	anyCommunicates := false
	for i, later := range members {
		anyCommunicates = anyCommunicates || later.sign.Communicates
		for _, earlier := range members[:i] {
			if why := earlier.sign.Conflict(later.sign); why != "" {
				return diag.Usagef("%s and %s %s, so they are not of one job; %s",
					s.Title(earlier.name), s.Title(later.name), why, cure)
			}
		}
	}
	if len(members) > 1 && !anyCommunicates {
		return diag.Usagef("none of these %d exports (%s) shows communication, so they may be separate runs; %s",
			len(members), human.List(titlesIn(s, members), 6), cure)
	}
	return nil
}

// groupingNotes says what was guessed of some exports, which came to so many runs.
func groupingNotes(members []member, runs int, as jobs.As) diag.List {
	unsure := 0
	for _, m := range members {
		if m.sign.Unsure() {
			unsure++
		}
	}
	switch {
	case as != jobs.Auto:
	case runs < len(members):
		return diag.List{diag.Newf(diag.Method, "Exports that communicate at the same time are the ranks of a job, "+
			"and count as one run; --as runs takes each by itself.")}
	case unsure > 1:
		return diag.List{diag.Newf(diag.Method, "Some exports communicate, and do not say when. Each counts as a run, "+
			"which overstates the evidence if they are ranks of one job: then say --as job.")}
	}
	return nil
}

// jobHeadline is headline for several exports.
func jobHeadline(s *session.Session, exports int) string {
	line := "a job of " + human.Plural(exports, "export")
	if s.Settings.Selected != "" {
		line += " · " + s.Settings.Selected
	}
	return line
}
