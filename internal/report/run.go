package report

import (
	"slices"

	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// run is the sections and the timeline of one export, or of a job and the export of it that is shown in detail.
type run struct {
	Name     string     `json:"name"`
	Sections []*section `json:"sections"`
	Timeline *picture   `json:"timeline"`
	warnings diag.List
}

// sources are what the sections of a run are made from.
type sources struct {
	*answers
	capture *session.Capture
	// job is nil for a run of one export.
	job *job
	// path and ranks are the job's, if there is one; the path only if that is sure. Ranks is nil without communication.
	path  answer.Traced
	ranks *table.Result
}

func (b *builder) describeRun(names []string, title string) (described *run, err error) {
	var whole *job
	detailed := names[0]
	if len(names) > 1 {
		if whole, err = b.askJob(names); err != nil {
			return nil, err
		}
		detailed = whole.detailed()
	}
	c, err := b.session.Load(detailed, b.needs())
	if err != nil {
		return nil, err
	}
	return b.describe(c, title, whole)
}

// describe takes a nil job if the capture is a run by itself.
func (b *builder) describe(c *session.Capture, title string, whole *job) (*run, error) {
	c.Naming = b.Naming
	from, err := b.gather(c, whole)
	if err != nil {
		return nil, err
	}
	lines, err := sourceSection(from.lines, b.Source)
	if err != nil {
		return nil, err
	}
	overview := b.overview(from)
	path := from.pathSection()
	comm := from.commSection()
	ofRun := []*section{overview, path, comm}
	ofExport := []*section{
		timelineSection(from.summary),
		stepSection(from.answers),
		idleSection(from.idle),
		rangeSection(from.ranges, from.tree),
		kernelSection(from.kernels, from.classes),
		graphSection(from.graphs),
		plainSection("transfers", "Transfers", from.transfers),
		callSection(from.calls, from.osCalls),
		plainSection("memory", "Memory", from.memory),
		lines,
	}
	described := &run{Name: title, warnings: from.summary.Warnings}
	exportTitle := title
	if whole != nil {
		described.warnings = whole.ranges.Warnings
		exportTitle = c.Title + ", one of " + human.Plural(len(whole.names), "export")
	}
	selection := b.selectionIn(c, whole != nil)
	if whole != nil && !whole.isSure() { // then only the communication is about all the exports
		ofRun = []*section{comm}
		ofExport = slices.Concat([]*section{overview, path}, ofExport)
		why := "The other sections are of one export, since " + whole.doubt + "."
		comm.Lead = slices.Insert(comm.Lead, 0, render.Escape(why))
	}
	described.add(ofRun, title, selection)
	described.add(ofExport, exportTitle, selection)
	described.Timeline = b.drawTimeline(from, described.rowEvents())
	return described, nil
}

func (b *builder) gather(c *session.Capture, whole *job) (from sources, err error) {
	from = sources{capture: c, job: whole}
	if from.answers, err = b.askAll(c); err != nil {
		return from, err
	}
	if whole.isSure() {
		from.path = whole.path
	} else if from.path, err = b.pathQuestion().TraceLoaded(b.session, c); err != nil {
		return from, err
	}
	if whole != nil {
		from.ranks = whole.ranks
		return from, nil
	}
	if q := b.ranksQuestion(); q.Communicates(c) {
		if from.ranks, err = q.OfLoaded(b.session, c); err != nil {
			return from, err
		}
		from.ranks.Entitle(b.session.Titles())
	}
	return from, nil
}

// add leaves out the sections that are nil.
func (r *run) add(sections []*section, subject, selection string) {
	for _, s := range sections {
		if s != nil {
			s.Subject = subject
			s.Selection = selection
			r.Sections = append(r.Sections, s)
		}
	}
}

// rowEvents lists the stretches of the timeline that rows jump to.
func (r *run) rowEvents() []interval.Span {
	var spans []interval.Span
	for _, s := range r.Sections {
		for _, g := range s.Tables {
			spans = append(spans, g.events...)
		}
	}
	return spans
}
