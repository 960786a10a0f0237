package report

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/check"
	"github.com/nsysq/nsysq/internal/analysis/jobs"
	"github.com/nsysq/nsysq/internal/analysis/ranks"
	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// job has the answers about all the exports of a run together.
type job struct {
	names         []string
	ranks, ranges *table.Result
	// doubt says why the exports may not be one job, or is "". They then have neither checked nor path.
	doubt   string
	checked *table.Result
	// path has no Result if the job is too large to replay.
	path answer.Traced
}

// jobTitle names the exports' folder, if they share one.
func jobTitle(names []string) string {
	count := human.Plural(len(names), "export")
	folder := filepath.Dir(names[0])
	liesElsewhere := func(name string) bool { return filepath.Dir(name) != folder }
	if strings.Trim(folder, `./\`) == "" || slices.ContainsFunc(names, liesElsewhere) {
		return count
	}
	return fmt.Sprintf("%s (%s)", filepath.Base(folder), count)
}

func (b *builder) askJob(names []string) (j *job, err error) {
	s := b.session
	j = &job{names: names}
	if j.ranks, err = b.ranksQuestion().Of(s, names, session.DefaultBatch); err != nil {
		return nil, err
	}
	combining := answer.Several{Batch: session.DefaultBatch, Combine: true}
	if j.ranges, err = answer.AskEach(s, names, answer.Ranges{}, combining); err != nil {
		return nil, err
	}
	if err := b.replayJob(j); err != nil {
		return nil, err
	}
	for _, result := range []*table.Result{j.ranks, j.ranges, j.checked, j.path.Result} {
		if result != nil {
			result.Entitle(s.Titles())
		}
	}
	return j, nil
}

// replayJob adds the answers that would be nonsense for separate runs.
func (b *builder) replayJob(j *job) (err error) {
	checking := answer.Check{Options: check.Defaults, As: b.As, Advises: true, Classes: b.Classes}
	checking.CommKernels = b.Comm
	j.checked, err = checking.Of(b.session, j.names)
	if diag.IsUsage(err) {
		j.doubt = err.Error()
		return nil
	}
	if err != nil {
		return err
	}
	j.path, err = b.pathQuestion().Trace(b.session, j.names)
	if errors.Is(err, answer.ErrTooLarge) {
		return nil
	}
	return err
}

// isSure is false for nil too.
func (j *job) isSure() bool { return j != nil && j.doubt == "" }

func (b *builder) ranksQuestion() answer.Ranks {
	q := answer.Ranks{Options: ranks.Defaults}
	q.Comm = b.Comm
	return q
}

func (b *builder) pathQuestion() answer.Path {
	return answer.Path{Replaying: answer.Replaying{Comm: b.Comm, As: jobs.OneJob, InPassing: true}, Naming: b.Naming}
}

// detailed is the export to show in detail: the straggler's, or else the first.
func (j *job) detailed() string {
	if stragglers := j.ranks.Table("stragglers"); stragglers.Len > 0 {
		return stragglers.Row(0).Source()
	}
	return j.names[0]
}
