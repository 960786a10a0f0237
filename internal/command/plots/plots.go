// Package plots pairs each kind of figure with the command whose tables it draws.
package plots

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/figure"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// Kind is a kind of figure.
type Kind struct {
	// Name is also that of the command.
	Name, Short string
	draw        func(*table.Result, figure.Options) (*figure.Figure, error)
	// defaults are flags of the command that the figure needs, as name and value.
	defaults []string
	// unused are the flags that change nothing in the figure, for the reason in shows.
	unused []string
	shows  string
}

// Kinds lists them.
var Kinds = []Kind{
	{Name: "ranges", Short: "Each range's wall time and GPU span, in their parts", draw: figure.Ranges},
	{Name: "idle", Short: "Idle time by cause, or with --by range by range and cause", draw: figure.Idle,
		unused: []string{"min", "gpu-min", "cpu-min", "comm"}, shows: "all idle time, and nothing else"},
	{Name: "steps", Short: "Each step's time, with the warm-up marked", draw: figure.Steps,
		unused: []string{"top"}, shows: "every step"},
	{Name: "util", Short: "Kernel, copy and busy shares over time", draw: figure.Utilisation,
		defaults: []string{"windows", "100"}, unused: []string{"top"}, shows: "every window"},
	{Name: "timeline", Short: "Ranges, GPU work and gaps in the selected window", draw: figure.Timeline,
		unused: []string{"top"}, shows: "the lanes that --depth, --threads and --streams choose"},
	{Name: "compare", Short: "The shift in cost of each row, with its interval", draw: figure.Comparison,
		unused: []string{"unit"}, shows: "percentages"},
	{Name: "sweep", Short: "Time per step, throughput and utilisation against a parameter", draw: figure.Sweep,
		unused: []string{"top"}, shows: "every value"},
	{Name: "ranks", Short: "A heat map of how long the others waited for each rank in each step", draw: figure.Ranks,
		defaults: []string{"skip", "0"}, unused: []string{"top", "min-share"}, shows: "every rank in every step"},
}

// Names lists the kinds' names.
func Names() (names []string) {
	for _, k := range Kinds {
		names = append(names, k.Name)
	}
	return names
}

func parseWidth(text string) (float64, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if points, ok := map[string]float64{"single": figure.SingleColumn, "double": figure.DoubleColumn}[text]; ok {
		return points, nil
	}
	for unit, points := range map[string]float64{"in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "pt": 1} {
		if number, ok := strings.CutSuffix(text, unit); ok {
			if x, err := strconv.ParseFloat(strings.TrimSpace(number), 64); err == nil && x*points >= 200 && x*points <= 2000 {
				return x * points, nil
			}
		}
	}
	return 0, errors.New("write single, double, or a length from 7.1cm to 70cm")
}

// Bind declares the flags of the command and of the figure, and returns the function that draws it.
func (k Kind) Bind(flags *pflag.FlagSet) func(s *command.Session, args []string) (*table.Result, *figure.Figure, error) {
	width := flagtype.New(flags, "width", "WIDTH", "single", "single or double column, or a length such as 12cm", parseWidth)
	top := flagtype.Count(flags, "top", "10", "the most bars; 0 is all", 0, math.MaxInt)
	unit := flagtype.Choice(flags, "unit", "", "unit of durations", render.Units...)
	if k.Name == "steps" {
		flagtype.Choice(flags, "metric", "elapsed", "what to draw of each step", steps.MetricNames...)
	}
	run := command.Find(k.Name).Bind(flags)
	for i := 0; i < len(k.defaults); i += 2 {
		_ = flags.Lookup(k.defaults[i]).Value.Set(k.defaults[i+1]) // a constant that parses
	}
	return func(s *command.Session, args []string) (*table.Result, *figure.Figure, error) {
		result, err := run(s, args)
		if err != nil {
			return nil, nil, err
		}
		o := figure.Options{Width: width.Is, Unit: unit.Is, Top: min(cmp.Or(top.Is, mostBars), mostBars)}
		// The metric is the figure's flag for steps, and the command's for compare and sweep.
		if metric := flags.Lookup("metric"); metric != nil && !comparesKernels(flags) {
			o.Metric = metric.Value.(*flagtype.Value[string]).Is
		}
		f, err := k.draw(result, o)
		if errors.Is(err, figure.ErrNothing) {
			why := "`nsysq " + k.Name + "` shows what the export has"
			if len(result.Warnings) > 0 {
				why = result.Warnings[0].Message
			}
			err = fmt.Errorf("%s: %w; %s", strings.Join(result.Inputs, ", "), err, why)
		}
		result.Notes = append(result.Notes, k.notes(flags, result, o)...)
		return result, f, err
	}
}

// mostBars is as many as one figure holds.
const mostBars = 500

func comparesKernels(flags *pflag.FlagSet) bool {
	by := flags.Lookup("by")
	return by != nil && by.Value.(*flagtype.Value[string]).Is == "kernel"
}

// notes says which flags and rows the figure leaves out.
func (k Kind) notes(flags *pflag.FlagSet, result *table.Result, o figure.Options) []string {
	notes := command.NoEffect(flags, "the figure shows "+k.shows, k.unused...)
	hasBars := k.Name == "ranges" || k.Name == "compare" || result.Main == "idle_ranges"
	if k.Name == "idle" && !hasBars {
		notes = append(notes, command.NoEffect(flags, "without --by range, the figure shows every cause", "top")...)
	}
	if rows := result.MainTable().Len; hasBars && rows > o.Top {
		cure := "--top changes that"
		if o.Top == mostBars {
			cure = "no figure holds more"
		}
		notes = append(notes, fmt.Sprintf("The figure shows at most %d of %d rows; %s.", o.Top, rows, cure))
	}
	return notes
}
