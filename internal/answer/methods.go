package answer

import (
	"fmt"
	"strings"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Methods asks for a methods text. It holds what that says beyond what the exports do.
type Methods struct {
	// Metrics are the columns to define.
	Metrics []table.Column
	Facts   []Fact
	// Treatment has sentences on what was done to the data.
	Treatment []string
}

// Fact is something that only the user knows, such as the seed.
type Fact struct{ Name, Value string }

// ParseFact reads NAME=VALUE.
func ParseFact(text string) (Fact, error) {
	name, value, found := strings.Cut(text, "=")
	if !found || name == "" {
		return Fact{}, diag.Usagef("write the fact %q as NAME=VALUE, such as seed=0", text)
	}
	return Fact{name, value}, nil
}

// MethodsTables are those that Methods answers with.
var MethodsTables = []*table.Schema{&methodsTable.Schema}

var methodsTable = table.Define(
	table.Schema{
		Name:  "methods",
		Title: "Method",
		Doc:   "Hardware, versions, settings and your own facts, a row each.",
		Brief: "item value",
	},
	itemFields,
)

// metricTables are where FindMetric looks, in turn.
var metricTables = []*table.Schema{
	&linkedRanges.named.Schema, &stepsTable.Schema, &idleGPUsTable.Schema, &utilTable.Schema,
	&stepSummaryTable.Schema, &comparisonTable.Schema, &ranksTable.Schema, &kernelsTable.Schema,
	&transfersTable.Schema, &peaksTable.Schema, &sweepTable.Schema,
}

// FindMetric finds a column by a name that a user typed.
func FindMetric(name string) (table.Column, error) {
	var names []string
	for _, schema := range metricTables {
		if k, err := schema.Find(name); err == nil {
			return schema.Columns[k], nil
		}
		for _, column := range schema.Columns {
			names = append(names, column.Name)
		}
	}
	return table.Column{}, fmt.Errorf("no metric %q; did you mean %q?", name, human.Nearest(name, names))
}

// described is what is kept of one export.
type described struct {
	name     string
	setup    setup
	warnings diag.List
	notes    diag.List
}

func describe(c *session.Capture) described {
	return described{
		name:     c.Name,
		setup:    setupOf(c.Facts),
		warnings: diag.AllWarnings(c.Model),
		notes:    SelectionNotes(c),
	}
}

// Needs says what an export must be loaded with.
func (Methods) Needs() session.Needs { return session.Needs{Parts: setupParts} }

// Of answers for the exports with those names.
func (q Methods) Of(s *session.Session, names []string) (*table.Result, error) {
	var all []described
	_, err := session.ForEach(s, names, session.Work[described]{
		Batch:   session.DefaultBatch,
		Needs:   q.Needs(),
		Compute: func(c *session.Capture) (described, error) { return describe(c), nil },
		Use:     func(_ string, export described) { all = append(all, export) },
	})
	if err != nil {
		return nil, err
	}
	return q.present(s, all), nil
}

// OfLoaded answers for one export that is loaded already.
func (q Methods) OfLoaded(s *session.Session, c *session.Capture) *table.Result {
	return q.present(s, []described{describe(c)})
}

func (q Methods) present(s *session.Session, exports []described) *table.Result {
	result := &table.Result{}
	var setups []setup
	var caveats []string
	var notes noteSet
	for _, export := range exports {
		setups = append(setups, export.setup)
		notes.add(s.Title(export.name), export.notes)
		warnings := export.warnings
		prefix := ""
		if len(exports) > 1 {
			warnings = warnings.From(export.name)
			prefix = s.Title(export.name) + ": "
		}
		result.Warnings.Add(warnings...)
		for _, w := range warnings {
			caveats = append(caveats, prefix+w.Effect())
		}
	}
	result.Notes = notes.list()
	result.Tables = []*table.Table{q.tabulate(s, setups)}
	result.Text = []string{q.paragraph(s, setups)}
	if len(q.Metrics) > 0 {
		result.Text = append(result.Text, q.definitions())
	}
	if len(caveats) > 0 {
		result.Text = append(result.Text, "Caveats. "+strings.Join(caveats, " "))
	}
	if len(q.Facts) == 0 {
		result.Hints = []string{
			"An export cannot know your seed or your packages' versions; add them with --fact NAME=VALUE.",
		}
	}
	return result
}

func (q Methods) tabulate(s *session.Session, setups []setup) *table.Table {
	joined := joinSetups(setups, func(values []string) string { return strings.Join(values, "; ") })
	items := append(joined.items(), item{"nsysq", "nsysq", &s.Version})
	for _, fact := range q.Facts {
		items = append(items, item{fact.Name, fact.Name, &fact.Value})
	}
	return methodsTable.Of(items)
}

var scopeClauses = [...]string{
	model.Auto:    "launches by PyTorch's autograd threads also count for the main thread's ranges",
	model.Thread:  "a range sees only its own thread's launches",
	model.Process: "a range sees the launches of every thread of its process",
}

func (q Methods) paragraph(s *session.Session, setups []setup) string {
	all := func(values []string) string { return human.List(values, len(values)) }
	setup := joinSetups(setups, all)
	var facts []string
	for _, fact := range q.Facts {
		facts = append(facts, fact.Name+" = "+fact.Value)
	}
	parts := []string{
		"The program was profiled with NVIDIA Nsight Systems",
		ifRecorded(" (exported by version %s)", setup.nsys),
		ifRecorded(" on %s", setup.gpu),
		ifRecorded(" with driver %s", setup.driver),
		ifRecorded(", which supports CUDA %s", setup.cuda),
		".",
		ifRecorded(" The host's CPU was %s.", setup.cpu),
		ifRecorded(" Its operating system was %s.", setup.os),
		ifRecorded(" The capture holds %s.", setup.traced),
		ifRecorded(" Further settings: %s.", all(facts)),
		fmt.Sprintf(" The export was analysed with nsysq (version %s), which attributes a kernel, copy or memset to "+
			"the NVTX ranges in which it was launched, whenever it ran; %s.",
			s.Version, scopeClauses[s.Settings.Scope]),
		ifRecorded(" Only this part was analysed: %s.", s.Settings.Selected),
		" All times include the profiler's overhead.",
		ifRecorded(" %s", strings.Join(q.Treatment, " ")),
	}
	return strings.Join(parts, "")
}

func (q Methods) definitions() string {
	sentences := []string{"Definitions."}
	for _, column := range q.Metrics {
		sentences = append(sentences, column.Title+": "+strings.ToLower(column.Doc[:1])+column.Doc[1:])
	}
	return strings.Join(sentences, " ")
}
