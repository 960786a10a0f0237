package answer

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/analysis/check"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Check asks which of the usual mistakes a program makes. Start from [check.DefaultThresholds].
type Check struct {
	check.Thresholds
	// Gate, unless it is empty, makes some findings an exit code.
	Gate check.Gate
}

// CheckTables are those that Check answers with.
var CheckTables = []*table.Schema{&findingsTable.Schema}

// Needs implements [Question].
func (Check) Needs() session.Needs { return session.Needs{Parts: check.Parts} }

func (q Check) answer(c *session.Capture) (*table.Result, error) {
	found := check.Run(c.Model, q.Thresholds)
	result := &table.Result{
		Headline: headline(c, human.Plural(len(found), "finding")),
		Tables:   []*table.Table{tabulateFindings(c.Model, found)},
		Warnings: diag.Warnings(c.Model),
	}
	if len(q.Gate) > 0 {
		reportGate(result, q.Gate.Judge(c.Model, found))
	}
	return result, nil
}

func reportGate(result *table.Result, outcome check.Outcome) {
	all := func(items []string) string { return human.List(items, len(items)) }
	switch {
	case len(outcome.Failed) > 0:
		result.Exit = diag.ExitGate
		result.Verdict = "--fail-on: found " + all(outcome.Failed)
	case outcome.Untested:
		result.Exit = diag.ExitUntested
		result.Verdict = fmt.Sprintf("nothing could be checked without %s, so --fail-on cannot pass; "+
			"capture or select more", all(outcome.Lacking))
	case len(outcome.Unchecked) > 0:
		result.Notes.Addf(diag.TooLittle, "Without %s, --fail-on could not check %s.",
			all(outcome.Lacking), all(outcome.Unchecked))
	}
}

func tabulateFindings(m *model.Model, found []check.Finding) *table.Table {
	t := findingsTable.Of(found)
	switch {
	case !m.HasOps():
		t.IfEmpty = "Nothing could be checked without GPU data."
	case quality.SurveyOf(m).Ops == 0:
		t.IfEmpty = "Nothing could be checked: no op was launched in the selection."
	default:
		t.IfEmpty = "No finding: nothing that is checked for costs enough to mention."
	}
	return t
}

func findingInWords(r table.Row) []string {
	atStake := human.Duration(r.Get("at_stake_ns").Int)
	share := human.Percent(r.Get("share_pct").Number())
	return []string{
		fmt.Sprintf("%s, %s at stake (%s): %s", r.Get("code").Str, atStake, share, r.Get("evidence").Str),
		"→ " + r.Get("cure").Str,
	}
}

var findingsTable = table.Define(
	table.Schema{
		Name:      "findings",
		Title:     "Findings",
		Doc:       "A row per finding, the most time at stake first.",
		LongestBy: "at_stake_ns",
		Prose:     findingInWords,
	},
	table.Fields(
		table.TextCol("code", "Finding", "The kind of finding; `nsysq check --help` lists them.",
			func(f *check.Finding) string { return f.Code }),
		table.IntCol("at_stake_ns", "At stake", nanos,
			"The time that the finding costs or makes uncertain. Findings overlap, so these do not add up.",
			func(f *check.Finding) int64 { return f.AtStake }),
		table.Col("share_pct", "Share", percent,
			"That time as a share of the run: of the GPUs' time from first to last op or, for CPU time, "+
				"of the processes' traced time.",
			func(f *check.Finding) table.Value { return table.Share(f.AtStake, max(f.Of, 1)) }),
		table.TextCol("evidence", "Evidence", "What was seen.",
			func(f *check.Finding) string { return f.Evidence }),
		table.TextCol("cure", "Cure", "What to try.",
			func(f *check.Finding) string { return f.Cure }),
	),
)
