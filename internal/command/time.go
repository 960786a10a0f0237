package command

import (
	"github.com/nsysq/nsysq/internal/analysis/calls"
	"github.com/nsysq/nsysq/internal/analysis/kernels"
	"github.com/nsysq/nsysq/internal/analysis/ranges"
	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/session"
)

// This file has the commands that ask: where did the time go?

var summaryCommand = &Command{
	Name:     "summary",
	Args:     "[FILE...]",
	Short:    "One screen: the step, the hardware, where the time went, and the worst findings",
	Example:  "nsysq report.sqlite\nnsysq summary report.sqlite --table capture",
	Tables:   answer.SummaryTables,
	UsesLoop: true,
	Declare:  declareSummary,
}

func declareSummary(flags *Flags) Runner {
	comm := CommFlag(flags.FlagSet)
	merge := MergeFlag(flags.FlagSet)
	naming := NamesFlag(flags.FlagSet)
	overrides := ClassFlag(flags.FlagSet)
	return ofEach(flags, func(s *session.Session) (answer.Question, error) {
		return answer.Summary{
			Comm:           comm.Is,
			MergeProcesses: *merge,
			Naming:         naming.Or(s.Naming()),
			Classes:        *overrides,
		}, nil
	})
}

var errSingleEvents = diag.Usagef("--per-step divides totals, and --each lists single events; choose one")

var rangesCommand = &Command{
	Name:  "ranges",
	Args:  "[FILE...]",
	Short: "GPU time, CPU-only time and idle time of each NVTX range",
	Long: "A range owns the GPU work that was launched inside it, whenever that work ran. " +
		"GPU busy is the time in which that work ran, and Wall is how long the range was open on the CPU.",
	Example: "nsysq ranges report.sqlite\nnsysq ranges --tree\nnsysq ranges --each --name '^step$' -o steps.csv",
	Tables:  answer.RangesTables,
	Declare: declareRanges,
}

func declareRanges(flags *Flags) Runner {
	each := flags.Bool("each", false, "a row per instance")
	tree := flags.Bool("tree", false, "a row per call path, indented, with self time")
	by := flagtype.Several(flags.FlagSet, "by", "also tell instances apart by what NVTX attached", "payload", "category")
	name := flagtype.Regexp(flags.FlagSet, "name", "only the rows whose name matches")
	domain := flagtype.Text(flags.FlagSet, "domain", "NAME", `only the rows of this domain; "" is the default one`)
	link := flags.Bool("link-backward", false,
		"count a backward operator's GPU work under the ranges around its forward operator")
	perStepFlag(flags)
	return ofEach(flags, func(*session.Session) (answer.Question, error) {
		q := answer.Ranges{
			Filter:       ranges.Filter{Name: name.Is, Domain: domain.Pointer()},
			LinkBackward: *link,
			Split:        ranges.Split{Payload: by("payload"), Category: by("category")},
		}
		switch {
		case *each && *tree:
			return nil, diag.Usagef("--each and --tree are different views; choose one")
		case flags.Changed("by") && (*each || *tree):
			return nil, diag.Usagef("--by, --each and --tree are different views; choose one")
		case flags.Changed("by"):
			q.View = answer.ByAnnotation
		case *each && flags.perStep:
			return nil, errSingleEvents
		case *each:
			q.View = answer.ByInstance
		case *tree:
			q.View = answer.ByPath
		}
		return q, nil
	})
}

var kernelsCommand = &Command{
	Name:  "kernels",
	Args:  "[FILE...]",
	Short: "Time, class and launch configuration of each kernel",
	Long:  "A kernel's class, its precision and whether it uses tensor cores are read from its name.",
	Example: "nsysq kernels report.sqlite\nnsysq kernels --by class\nnsysq kernels --by range --names base\n" +
		"nsysq kernels --each --within backward -o launches.csv",
	Tables:  answer.KernelsTables,
	Declare: declareKernels,
}

