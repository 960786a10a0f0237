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
	"github.com/nsysq/nsysq/internal/figure"
	"github.com/nsysq/nsysq/internal/flagtype"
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
}

// Kinds lists them.
var Kinds = []Kind{
	{"ranges", "Each range's wall time and GPU span, in their parts", figure.Ranges, nil},
	{"idle", "Idle time by cause, or with --by range by range and cause", figure.Idle, nil},
	{"steps", "Each step's time, with the warm-up marked", figure.Steps, nil},
	{"util", "Kernel, copy and busy shares over time", figure.Utilisation, []string{"windows", "100"}},
	{"timeline", "Ranges, GPU work and gaps in the selected window", figure.Timeline, nil},
	{"compare", "The shift in cost of each row, with its interval", figure.Comparison, nil},
	{"sweep", "Time per step, throughput and utilisation against a parameter", figure.Sweep, nil},
	{"ranks", "A heat map of how long the others waited for each rank in each step", figure.Ranks, []string{"skip", "0"}},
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
	metric := &flagtype.Value[string]{}
	if k.Name == "steps" {
		metric = flagtype.Choice(flags, "metric", "elapsed", "what to draw of each step", steps.MetricNames...)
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
		o := figure.Options{Width: width.Is, Unit: unit.Is, Top: min(cmp.Or(top.Is, 500), 500), Metric: metric.Is}
		f, err := k.draw(result, o)
		if errors.Is(err, figure.ErrNothing) {
			why := "`nsysq " + k.Name + "` shows what the export has"
			if len(result.Warnings) > 0 {
				why = result.Warnings[0].Message
			}
			err = fmt.Errorf("%s: %w; %s", strings.Join(result.Inputs, ", "), err, why)
		}
		if rows := result.MainTable().Len; rows > o.Top && (k.Name == "ranges" || k.Name == "compare" || result.Main == "idle_ranges") {
			result.Notes = append(result.Notes, fmt.Sprintf("The figure shows at most %d of %d rows; --top changes that.", o.Top, rows))
		}
		return result, f, err
	}
}
