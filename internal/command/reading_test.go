package command

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/check"
	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/testkit"
)

// parse declares some flags, and parses a line.
func parse[T any](t *testing.T, declare func(*pflag.FlagSet) T, line string) T {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	declared := declare(flags)
	testkit.Must(t, flags.Parse(strings.Fields(line)))
	return declared
}

func TestNoFlagsGiveTheDefaults(t *testing.T) {
	settings, err := parse(t, NewReading, "").Settings()
	testkit.Must(t, err)
	testkit.Equal(t, session.Defaults, settings)
	testkit.Equal(t, session.DefaultBatch, parse(t, BatchFlags, "")())
	testkit.Equal(t, check.DefaultThresholds, parse(t, thresholdFlags, "")())
}

func TestEachFlagReachesItsSetting(t *testing.T) {
	reading := parse(t, NewReading, "--from 1ms --to 2s --within step --pid 9,3 --pid 3 --device 1 --scope Process "+
		"--fold none --blocked-after 5us --nsys mine --max-size 1GB --max-name 2kB --max-events 3 --max-depth 4")
	selection := model.Selection{
		From: new(int64(1e6)), To: new(int64(2e9)), Within: "step", PIDs: []int64{9, 3, 3}, Devices: []int64{1},
	}
	settings, err := reading.Settings()
	testkit.Must(t, err)
	testkit.Equal(t, session.Settings{
		Options:    model.Options{Scope: model.Process, BlockedAfter: 5000, Selection: selection},
		Fold:       framework.FoldNone,
		ScopeGiven: true,
		FoldGiven:  true,
		Selected:   "within step from 1ms to 2s pid 9 3 3 device 1",
		Part:       "within step from 1ms to 2s pid 9 3 3 device 1",
		Nsys:       "mine",
		Limits:     session.Limits{Bytes: 1e9, NameBytes: 2000, Events: 3, Depth: 4},
	}, settings)
	testkit.Equal(t, "--from=1000000ns --to=2000000000ns --within=step --pid=3,9 --device=1 --scope=process "+
		"--fold=none --blocked-after=5000ns", strings.Join(reading.Canonical(), " "))
}

func TestEachFlagReachesItsThreshold(t *testing.T) {
	got := parse(
		t,
		thresholdFlags,
		"--min-time 2us --min-share 25% --repeats 3 --flatter 4 --slow-first 5 --max-idle 75% --max-comm 50%",
	)
	want := check.Thresholds{MinTime: 2000, MinShare: 0.25, Repeats: 3, Flatter: 4, SlowFirst: 5, Idle: 0.75, Comm: 0.5}
	testkit.Equal(t, want, got())
}

func TestAnEmptyWindowIsRefused(t *testing.T) {
	_, err := parse(t, NewReading, "--from 1s --to 1000ms").Settings()
	testkit.Fails(t, err, "--from 1s is not before --to 1000ms")
}

func TestThePartLeavesOutTheSkippedSteps(t *testing.T) {
	settings, err := parse(t, NewReading, "--within step --skip 2").Settings()
	testkit.Must(t, err)
	testkit.Equal(t, []string{"within step from step 3", "within step"}, []string{settings.Selected, settings.Part})
}
