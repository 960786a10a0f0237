package command

import (
	"fmt"
	"math"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/check"
	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/analysis/ranks"
	"github.com/nsysq/nsysq/internal/analysis/util"
	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// This file has the commands that ask: was the GPU kept busy, and if not, why?

var idleCommand = &Command{
	Name:  "idle",
	Args:  "[FILE...]",
	Short: "When the GPU had nothing to run and why, and when the CPU waited",
	Long: "A gap is a stretch between a GPU's first and last op in which no kernel, copy or memset runs on any " +
		"stream. Each is split among causes, by what the thread that launched the next op was doing. " +
		"The thresholds only choose what is listed. With one, a terminal shows the CPU's waits too.",
	Example: "nsysq idle report.sqlite --min 1ms\nnsysq idle --by range\nnsysq idle --by function --callers 2\n" +
		"nsysq idle --table cpu_waits -o waits.csv",
	Tables:  answer.IdleTables,
	Declare: declareIdle,
}

// MinFlag declares the threshold of idle.
func MinFlag(flags *pflag.FlagSet) *flagtype.Value[int64] {
	return flagtype.Duration(flags, "min", idle.DefaultThreshold, "list gaps and waits of at least this length")
}

func declareIdle(flags *Flags) Runner {
	both := MinFlag(flags.FlagSet)
	gpuMin := flagtype.Duration(flags.FlagSet, "gpu-min", flagtype.NoDefault, "the threshold for GPU gaps alone")
	cpuMin := flagtype.Duration(flags.FlagSet, "cpu-min", flagtype.NoDefault, "the threshold for CPU waits alone")
	by := flagtype.Several(flags.FlagSet, "by",
		"also total the idle time by where the program was, or by what the CPU ran", "range", "function")
	callers := flagtype.Count(flags.FlagSet, "callers", flagtype.NoDefault,
		"with --by function, tell functions apart by this many callers", 0, math.MaxInt32)
	merge := MergeFlag(flags.FlagSet)
	comm := CommFlag(flags.FlagSet)
	perStepFlag(flags)

	flags.unusedWhen(func() bool { return gpuMin.Given && cpuMin.Given },
		"--gpu-min and --cpu-min both replace it", "min")
	flags.unusedWhen(func() bool { return !by("function") }, "only --by function shows callers", "callers")
	return ofEach(flags, func(*session.Session) (answer.Question, error) {
		options := idle.Options{
			MinGap:         gpuMin.Or(both.Is),
			MinWait:        cpuMin.Or(both.Is),
			ByRange:        by("range"),
			Callers:        callers.Is,
			MergeProcesses: *merge,
		}
		return answer.Idle{
			Options:    options,
			Comm:       comm.Is,
			ByFunction: by("function"),
			ShowsLists: both.Given || gpuMin.Given || cpuMin.Given,
		}, nil
	})
}

var utilCommand = &Command{
	Name:  "util",
	Args:  "[FILE...]",
	Short: "Share of the time in which the GPU ran kernels, copies, or anything",
	Long: "Each share is a union over all streams, so none exceeds 100%. " +
		"Kernels and copies overlap, so their shares do not add up to the busy share.",
	Example: "nsysq util report.sqlite\nnsysq util --window 100ms",
	Tables:  answer.UtilTables,
	Declare: declareUtil,
}

func declareUtil(flags *Flags) Runner {
	window := flagtype.Duration(flags.FlagSet, "window", flagtype.NoDefault, "also measure in windows of this length")
	windows := flagtype.Count(flags.FlagSet, "windows", flagtype.NoDefault, "or in this many windows",
		1, answer.MostWindows)
	merge := MergeFlag(flags.FlagSet)

	flags.unusedWhen(func() bool { return window.Given }, "--window sets their length", "windows")
	flags.countsNoWaits()
	flags.usesNoRanges()
	return ofSeveral(flags, new(false), func(*session.Session) (answer.Question, error) {
		if window.Given && window.Is == 0 {
			return nil, diag.Usagef("--window must be longer than 0, such as 100ms")
		}
		options := util.Options{Window: window.Is, Windows: int64(windows.Is)}
		return answer.Util{Options: options, MergeProcesses: *merge}, nil
	})
}

var checkCommand = &Command{
	Name:  "check",
	Args:  "[FILE...]",
	Short: "The usual mistakes, each with a cure and what that would gain",
	Long: "A healthy capture gets no finding. What costs time in every step comes before what is paid once, " +
		"at start-up. Several exports must be the ranks of one job.\n\nFindings:" + listRules(),
	Example:  "nsysq check report.sqlite\nnsysq check --fail-on gpu-unused,lost-data",
	Tables:   answer.CheckTables,
	UsesLoop: true,
	Declare:  declareCheck,
}

func listRules() string {
	const codeWidth, docWidth = 18, 76
	indent := "\n  " + strings.Repeat(" ", codeWidth+1)
	var list strings.Builder
	for _, rule := range check.Rules {
		doc := strings.Join(render.Wrap(rule.Doc, docWidth, ""), indent)
		fmt.Fprintf(&list, "\n  %-*s %s", codeWidth, rule.Code, doc)
	}
	return list.String()
}

func declareCheck(flags *Flags) Runner {
	thresholds := thresholdFlags(flags.FlagSet)
	failOn := flags.StringSlice("fail-on", nil,
		"exit 3 on these `FINDINGS`, with commas between them, or on any; exit 4 if none could be checked")
	comm := CommFlag(flags.FlagSet)
	as := oneJobFlag(flags)
	return func(s *session.Session, args []string) (*table.Result, error) {
		codes := []string{check.Any}
		for _, rule := range check.Rules {
			codes = append(codes, rule.Code)
		}
		for _, code := range *failOn {
			if err := human.Choose("finding", code, codes); err != nil {
				return nil, diag.Usagef("--fail-on: %w", err)
			}
		}
		names, err := s.Resolve(args)
		if err != nil {
			return nil, err
		}
		options := check.Options{Thresholds: thresholds(), CommKernels: comm.Is}
		return answer.Check{Options: options, As: as.Is, Gate: *failOn}.Of(s, names)
	}
}

func thresholdFlags(flags *pflag.FlagSet) func() check.Thresholds {
	defaults := check.DefaultThresholds
	minTime := flagtype.Duration(flags, "min-time", defaults.MinTime,
		"least time at stake in a finding, and least gain")
	minShare := flagtype.Percent(flags, "min-share", defaults.MinShare,
		"least share of the run at stake in a finding, and least gain")
	repeats := flagtype.Count(flags, "repeats", defaults.Repeats, "how often something happens in a loop",
		1, math.MaxInt32)
	flatter := flagtype.Positive(flags, "flatter", defaults.Flatter,
		"GPU time over wall time from which a range closed early")
	slowFirst := flagtype.Positive(flags, "slow-first", defaults.SlowFirst,
		"first call over later ones from which it is slow")
	maxIdle := flagtype.Percent(flags, "max-idle", defaults.Idle, "idle share that is a finding by itself")
	maxComm := flagtype.Percent(flags, "max-comm", defaults.Comm,
		"share of the ranks' time from which their waiting, or their transfer, is a finding")
	return func() check.Thresholds {
		return check.Thresholds{
			MinTime:   minTime.Is,
			MinShare:  minShare.Is,
			Repeats:   repeats.Is,
			Flatter:   flatter.Is,
			SlowFirst: slowFirst.Is,
			Idle:      maxIdle.Is,
			Comm:      maxComm.Is,
		}
	}
}

var ranksCommand = &Command{
	Name:  "ranks",
	Args:  "FILES...",
	Short: "Communication, how much of it is waiting, and the rank that holds the others up",
	Long: "A GPU that waits for a peer inside a communication kernel looks busy. " +
		"So each collective and message is matched across the ranks: the shortest one's time is the transfer, " +
		"and the rest is waiting. MPI calls count as communication too.",
	Example:  "nsysq ranks rank*.sqlite\nnsysq ranks captures/ --range step --skip 3",
	Tables:   answer.RanksTables,
	UsesLoop: true,
	Declare:  declareRanks,
}

func declareRanks(flags *Flags) Runner {
	comm := CommFlag(flags.FlagSet)
	minShare := flagtype.Percent(flags.FlagSet, "min-share", ranks.Defaults.MinShare,
		"share of a step by which a rank must be late")
	batch := BatchFlags(flags.FlagSet)
	return func(s *session.Session, args []string) (*table.Result, error) {
		names, err := s.Resolve(args)
		if err != nil {
			return nil, err
		}
		return answer.Ranks{Options: ranks.Options{Comm: comm.Is, MinShare: minShare.Is}}.Of(s, names, batch())
	}
}
