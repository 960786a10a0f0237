// Package plots joins each kind of figure to the command whose tables it draws.
package plots

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/compare"
	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/analysis/sweep"
	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/figure"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// A figure has usualBars unless the user says otherwise, and holds mostBars.
const usualBars, mostBars = 10, 500

// Drawer answers for a command's arguments with its result and the figure of that.
type Drawer func(s *session.Session, args []string) (*table.Result, *figure.Figure, error)

// Bind declares the figure's and the command's flags, and returns the function that draws.
func (k Kind) Bind(flags *pflag.FlagSet) Drawer {
	width := flagtype.Width(flags, "single", "single or double column, or a length such as 12cm")
	top := flagtype.Count(flags, "top", usualBars, "the most bars; 0 is all", 0, math.MaxInt)
	unit := flagtype.Choice(flags, "unit", "unit of durations", render.Units...)
	if k.choosesMetric {
		flagtype.Enum(flags, "metric", steps.Period, "what to draw of each step", steps.Metrics)
	}
	layOut := func(*figure.Options) {}
	if k.hasPanels {
		layOut = panelFlags(flags)
	}
	run := command.Find(k.Name).Bind(flags)
	for name, value := range k.presets {
		// Unlike the set's own method, this does not mark the flag as one that the user typed.
		if err := flags.Lookup(name).Value.Set(value); err != nil {
			panic(err)
		}
	}
	return func(s *session.Session, args []string) (*table.Result, *figure.Figure, error) {
		if k.refuses != "" && flags.Changed(k.refuses) {
			return nil, nil, diag.Usagef("the figure shows %s; leave out --%s", k.shows, k.refuses)
		}
		s.ForPeople = true
		result, err := run(s, args)
		if err != nil {
			return nil, nil, err
		}
		options := figure.Options{
			Width:    width.Is,
			Unit:     unit.Is,
			Top:      min(cmp.Or(top.Is, mostBars), mostBars),
			Metric:   drawnMetric(flags),
			Variants: s.Variants(),
		}
		layOut(&options)
		drawn, err := k.draw(result, options)
		if err != nil {
			return nil, nil, k.explain(result, err)
		}
		result.Notes.Add(k.notes(flags, result, options.Top)...)
		result.Terms = slices.Clone(k.terms)
		if !slices.Contains(k.unused, "metric") {
			result.Terms = append(result.Terms, answer.TitleOfMetric(options.Metric))
		}
		return result, drawn, nil
	}
}

// panelFlags returns what reads them.
func panelFlags(flags *pflag.FlagSet) func(*figure.Options) {
	var names []string
	for _, panel := range figure.Panels {
		names = append(names, string(panel))
	}
	chosen := flagtype.Several(flags, "panels",
		"what to draw; by default time and busy, and throughput for a batch size or with --items", names...)
	log := flagtype.Enum(flags, "log", figure.LogAuto, "the logarithmic axes", figure.Logs)
	return func(o *figure.Options) {
		for _, panel := range figure.Panels {
			if chosen(string(panel)) {
				o.Panels = append(o.Panels, panel)
			}
		}
		o.Log = log.Is
		parameter, _ := valueOf[sweep.Parameter](flags, "param")
		o.HasItems = flags.Changed("items") || parameter.CountsItems()
	}
}

// valueOf is that of a flag, if there is one with that name and type.
func valueOf[T any](flags *pflag.FlagSet, name string) (value T, found bool) {
	flag := flags.Lookup(name)
	if flag == nil {
		return value, false
	}
	typed, found := flag.Value.(*flagtype.Value[T])
	if !found {
		return value, false
	}
	return typed.Is, true
}

// drawnMetric is the figure's own flag for steps, the command's for compare and sweep, and else "".
func drawnMetric(flags *pflag.FlagSet) string {
	metric, found := valueOf[steps.Metric](flags, "metric")
	by, _ := valueOf[compare.By](flags, "by")
	if !found || by != compare.ByRange {
		return ""
	}
	return metric.String()
}

// explain says why there is nothing to draw, and leaves other errors as they are.
func (k Kind) explain(result *table.Result, err error) error {
	if !errors.Is(err, figure.ErrNothing) {
		return err
	}
	why := "`nsysq " + k.Name + "` shows what the export has"
	if unmatched := result.Notes.Only(diag.NoMatch); len(unmatched) > 0 {
		why = unmatched[0].Message
	}
	if len(result.Warnings) > 0 {
		why = result.Warnings[0].Message
	}
	return fmt.Errorf("%s: %w; %s", strings.Join(result.Inputs, ", "), err, why)
}

// notes says which flags and rows the figure leaves out.
func (k Kind) notes(flags *pflag.FlagSet, result *table.Result, top int) diag.List {
	notes := command.NoEffect(flags, "the figure shows "+k.shows, k.unused...)
	if k.barsOf == "" {
		return notes
	}
	bars := result.Table(k.barsOf)
	if bars == nil { // only idle may lack its table
		return append(notes, command.NoEffect(flags, "without --by range, the figure shows every cause", "top")...)
	}
	if bars.Len > top {
		cure := "--top changes that"
		if top == mostBars {
			cure = "no figure holds more"
		}
		notes.Addf(diag.LeftOut, "The figure shows at most %d of %d rows; %s.", top, bars.Len, cure)
	}
	return notes
}
