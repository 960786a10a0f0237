package report

import (
	"errors"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/analysis/ranks"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/analysis/timeline"
	"github.com/nsysq/nsysq/internal/analysis/util"
	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// capture is the sections and the timeline of one export.
type capture struct {
	Name     string     `json:"name"`
	Sections []*section `json:"sections"`
	Timeline *picture   `json:"timeline"`
	warnings diag.List
}

// describer makes the part of the page that is about one export.
type describer struct {
	session *session.Session
	options Options
	// shares is how many exports share the page's size, and alone is set if no other is in it at all.
	shares int
	alone  bool
}

// answers are the results that the sections show.
type answers struct {
	summary, tree, idle, kernels, transfers, calls, memory, lines, util *table.Result
	// steps is nil if there is no loop, and noSteps then says so.
	steps   *table.Result
	noSteps loop.NoLoopError
}

// question is one to ask for the page, and where its answer goes.
type question struct {
	answer.Question
	into **table.Result
}

// utilWindows is how many points the overview's figure has.
const utilWindows = 150

func (d describer) questions(a *answers) []question {
	o := d.options
	gaps := idle.Options{MinGap: o.MinGap, MinWait: o.MinGap, ByRange: true, MergeProcesses: o.MergeProcesses}
	return []question{
		{answer.Calls{}, &a.calls},
		{answer.Idle{Options: gaps}, &a.idle},
		{answer.Kernels{Options: kernels.Options{Naming: d.session.Naming()}}, &a.kernels},
		{answer.Lines{Source: o.Source}, &a.lines},
		{answer.Memory{}, &a.memory},
		{answer.Steps{}, &a.steps},
		{d.summary(), &a.summary},
		{answer.Transfers{}, &a.transfers},
		{answer.Ranges{View: answer.ByPath}, &a.tree},
		{answer.Util{Options: util.Options{Windows: utilWindows}, MergeProcesses: o.MergeProcesses}, &a.util},
	}
}

func (d describer) summary() answer.Summary {
	return answer.Summary{MergeProcesses: d.options.MergeProcesses, Naming: d.session.Naming()}
}

// needs is what all the questions need together.
func (d describer) needs() session.Needs {
	needs := answer.Ranks{}.Needs()
	needs.Parts |= timeline.Parts
	for _, q := range d.questions(new(answers)) {
		needs.Parts |= q.Needs().Parts
	}
	return needs
}

// askAll asks the questions at the same time.
func (d describer) askAll(c *session.Capture) (*answers, error) {
	a := new(answers)
	questions := d.questions(a)
	failures := make([]error, len(questions))
	parallel.Each(len(questions), func(i int) {
		*questions[i].into, failures[i] = answer.Ask(c, questions[i].Question)
	})
	for _, err := range failures {
		if err != nil && !errors.As(err, &a.noSteps) {
			return nil, err
		}
	}
	return a, nil
}

func (d describer) describe(c *session.Capture) (*capture, error) {
	a, err := d.askAll(c)
	if err != nil {
		return nil, err
	}
	lines, err := sourceSection(a.lines, d.options.Source)
	if err != nil {
		return nil, err
	}
	described := &capture{Name: c.Title, warnings: a.summary.Warnings}
	var job *table.Result
	parallel.Do(
		func() { described.Timeline = drawTimeline(c.Model, a.steps, d.shares) },
		func() { job = d.ranksOf(c) },
	)
	described.Sections = []*section{
		overview(a.summary, a.util, d.summary().HardwareTimes(c.Model)),
		{ID: "timeline", Title: "Timeline"},
		rangeSection(a.summary, a.tree),
		newSection("idle", "Idle", a.idle, "causes", "gpu_gaps", "idle_ranges", "gpus", "cpu_waits", "threads"),
		newSection("kernels", "Kernels", a.kernels),
		newSection("transfers", "Transfers", a.transfers),
		newSection("calls", "Calls", a.calls),
		newSection("memory", "Memory", a.memory),
		stepSection(a),
	}
	if job != nil {
		described.Sections = append(described.Sections, ranksSection(job))
	}
	methods, err := d.methodsSection(c)
	if err != nil {
		return nil, err
	}
	described.Sections = append(described.Sections, lines, methods)
	return described, nil
}

// ranksOf is nil unless the export is a whole job: it is the only one, and has ranks that communicate.
func (d describer) ranksOf(c *session.Capture) *table.Result {
	q := answer.Ranks{Options: ranks.Defaults}
	if !d.alone || max(len(c.Trace.GPUs), len(c.Trace.MPIRanks)) < 2 || !q.Communicates(c) {
		return nil
	}
	job, _ := q.OfLoaded(d.session, c) // only the loop can fail, and the steps would have
	return job
}

// definedMetrics are those that the section Methods defines, of the ones that the page shows most.
var definedMetrics = []steps.Metric{
	steps.Wall, steps.Busy, steps.Span, steps.SpanIdle, steps.CPUOnly, steps.Elapsed, steps.Period,
}

func (d describer) methodsSection(c *session.Capture) (*section, error) {
	var q answer.Methods
	for _, metric := range definedMetrics {
		q.Metrics = append(q.Metrics, answer.MetricColumn(metric))
	}
	result, err := q.OfLoaded(d.session, c)
	if err != nil {
		return nil, err
	}
	s := &section{ID: "methods", Title: "Methods"}
	s.add(result)
	return s, nil
}