func declareKernels(flags *Flags) Runner {
	by := flagtype.Several(flags.FlagSet, "by", "rows by class in place of name, by innermost owner too, or both",
		"class", "range")
	each := flags.Bool("each", false, "a row per launch: call, queue and kernel time, with the owning range")
	naming := NamesFlag(flags.FlagSet)
	name := flagtype.Regexp(flags.FlagSet, "name", "only the kernels whose name matches, in any of its forms")
	overrides := ClassFlag(flags.FlagSet)
	perStepFlag(flags)

	flags.unusedWhen(func() bool { return *each }, "--each lists single launches, each with its range", "by")
	flags.countsNoWaits()
	flags.rangesUnusedWhen(func() bool { return !by("range") && !*each },
		"ranges play no part here without --by range, --each or --within")
	return ofEach(flags, func(s *session.Session) (answer.Question, error) {
		if *each && flags.perStep {
			return nil, errSingleEvents
		}
		options := kernels.Options{
			Naming:  naming.Or(s.Naming()),
			ByClass: by("class"),
			ByRange: by("range"),
			Name:    name.Is,
			Classes: *overrides,
		}
		return answer.Kernels{Options: options, Each: *each}, nil
	})
}

var graphsCommand = &Command{
	Name:  "graphs",
	Args:  "[FILE]",
	Short: "Time and launch cost of each CUDA graph, and the ranges that its nodes were captured in",
	Long: "By default nsys records each replay of a graph as one op. With --cuda-graph-trace=node it records the nodes, " +
		"and this then also gives the idle time inside a graph, and its time by range.",
	Example: "nsysq graphs report.sqlite\nnsysq graphs --table graph_ranges --per-step",
	Tables:  answer.GraphsTables,
	Declare: declareGraphs,
}

func declareGraphs(flags *Flags) Runner {
	perStepFlag(flags)
	flags.countsNoWaits()
	return ofOne(always(answer.Graphs{}))
}

var transfersCommand = &Command{
	Name:    "transfers",
	Args:    "[FILE...]",
	Short:   "Bytes, time and bandwidth of copies, and how much kernels hide them",
	Example: "nsysq transfers report.sqlite",
	Tables:  answer.TransfersTables,
	Declare: declareTransfers,
}

func declareTransfers(flags *Flags) Runner {
	perStepFlag(flags)
	flags.countsNoWaits()
	return ofEach(flags, always(answer.Transfers{}))
}

var callsCommand = &Command{
	Name:    "calls",
	Args:    "[FILE]",
	Short:   "CPU time of each CUDA and MPI call, how much of it was waiting, and the GPU work it launched",
	Example: "nsysq calls report.sqlite\nnsysq calls --os",
	Tables:  answer.CallsTables,
	Declare: declareCalls,
}

func declareCalls(flags *Flags) Runner {
	os := flags.Bool("os", false, "OS calls in place of CUDA and MPI calls")
	perStepFlag(flags)

	flags.unusedWhen(func() bool { return *os }, "it applies to CUDA calls", "blocked-after")
	flags.usesNoRanges()
	return ofOne(func(*session.Session) (answer.Question, error) {
		return answer.Calls{Options: calls.Options{OS: *os}}, nil
	})
}

var linesCommand = &Command{
	Name:  "lines",
	Args:  "[FILE]",
	Short: "GPU time, CUDA call time and peak memory per source line or function",
	Long: "Places come from ranges whose name carries file:line (examples/nvtx_lines.py makes them for Python), " +
		"from OpenACC's records (nsys profile --trace=cuda,openacc), " +
		"or from CUDA backtraces (nsys profile --cudabacktrace=all, with CPU sampling on), which give functions.",
	Example: "nsysq lines report.sqlite --source .",
	Tables:  answer.LinesTables,
	Declare: declareLines,
}

func declareLines(flags *Flags) Runner {
	folder := flags.String("source", "", "show the lines' text from the files in this `DIR`")

	flags.countsNoWaits()
	return ofOne(func(s *session.Session) (answer.Question, error) {
		return answer.Lines{Source: answer.SourceIn(s, *folder)}, nil
	})
}

var memoryCommand = &Command{
	Name:  "memory",
	Args:  "[FILE]",
	Short: "Peak memory per GPU and per range, and what was never freed",
	Long: "It needs a capture made with --cuda-memory-usage=true. " +
		"It sees CUDA's allocations: a framework's caching allocator holds its tensors inside those.",
	Example: "nsysq memory report.sqlite",
	Tables:  answer.MemoryTables,
	Declare: declareMemory,
}

func declareMemory(flags *Flags) Runner {
	flags.countsNoWaits()
	return ofOne(always(answer.Memory{}))
}
