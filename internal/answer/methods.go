package answer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/comm"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// Methods asks for a methods text. It holds what that says beyond what the exports do.
type Methods struct {
	// Terms are the titles of the columns that a document shows. Those that a reader needs defined are.
	Terms []string
	// Metrics are defined in any case.
	Metrics []table.Column
	Facts   []Fact
	// Results says how each result of a document was made. If it is nil, the session's own settings are described.
	Results []Result
	// LeavesOutWarmUp says that the first of those is also shown without warm-up, even without --skip.
	LeavesOutWarmUp bool
}

// Result is how a table, figure or number was made.
type Result struct {
	session.Treatment
	// Skip is the warm-up that it leaves out. A verdict leaves out some that its settings do not ask for.
	Skip loop.Skip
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
var MethodsTables = []*table.Schema{&methodsTable.Schema, &setupsTable.Schema}

var methodsTable = table.Define(
	table.Schema{
		Name:  "methods",
		Title: "Method",
		Doc:   "Hardware, versions, settings and your own facts, a row each.",
		Brief: "item value",
	},
	itemFields,
)

type setupRow struct {
	source string
	item
}

var setupsTable = table.Define(
	table.Schema{Name: "captures", Title: "Each capture", Doc: "Those items for each export, as recorded."},
	table.Fields(table.As(table.Source, func(r *setupRow) table.Value { return table.Str(r.source) })),
	table.Within(func(r *setupRow) *item { return &r.item }, itemFields...),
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

// TitleOfMetric is that of the column with a metric's name, or "".
func TitleOfMetric(name string) string {
	column, _ := FindMetric(name)
	return column.Title
}

// described is what is kept of one export.
type described struct {
	member
	setup setup
	// options are the capture's settings in words, and duration its length.
	options  []string
	duration int64
	machine  machineUse
	// hasAutograd is set if PyTorch's backward pass has threads of its own.
	hasAutograd bool
	// loop is nil without one.
	loop            *session.LoopUse
	warnings, notes diag.List
}

func (q Methods) describe(c *session.Capture) (described, error) {
	d := described{
		member:      memberOf(c, nil),
		setup:       setupOf(c.Facts),
		options:     settingsInWords(&c.Trace.Info),
		duration:    c.Trace.Info.Duration,
		machine:     machineUseOf(c.Facts),
		hasAutograd: diag.ThreadNames(c.Facts, c.Helpers) != "",
		warnings:    diag.AllWarnings(c.Model),
		notes:       SelectionNotes(c),
	}
	if q.Results != nil {
		return d, nil
	}
	l, err := loopIfAny(c)
	if l != nil && !l.Minor {
		if q.LeavesOutWarmUp {
			l = l.Steady(c.Steps.Skip)
		}
		d.loop = new(c.UseOf(l))
	}
	return d, session.About(c.Name, err)
}

// Needs says what an export must be loaded with.
func (Methods) Needs() session.Needs {
	return session.Needs{Parts: setupParts | comm.Parts | loop.Parts}
}

// Of answers for the exports with those names.
func (q Methods) Of(s *session.Session, names []string) (*table.Result, error) {
	var all []described
	_, err := session.ForEach(s, names, session.Work[described]{
		Batch:   session.DefaultBatch,
		Needs:   q.Needs(),
		Compute: q.describe,
		Use:     func(_ string, export described) { all = append(all, export) },
	})
	if err != nil {
		return nil, err
	}
	return q.present(s, all), nil
}

// OfLoaded answers for one export that is loaded already.
func (q Methods) OfLoaded(s *session.Session, c *session.Capture) (*table.Result, error) {
	export, err := q.describe(c)
	if err != nil {
		return nil, err
	}
	return q.present(s, []described{export}), nil
}

func (q Methods) present(s *session.Session, exports []described) *table.Result {
	result := &table.Result{}
	var notes noteSet
	var details []setupRow
	own := Result{Treatment: session.Treatment{Settings: s.Settings}, Skip: s.Settings.Steps.Skip}
	for i := range exports {
		export := &exports[i]
		notes.add(s.Title(export.name), export.notes)
		if len(exports) > 1 {
			result.Warnings.Add(export.warnings.From(export.name)...)
		} else {
			result.Warnings.Add(export.warnings...)
		}
		for _, one := range export.setup.items() {
			details = append(details, setupRow{export.name, one})
		}
		if export.loop != nil {
			own.Loops = append(own.Loops, *export.loop)
		}
	}
	size := sizeOfRuns(s, exports)
	if q.Results == nil {
		own.OfRuns = len(size) > 2 // two are the sides of a comparison, and more may be repeats
		q.Results = []Result{own}
	}
	if q.LeavesOutWarmUp && !q.Results[0].Skip.Given {
		steady := Result{Treatment: q.Results[0].Treatment, Skip: loop.Skip{Auto: true, Given: true}}
		q.Results = append(slices.Clone(q.Results), steady)
	}
	text := methodsText{Methods: q, exports: exports, size: size}
	paragraphs, leftOut := text.paragraphs()
	result.Text = paragraphs
	result.Notes = append(notes.list(), leftOut...)
	captures := setupsTable.Of(details)
	captures.Quiet = true
	result.Tables = []*table.Table{text.tabulate(s), captures}
	if len(q.Facts) == 0 {
		result.UsageHints = []string{
			"An export cannot know your seed or your packages' versions; add them with --fact NAME=VALUE.",
		}
	}
	return result
}

// tabulate gives programs every item as it is recorded, and people those that are known, in words.
func (m methodsText) tabulate(s *session.Session) *table.Table {
	joined := m.joinedSetup(func(values []string) string { return strings.Join(values, "; ") })
	if s.ForPeople {
		joined.length = m.lengths()
		joined.settings = m.options()
	}
	items := append(joined.items(), item{"nsysq", "nsysq", &s.Version})
	for _, fact := range m.Facts {
		items = append(items, item{fact.Name, fact.Name, &fact.Value})
	}
	if s.ForPeople {
		items = slices.DeleteFunc(items, func(one item) bool { return *one.value == "" })
	}
	return methodsTable.Of(items)
}

func (m methodsText) joinedSetup(join func(values []string) string) setup {
	var setups []setup
	for _, export := range m.exports {
		setups = append(setups, export.setup)
	}
	return joinSetups(setups, join)
}

// lengths runs from the shortest capture to the longest.
func (m methodsText) lengths() string {
	var durations []int64
	for _, export := range m.exports {
		if export.duration > 0 {
			durations = append(durations, export.duration)
		}
	}
	return fromTo(durations, human.Duration)
}

// options marks the settings that only some captures have.
func (m methodsText) options() string {
	counts := map[string]int{}
	for _, export := range m.exports {
		for _, option := range export.options {
			counts[option]++
		}
	}
	var words []string
	for _, option := range slices.Sorted(maps.Keys(counts)) {
		if counts[option] < len(m.exports) {
			option += " (in some captures)"
		}
		words = append(words, option)
	}
	return strings.Join(words, "; ")
}
