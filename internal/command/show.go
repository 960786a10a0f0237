package command

import (
	"github.com/nsysq/nsysq/internal/analysis/timeline"
	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// This file has the commands that describe a capture, in words or in a picture.

var methodsCommand = &Command{
	Name:     "methods",
	Args:     "[FILE...]",
	Short:    "A methods paragraph and table: hardware, versions, definitions and caveats",
	Long:     "An export cannot know your seed or your packages' versions: give those with --fact.",
	Example:  "nsysq methods report.sqlite --fact seed=0 --fact PyTorch=2.5.1 -o methods.tex",
	Tables:   answer.MethodsTables,
	UsesLoop: true,
	Declare:  declareMethods,
}

func declareMethods(flags *Flags) Runner {
	metrics := flags.StringSlice("metrics", []string{"wall", "busy", "cpu_only", "elapsed"},
		"define these `COLUMNS`; speedup adds the test of a comparison")
	facts := flags.StringArray("fact", nil, "add `NAME=VALUE` to the table; repeatable")

	flags.countsNoWaits()
	return func(s *session.Session, args []string) (*table.Result, error) {
		var q answer.Methods
		for _, name := range *metrics {
			column, err := answer.FindMetric(name)
			if err != nil {
				return nil, diag.AsUsage(err)
			}
			q.Metrics = append(q.Metrics, column)
		}
		for _, text := range *facts {
			fact, err := answer.ParseFact(text)
			if err != nil {
				return nil, err
			}
			q.Facts = append(q.Facts, fact)
		}
		names, err := s.Resolve(args)
		if err != nil {
			return nil, err
		}
		return q.Of(s, names)
	}
}

var timelineCommand = &Command{
	Name:  "timeline",
	Args:  "[FILE...]",
	Short: "Ranges, their GPU work and the gaps, drawn in the terminal",
	Long: "Each thread's ranges stand above their projection on the GPU, its kernels and copies, " +
		"its gaps by cause, and the critical path. Zoom with --from and --to, or --within. " +
		"The exports of one job are drawn on one clock.",
	Example: "nsysq timeline report.sqlite\nnsysq timeline --from 100ms --to 130ms",
	Tables:  answer.TimelineTables,
	Declare: declareTimeline,
}

func declareTimeline(flags *Flags) Runner {
	const mostDepth, mostLanes = 64, 1000
	defaults := timeline.DefaultLimits
	depth := flagtype.Count(flags.FlagSet, "depth", defaults.Depth, "levels of ranges to show", 1, mostDepth)
	threads := flagtype.Count(flags.FlagSet, "threads", defaults.Threads,
		"threads to show, those with most ranges", 1, mostLanes)
	streams := flagtype.Count(flags.FlagSet, "streams", defaults.Streams,
		"streams of each GPU that get lanes of their own", 0, mostLanes)
	as := oneJobFlag(flags)
	return func(s *session.Session, args []string) (*table.Result, error) {
		names, err := s.Resolve(args)
		if err != nil {
			return nil, err
		}
		limits := timeline.Limits{Threads: threads.Is, Depth: depth.Is, Streams: streams.Is}
		return answer.Timeline{Limits: limits, As: as.Is}.Of(s, names)
	}
}
