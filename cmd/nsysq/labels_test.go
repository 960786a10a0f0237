package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestPeopleSeeLabelsAndMachinesSeePaths(t *testing.T) {
	t.Parallel()
	folder := withRuns(t)
	for line, want := range map[string]string{
		"small=bs1.sqlite":                                 "small · 1 GPU",
		"kernels small=bs1.sqlite bs2.sqlite":              "\nsmall ",
		"kernels small=bs1.sqlite bs2.sqlite --top 0":      "\nbs2 ",
		"kernels 50%=bs1.sqlite bs2.sqlite --format latex": `\emph{50\%}`,
		"kernels small=bs1.sqlite bs2.sqlite CSV":          "\nbs1.sqlite,",
		"ranks dp=JOB":                                                    "Rank 1 (dp/job-1, ",
		"compare a=bs1.sqlite b=bs1.sqlite":                               "b and a take just the same time",
		"compare --base old=bs*.sqlite --new new=JOB":                     "new against old",
		"compare a=bs1.sqlite b=bs2.sqlite c=bs2.sqlite --table runs CSV": "\na,c,period,",
	} {
		if got := runLine(t, folder, line); !strings.Contains(got.stdout, want) {
			t.Errorf("%s does not show %q:\n%s%s", line, want, got.stdout, got.stderr)
		}
	}
}

func TestJSONCarriesTheGate(t *testing.T) {
	t.Parallel()
	folder := withRuns(t)
	for line, want := range map[string]string{
		"compare ONE ONE --fail-above 5%":            "passed",
		"compare TWO --fail-above 5% --name nothing": "untested",
		"check ONE --fail-on any":                    "failed",
		"compare TWO":                                "",
	} {
		var answer struct{ Gate struct{ Result string } }
		testkit.Must(t, json.Unmarshal([]byte(runLine(t, folder, line+" --format json").stdout), &answer))
		testkit.Equal(t, want, answer.Gate.Result)
	}
}
