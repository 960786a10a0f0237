package report

import (
	"errors"

	"github.com/nsysq/nsysq/internal/analysis/calls"
	"github.com/nsysq/nsysq/internal/analysis/classes"
	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/analysis/timeline"
	"github.com/nsysq/nsysq/internal/analysis/util"
	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// answers are the results about one export that the sections show.
type answers struct {
	summary, ranges, tree, idle, util   *table.Result
	kernels, classes, graphs, transfers *table.Result
	calls, osCalls, memory, lines       *table.Result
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

func (b *builder) questions(a *answers, hasSamples bool) []question {
	gaps := idle.Options{MinGap: b.MinGap, MinWait: b.MinGap, ByRange: true, MergeProcesses: b.MergeProcesses}
	byName := kernels.Options{Naming: b.Naming, Classes: classes.WithComm(b.Classes, b.Comm)}
	byClass := byName
	byClass.ByClass = true
	return []question{
		{b.summaryQuestion(), &a.summary},
		{answer.Calls{}, &a.calls},
		{answer.Calls{Options: calls.Options{OS: true}}, &a.osCalls},
		{answer.Graphs{}, &a.graphs},
		{answer.Idle{Options: gaps, Comm: b.Comm, ByFunction: hasSamples, ShowsLists: true}, &a.idle},
		{answer.Kernels{Options: byName}, &a.kernels},
		{answer.Kernels{Options: byClass}, &a.classes},
		{answer.Lines{Source: b.Source}, &a.lines},
		{answer.Memory{}, &a.memory},
		{answer.Ranges{}, &a.ranges},
		{answer.Ranges{View: answer.ByPath}, &a.tree},
		{answer.Steps{}, &a.steps},
		{answer.Transfers{}, &a.transfers},
		{answer.Util{Options: util.Options{Windows: utilWindows}, MergeProcesses: b.MergeProcesses}, &a.util},
	}
}

func (b *builder) summaryQuestion() answer.Summary {
	return answer.Summary{
		Comm:           b.Comm,
		MergeProcesses: b.MergeProcesses,
		Naming:         b.Naming,
		Classes:        b.Classes,
		OnlyPace:       true,
	}
}

// needs is what all the questions need together.
func (b *builder) needs() session.Needs {
	parts := timeline.Parts | b.ranksQuestion().Needs().Parts | b.pathQuestion().Needs().Parts
	parts |= methodsQuestion.Needs().Parts
	for _, q := range b.questions(new(answers), true) {
		parts |= q.Needs().Parts
	}
	return session.Needs{Parts: parts}
}

// askAll asks the questions at the same time.
func (b *builder) askAll(c *session.Capture) (*answers, error) {
	a := new(answers)
	questions := b.questions(a, len(c.Trace.Samples) > 0)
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
