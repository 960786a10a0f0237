package command

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/compare"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/analysis/sweep"
	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/internal/table"
)

// This file has the commands that ask: how long is a step, and is B faster than A?

var stepsCommand = &Command{
	Name:  "steps",
	Args:  "[FILE...]",
	Short: "Time per step, with its median, confidence interval and outliers",
	Long: "A step runs from one start of a range to the next or, without a fitting range, from one launch of a " +
		"kernel to the next. Its period is the pace at which steps get done. --skip auto drops " + loop.AutoRule + ".",
	Example: "nsysq steps report.sqlite --range step --skip 5\n" +
		"nsysq steps --skip auto --table summary -o steps.tex",
	Tables:   answer.StepsTables,
	UsesLoop: true,
	Declare:  declareSteps,
}

func declareSteps(flags *Flags) Runner {
	return ofEach(flags, always(answer.Steps{}))
}

var compareCommand = &Command{
	Name:  "compare",
	Args:  "BASE NEW...",
	Short: "Is one run really faster, and why? With a significance test",
	Long: "It compares the period of a step, and what one instance of each range costs, " +
		"so a capture that merely holds fewer is not faster. With one export a side, the steps are the sample; " +
		"with several runs (--base and --new), each run's median is one value. The ranks of a job are one run. " +
		"Here --range also keeps only that range's row, or the kernels inside it. NAME=PATH names a side.",
	Example: "nsysq compare before=run1.sqlite after=run2.sqlite\n" +
		"nsysq compare --base 'a*.sqlite' --new 'b*.sqlite' --range step --fail-above 5%",
	Tables:   answer.CompareTables,
	UsesLoop: true,
	Declare:  declareCompare,
}

func declareCompare(flags *Flags) Runner {
	baseRuns := flags.StringArray("base", nil, "the base `RUNS`: a file, folder or quoted pattern; repeatable")
	newRuns := flags.StringArray("new", nil, "the new `RUNS`")
	by := flagtype.Enum(flags.FlagSet, "by", compare.Defaults.By,
		"what to compare; class is kernel, and also splits table changes",
		[]compare.By{compare.ByRange, compare.ByKernel, compare.ByClass})
	metric := metricFlag(flags)
	name := flagtype.Regexp(flags.FlagSet, "name", "only the rows whose name matches")
	naming := NamesFlag(flags.FlagSet)
	overrides := ClassFlag(flags.FlagSet)
	comm := CommFlag(flags.FlagSet)
	as := AsFlag(flags.FlagSet, "take the exports of each side as one job, or as repeated runs")
	failAbove := flagtype.Percent(flags.FlagSet, "fail-above", flagtype.NoDefault,
		"exit 3 if the run or a row is surely slower by more than this, and 4 if too little could be tested")

	flags.unusedWhen(func() bool { return by.Is != compare.ByClass }, "only --by class shows classes", "class")
	flags.unusedWhen(func() bool { return by.Is == compare.ByRange },
		"it spells the names of kernels, which only --by kernel compares", "names")
	flags.unusedWhen(func() bool { return by.Is != compare.ByRange && metric.Is == steps.Elapsed },
		"kernels are compared by their duration", "metric")
	onlyCPUOnlyCountsWaits(flags, metric)
	return func(s *session.Session, args []string) (*table.Result, error) {
		q := answer.Compare{
			Options: compare.Options{
				By:      by.Is,
				Metric:  metric.Is,
				Naming:  naming.Or(s.Naming()),
				Name:    name.Is,
				Comm:    comm.Is,
				Classes: *overrides,
			},
			As: as.Is,
		}
		if failAbove.Given {
			q.Gate = &answer.SlowdownGate{Fraction: failAbove.Is, Typed: failAbove.String()}
			q.Naming = naming.Or(symbol.Short) // the exit code must not depend on the format
		}
		if !q.Measurable() {
			return nil, diag.Usagef("--by %s compares durations, and a kernel has no %s time; "+
				"leave out --metric, or use --by range", q.By, q.Metric)
		}
		sides, err := resolveSides(s, args, *baseRuns, *newRuns)
		if err != nil {
			return nil, err
		}
		return q.Of(s, sides)
	}
}

// resolveSides gives the base first, and then each new side.
func resolveSides(s *session.Session, args, baseRuns, newRuns []string) ([]answer.Side, error) {
	byFlags := len(baseRuns)+len(newRuns) > 0
	typed := [][]string{baseRuns, newRuns}
	switch {
	case !byFlags && len(args) >= 2:
		typed = slices.Collect(slices.Chunk(s.DistinctSides(args), 1))
	case byFlags && len(args) > 0:
		return nil, diag.Usagef("%s is on neither side; put quotes around the patterns of --base and --new, "+
			"so that the shell leaves them alone", args[0])
	case len(baseRuns) == 0 || len(newRuns) == 0:
		return nil, diag.Usagef("name both sides: nsysq compare BASE NEW, or --base 'a*.sqlite' --new 'b*.sqlite'")
	}
	return resolveEach(s, typed)
}

