package command

import (
	"errors"
	"regexp"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/classes"
	"github.com/nsysq/nsysq/internal/analysis/jobs"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/symbol"
)

// This file has the flags that several commands declare.

// Section is the annotation of a flag that many commands share: the heading that help lists it under.
const Section = "section"

// The sections of shared flags.
const (
	SelectionSection = "Selection"
	OutputSection    = "Output"
	InputSection     = "Input"
)

// section declares flags under a heading.
func section(flags *pflag.FlagSet, heading string, declare func(*pflag.FlagSet)) {
	own := pflag.NewFlagSet(heading, pflag.ContinueOnError)
	own.SortFlags = false
	declare(own)
	own.VisitAll(func(f *pflag.Flag) {
		if f.Annotations == nil {
			f.Annotations = map[string][]string{}
		}
		f.Annotations[Section] = []string{heading}
		flags.AddFlag(f)
	})
}

// BatchFlags declares the flags of a command that reads many exports, and returns what reads them.
func BatchFlags(flags *pflag.FlagSet) func() session.Batch {
	keepGoing := flags.Bool("keep-going", false, "report the other exports when one is bad; the exit code is still 1")
	var memory *flagtype.Value[int64]
	section(flags, InputSection, func(flags *pflag.FlagSet) {
		memory = flagtype.Size(flags, "memory", session.DefaultBatch.Memory,
			"read exports at the same time while they fit in this; a larger one is read alone")
	})
	return func() session.Batch { return session.Batch{KeepGoing: *keepGoing, Memory: memory.Is} }
}

func metricFlag(flags *Flags) *flagtype.Value[steps.Metric] {
	return flagtype.Enum(flags.FlagSet, "metric", steps.DefaultMetric,
		"what to measure of each instance", steps.Metrics)
}

// onlyCPUOnlyCountsWaits is for a command that measures one metric.
func onlyCPUOnlyCountsWaits(flags *Flags, metric *flagtype.Value[steps.Metric]) {
	flags.unusedWhen(func() bool { return metric.Is != steps.CPUOnly },
		"of the metrics, only cpu_only depends on it", "blocked-after")
}

// NamesFlag has no default, since that depends on who reads.
func NamesFlag(flags *pflag.FlagSet) *flagtype.Value[symbol.Naming] {
	return flagtype.OptionalEnum(flags, "names",
		"kernel names; people get distinct ones by default, and CSV, TSV and JSON short ones", symbol.Namings)
}

// ClassFlag is for a command that groups kernels by class.
func ClassFlag(flags *pflag.FlagSet) *[]classes.Override {
	overrides := new([]classes.Override)
	flagtype.Repeatable(flags, "class", "REGEX=NAME", "put the kernels that match into this class; repeatable",
		overrides, parseClass)
	return overrides
}

func parseClass(text string) ([]classes.Override, error) {
	pattern, name, err := parseNaming(text, "'flux|advec=hydro'")
	if err != nil {
		return nil, err
	}
	name = strings.TrimSpace(name)
	if name == "" {
		return nil, errors.New("write the name of the class after the =")
	}
	return []classes.Override{{Pattern: pattern, Class: name}}, nil
}

// CommFlag is for a command that tells communication from compute.
func CommFlag(flags *pflag.FlagSet) *flagtype.Value[*regexp.Regexp] {
	return flagtype.Regexp(flags, "comm",
		"kernels that are communication, beside those whose name begins with nccl")
}

// AsFlag is for a command that tells the ranks of a job from repeated runs.
func AsFlag(flags *pflag.FlagSet, usage string) *flagtype.Value[jobs.As] {
	return flagtype.Enum(flags, "as", jobs.Auto, usage, jobs.Choices)
}

// oneJobFlag is for a command that takes several exports only if they are a job.
func oneJobFlag(flags *Flags) *flagtype.Value[jobs.As] {
	return flagtype.Enum(flags.FlagSet, "as", jobs.Auto,
		"job takes several exports as the ranks of one, whatever they show", []jobs.As{jobs.Auto, jobs.OneJob})
}

// MergeFlag declares --merge-processes.
func MergeFlag(flags *pflag.FlagSet) *bool {
	return flags.Bool("merge-processes", false, "treat the processes on one physical GPU as one")
}

// perStepFlag is for a command whose tables have totals.
func perStepFlag(flags *Flags) {
	flags.BoolVar(&flags.perStep, "per-step", false,
		"keep the loop's whole steps, and divide the totals by their number")
}
