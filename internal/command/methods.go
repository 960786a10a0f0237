package command

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/table"
)

var methodsTable = func() *table.Def[fact] {
	def := *factsTable
	def.Name, def.Title, def.Doc = "methods", "Method", "Hardware, versions, settings and your own facts, a row each."
	return &def
}()

// Method is what a methods text says beyond what the exports do.
type Method struct {
	// Metrics are the columns to define.
	Metrics []table.Column
	// Facts are the user's, as "name=value", and Steps says what was done to the data.
	Facts, Steps []string
}

// FindMetric finds a column by name among all commands', those of steps and ranges first.
func FindMetric(name string) (table.Column, error) {
	schemas := []*table.Schema{&linkedRanges.named.Schema, &stepsTable.Schema, &idleGPUsTable.Schema, &utilTable.Schema, &stepSummaryTable.Schema,
		&comparisonTable.Schema, &ranksTable.Schema, &kernelsTable.Schema, &transfersTable.Schema, &peaksTable.Schema, &sweepTable.Schema}
	var names []string
	for _, s := range schemas {
		if k, err := s.Find(name); err == nil {
			return s.Columns[k], nil
		}
		for _, c := range s.Columns {
			names = append(names, c.Name)
		}
	}
	return table.Column{}, fmt.Errorf("no metric %q; did you mean %q?", name, human.Nearest(name, names))
}

var methodsCommand = &Command{
	Name: "methods", Args: "[FILE...]", Short: "A methods paragraph and table: hardware, versions, definitions and caveats",
	Long:    "An export cannot know your seed or your packages' versions: give those with --fact.",
	Example: "nsysq methods report.sqlite --fact seed=0 --fact PyTorch=2.5.1 -o methods.tex",
	Tables:  []*table.Schema{&methodsTable.Schema},
	Whole: func(flags *pflag.FlagSet) Runner {
		metrics := flags.StringSlice("metrics", []string{"wall", "busy", "cpu_only", "elapsed"}, "define these `COLUMNS`")
		facts := flags.StringArray("fact", nil, "add `NAME=VALUE` to the table; repeatable")
		return func(s *Session, args []string) (*table.Result, error) {
			method := Method{Facts: *facts}
			for _, name := range *metrics {
				column, err := FindMetric(name)
				if method.Metrics = append(method.Metrics, column); err != nil {
					return nil, UsageError{err}
				}
			}
			return Methods(s, args, method)
		}
	},
}

type described struct {
	facts    []fact
	warnings []diag.Remark
}

func describe(c *Capture) (described, error) {
	return described{captureFacts(c), c.AllWarnings()}, nil
}

// Methods writes the methods text for some exports.
func Methods(s *Session, args []string, method Method) (*table.Result, error) {
	for _, text := range method.Facts {
		if name, _, found := strings.Cut(text, "="); !found || name == "" {
			return nil, Usagef("write the fact %q as NAME=VALUE, such as seed=0", text)
		}
	}
	names, err := s.Resolve(args)
	if err != nil {
		return nil, err
	}
	var all []described
	if _, err := ForEach(s, nil, names, Needs{Parts: factParts}, describe, func(_ string, d described) { all = append(all, d) }); err != nil {
		return nil, err
	}
	return methodsResult(s, names, all, method), nil
}

// MethodsOf is Methods for an export that is loaded already, with its OS calls, stalls and allocations.
func MethodsOf(s *Session, c *Capture, method Method) *table.Result {
	d, _ := describe(c)
	return methodsResult(s, []string{c.Name}, []described{d}, method)
}

func methodsResult(s *Session, names []string, all []described, method Method) *table.Result {
	result := &table.Result{Command: "methods"}
	facts, value := slices.Clone(all[0].facts), map[string]string{}
	for i := range facts {
		var values []string
		for _, d := range all {
			if v := d.facts[i].value; v != "" && !slices.Contains(values, v) {
				values = append(values, v)
			}
		}
		facts[i].value = strings.Join(values, "; ")
		value[facts[i].key] = human.List(values, len(values))
	}
	facts = append(facts, fact{"nsysq", "nsysq", s.Version})
	var own []string
	for _, text := range method.Facts {
		name, given, _ := strings.Cut(text, "=")
		facts, own = append(facts, fact{name, name, given}), append(own, name+" = "+given)
	}
	clause := func(format, key string) string {
		if value[key] == "" {
			return ""
		}
		return fmt.Sprintf(format, value[key])
	}
	paragraph := "The program was profiled with NVIDIA Nsight Systems" + clause(" (exported by version %s)", "nsys") + clause(" on %s", "gpu") + clause(" with driver %s", "driver") +
		clause(", which supports CUDA %s", "cuda") + "." + clause(" The host's CPU was %s.", "cpu") + clause(" Its operating system was %s.", "os") + clause(" The capture holds %s.", "traced")
	if len(own) > 0 {
		paragraph += " Further settings: " + human.List(own, len(own)) + "."
	}
	paragraph += fmt.Sprintf(" The export was analysed with nsysq (version %s), which attributes a kernel, copy or memset to the NVTX ranges in which it was launched, whenever it ran", s.Version)
	paragraph += map[string]string{"auto": "; launches by PyTorch's autograd threads also count for the main thread's ranges.",
		"thread": "; a range sees only its own thread's launches.", "process": "; a range sees the launches of every thread of its process."}[s.Reading.scope.Is]
	if selection := s.Reading.describe(); selection != "" {
		paragraph += " Only this part was analysed: " + selection + "."
	}
	result.Text = []string{strings.Join(append([]string{paragraph + " All times include the profiler's overhead."}, method.Steps...), " ")}
	var definitions []string
	for _, c := range method.Metrics {
		definitions = append(definitions, c.Title+": "+strings.ToLower(c.Doc[:1])+c.Doc[1:])
	}
	if len(definitions) > 0 {
		result.Text = append(result.Text, "Definitions. "+strings.Join(definitions, " "))
	}
	var caveats []string
	for i, d := range all {
		for _, w := range d.warnings {
			// The first sentence says what happened to the numbers; the rest is advice to the author.
			caveat, _, _ := strings.Cut(w.Message, ". ")
			if caveat = strings.TrimSuffix(caveat, ".") + "."; len(all) > 1 {
				caveat = filepath.Base(names[i]) + ": " + caveat
			}
			caveats = append(caveats, caveat)
		}
		if len(all) > 1 {
			d.warnings = From(names[i], d.warnings)
		}
		result.Warnings = append(result.Warnings, d.warnings...)
	}
	if len(caveats) > 0 {
		result.Text = append(result.Text, "Caveats. "+strings.Join(caveats, " "))
	}
	result.Tables = []*table.Table{methodsTable.Of(facts)}
	if len(own) == 0 {
		result.Hints = []string{"An export cannot know your seed or your packages' versions; add them with --fact NAME=VALUE."}
	}
	return result
}
