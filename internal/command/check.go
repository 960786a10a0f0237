package command

import (
	"fmt"
	"math"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/check"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

var findingsTable = table.Define(table.Schema{Name: "findings", Title: "Findings", Doc: "A row per finding, the most time at stake first.", LongestBy: "at_stake_ns",
	Prose: func(r table.Row) []string {
		return []string{fmt.Sprintf("%s, %s at stake (%s): %s", r.Get("code").Str, human.Duration(r.Get("at_stake_ns").Int),
			human.Percent(r.Get("share_pct").Number()), r.Get("evidence").Str), "→ " + r.Get("cure").Str}
	}}, table.Fields(
	table.TextCol("code", "Finding", "The kind of finding; `nsysq check --help` lists them.", func(f *check.Finding) string { return f.Code }),
	table.IntCol("at_stake_ns", "At stake", nanos, "The time that the finding costs or makes uncertain. Findings overlap, so these do not add up.", func(f *check.Finding) int64 { return f.AtStake }),
	table.Col("share_pct", "Share", percent, "That time as a share of the run: of the GPUs' time from first to last op or, for CPU time, of the processes' traced time.",
		func(f *check.Finding) table.Value { return table.Share(f.AtStake, max(f.Of, 1)) }),
	table.TextCol("evidence", "Evidence", "What was seen.", func(f *check.Finding) string { return f.Evidence }),
	table.TextCol("cure", "Cure", "What to try.", func(f *check.Finding) string { return f.Cure })))

// checkParts is what the rules need.
const checkParts = trace.Stalls | trace.OpDetails

func thresholdFlags(flags *pflag.FlagSet) func() check.Thresholds {
	minTime := flagtype.Duration(flags, "min-time", "1ms", "least time at stake in a finding")
	minShare := flagtype.Percent(flags, "min-share", "5%", "least share of the run at stake in a finding")
	repeats := flagtype.Count(flags, "repeats", "10", "how often something happens in a loop", 1, math.MaxInt32)
	flatter := flagtype.Positive(flags, "flatter", "1.5", "GPU time over wall time from which a range closed early")
	slowFirst := flagtype.Positive(flags, "slow-first", "10", "first call over later ones from which it is slow")
	idle := flagtype.Percent(flags, "max-idle", "50%", "idle share that is a finding by itself")
	return func() check.Thresholds {
		return check.Thresholds{MinTime: minTime.Is, MinShare: minShare.Is, Repeats: repeats.Is, Flatter: flatter.Is, SlowFirst: slowFirst.Is, Idle: idle.Is}
	}
}

func ruleList() string {
	var b strings.Builder
	for _, rule := range check.Rules {
		fmt.Fprintf(&b, "\n  %-18s %s", rule.Code, strings.Join(render.Wrap(rule.Doc, 76, ""), "\n"+strings.Repeat(" ", 21)))
	}
	return b.String()
}

var checkCommand = &Command{
	Name: "check", Args: "[FILE]", Short: "The usual mistakes, ranked by the time at stake, each with a cure",
	Long:    "A healthy capture gets no finding.\n\nFindings:" + ruleList(),
	Example: "nsysq check report.sqlite\nnsysq check --fail-on gpu-unused,lost-data",
	Tables:  []*table.Schema{&findingsTable.Schema},
	PerCapture: func(flags *pflag.FlagSet) Analyser {
		thresholds := thresholdFlags(flags)
		failOn := flags.StringSlice("fail-on", nil, "exit 3 on these `FINDINGS`, with commas between them, or on any; exit 4 if none could be checked")
		return Analyser{Needs: func() (Needs, error) {
			return Needs{Parts: checkParts}, checkGate(*failOn).validate()
		}, Analyse: func(c *Capture) (*table.Result, error) {
			found := check.Run(c.Model, thresholds())
			result := &table.Result{Headline: c.headline(human.Plural(len(found), "finding")), Tables: []*table.Table{findings(c, found)}, Warnings: warningsOf(c.Warnings())}
			checkGate(*failOn).judge(result, c.Model, found)
			return result, nil
		}}
	},
}

func findings(c *Capture, found []check.Finding) *table.Table {
	t := findingsTable.Of(found)
	switch {
	case !c.HasOps():
		t.IfEmpty = "Nothing could be checked without GPU data."
	case c.Survey().Ops == 0:
		t.IfEmpty = "Nothing could be checked: no op was launched in the selection."
	default:
		t.IfEmpty = "No finding: nothing that is checked for costs enough to mention."
	}
	return t
}