// resolveEach makes a side of each list of files, folders and patterns.
func resolveEach(s *session.Session, typed [][]string) ([]answer.Side, error) {
	var sides []answer.Side
	for _, patterns := range typed {
		names, err := s.Resolve(patterns)
		if err != nil {
			return nil, err
		}
		label, _ := s.SplitLabel(patterns[0])
		if label != "" && slices.ContainsFunc(sides, func(other answer.Side) bool { return other.Label == label }) {
			return nil, diag.Usagef("two sides have the label %q; give each its own", label)
		}
		sides = append(sides, answer.Side{Names: names, Label: label})
	}
	return sides, nil
}

var variantsCommand = &Command{
	Name:  "variants",
	Args:  "[VARIANT...]",
	Short: "Variants side by side: time per step, what a step is made of, and time by range",
	Long: "A variant is an export, or a folder or quoted pattern for a job or for repeated runs. NAME=PATH names it. " +
		"The first is the baseline of the speed-ups. Warm-up is left out as by --skip auto; --skip 0 keeps it.",
	Example: "nsysq variants naive=a.sqlite fused=b.sqlite graph=c.sqlite\n" +
		"nsysq variants direct/ overlapped/ --table parts -o parts.tex",
	Tables:   answer.VariantsTables,
	UsesLoop: true,
	Declare:  declareVariants,
}

func declareVariants(flags *Flags) Runner {
	metric := metricFlag(flags)
	name := flagtype.Regexp(flags.FlagSet, "name", "only the ranges whose name matches")
	comm := CommFlag(flags.FlagSet)
	as := AsFlag(flags.FlagSet, "take the exports of each variant as one job, or as repeated runs")

	onlyCPUOnlyCountsWaits(flags, metric)
	return func(s *session.Session, args []string) (*table.Result, error) {
		if skip := &s.Settings.Steps.Skip; !skip.Given {
			*skip = loop.Skip{Auto: true, Given: true}
		}
		variants, err := resolveVariants(s, args)
		if err != nil {
			return nil, err
		}
		options := compare.Options{Metric: metric.Is, Name: name.Is, Comm: comm.Is}
		return answer.Variants{Options: options, As: as.Is}.Of(s, variants)
	}
}

// resolveVariants takes no argument for the only export in the folder.
func resolveVariants(s *session.Session, args []string) ([]answer.Side, error) {
	if len(args) == 0 {
		names, err := s.Resolve(nil)
		return []answer.Side{{Names: names}}, err
	}
	variants, err := resolveEach(s, slices.Collect(slices.Chunk(s.DistinctSides(args), 1)))
	for i := range variants {
		v := &variants[i]
		v.Label = cmp.Or(v.Label, s.Label(v.Names[0])) // a manifest gives labels in this way
	}
	return variants, err
}

var sweepCommand = &Command{
	Name:  "sweep",
	Args:  "FILES...",
	Short: "Time per step, throughput and utilisation against a parameter",
	Long: "The parameter is read from the exports' names. If it is in none of them, it is read from range names, " +
		"and each range that matches is a step at that value.",
	Example: `nsysq sweep bs*.sqlite --param 'batch=bs(\d+)' --skip 5` + "\n" +
		`nsysq sweep report.sqlite --param 'n=matmul_(\d+)'`,
	Tables:   answer.SweepTables,
	UsesLoop: true,
	Declare:  declareSweep,
}

func declareSweep(flags *Flags) Runner {
	parameter := flagtype.New(flags.FlagSet, "param", "NAME=REGEX", "",
		"the parameter, whose value is the first group", sweep.ParseParameter)
	metric := metricFlag(flags)
	items := flagtype.Positive(flags.FlagSet, "items", flagtype.NoDefault,
		"how many items a step works on, for the throughput; by default the parameter's value")
	as := AsFlag(flags.FlagSet, "take the exports with one value as one job, or as repeated runs")

	onlyCPUOnlyCountsWaits(flags, metric)
	return func(s *session.Session, args []string) (*table.Result, error) {
		if !parameter.Given {
			return nil, diag.Usagef(`say where the parameter is, such as --param 'batch=bs(\d+)'`)
		}
		names, err := s.Resolve(args)
		if err != nil {
			return nil, err
		}
		options := sweep.Options{Parameter: parameter.Is, Metric: metric.Is, As: as.Is}
		return answer.Sweep{Options: options, Items: items.Is}.Of(s, names)
	}
}
