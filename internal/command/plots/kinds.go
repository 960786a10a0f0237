package plots

import (
	"slices"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/figure"
	"github.com/nsysq/nsysq/internal/table"
)

// Kind is a figure. It takes the flags of the command with the same name.
type Kind struct {
	Name, Short string
	draw        func(*table.Result, figure.Options) (*figure.Figure, error)
	// presets are flags of the command that the figure needs, unless the user gives them.
	presets map[string]string
	// choosesMetric is set if the command gives every metric, and the figure draws one.
	choosesMetric bool
	// hasPanels is set if the user may choose those, and logarithmic axes.
	hasPanels bool
	// barsOf names the table of which --top rows are drawn.
	barsOf string
	// unused are the flags that change nothing in the figure, for the reason in shows.
	unused []string
	shows  string
	// refuses is a flag with which the command's tables would be others, or "".
	refuses string
	// terms are what a methods text must define for it, as the titles of columns.
	terms []string
}

// Kinds lists them.
var Kinds = []Kind{
	{
		Name:   "ranges",
		Short:  "Each range's wall time and GPU span, in their parts",
		draw:   figure.Ranges,
		terms:  []string{"Range", "Wall", "GPU busy", "GPU span", "CPU only", "Overlap", "Stalled"},
		barsOf: "ranges",
	},
	{
		Name:   "idle",
		Short:  "Idle time by cause, or with --by range by range and cause",
		draw:   figure.Idle,
		terms:  []string{"GPU busy", "Cause"},
		barsOf: "idle_ranges",
		unused: []string{"min", "gpu-min", "cpu-min", "comm"},
		shows:  "all idle time, and nothing else",
	},
	{
		Name:    "kernels",
		Short:   "Kernel time by class and precision, with and without tensor cores",
		draw:    figure.Kernels,
		terms:   []string{"Class", "Kernel"},
		presets: map[string]string{"by": "class"},
		unused:  []string{"names"},
		shows:   "classes",
		refuses: "each",
	},
	{
		Name:   "path",
		Short:  "The critical path, as a whole and by range",
		draw:   figure.Path,
		terms:  []string{"On the path"},
		unused: []string{"names"},
		shows:  "ranges",
	},
	{
		Name:   "variants",
		Short:  "A stacked bar per variant, of what a step is made of",
		draw:   figure.Variants,
		terms:  []string{"GPU busy", "Cause"},
		unused: []string{"top", "metric", "name"},
		shows:  "all parts of the GPU's time",
	},
	{
		Name:          "steps",
		Short:         "Each step's time, with the warm-up marked",
		draw:          figure.Steps,
		terms:         []string{"CI low"},
		choosesMetric: true,
		unused:        []string{"top"},
		shows:         "every step",
	},
	{
		Name:    "util",
		Short:   "Kernel, copy and busy shares over time",
		draw:    figure.Utilisation,
		terms:   []string{"GPU busy"},
		presets: map[string]string{"windows": "100"},
		unused:  []string{"top"},
		shows:   "every window",
	},
	{
		Name:   "timeline",
		Short:  "Ranges, GPU work and gaps in the selected window",
		draw:   figure.Timeline,
		terms:  []string{"Range", "Cause"},
		unused: []string{"top"},
		shows:  "the lanes that --depth, --threads and --streams choose",
	},
	{
		Name:   "compare",
		Short:  "The change in cost of each row, with its interval",
		draw:   figure.Comparison,
		terms:  []string{"Ratio"},
		barsOf: "compare",
		unused: []string{"unit"},
		shows:  "percentages",
	},
	{
		Name:      "sweep",
		Short:     "Time per step, and the --panels that you choose, against a parameter",
		draw:      figure.Sweep,
		terms:     []string{"CI low", "GPU busy"},
		presets:   map[string]string{"metric": "period"},
		hasPanels: true,
		unused:    []string{"top"},
		shows:     "every value",
	},
	{
		Name:   "ranks",
		Short:  "A heat map of how long the others waited for each rank in each step",
		draw:   figure.Ranks,
		terms:  []string{"Waiting"},
		unused: []string{"top", "min-share"},
		shows:  "every rank in every step",
	},
	{
		Name:    "whatif",
		Short:   "The gain against the factor, for each --faster or for the changes worth trying",
		draw:    figure.WhatIf,
		terms:   []string{"Gain"},
		presets: map[string]string{"curve": "true"},
		unused:  []string{"top", "unit"},
		shows:   "shares of the run",
	},
}

// Names lists the kinds' names.
func Names() []string {
	var names []string
	for _, k := range Kinds {
		names = append(names, k.Name)
	}
	return names
}

// Find finds a kind by a name that a user typed.
func Find(name string) (Kind, error) {
	if err := human.Choose("kind", name, Names()); err != nil {
		return Kind{}, err
	}
	return Kinds[slices.Index(Names(), name)], nil
}
