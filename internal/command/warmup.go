package command

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command/flagtype"
)

// warmUp holds the flags that say which range is the step, and how many of the first are left out.
type warmUp struct {
	name string
	skip *flagtype.Value[steps.Skip]
}

func newWarmUp(flags *pflag.FlagSet, rangeUsage string) *warmUp {
	w := &warmUp{}
	flags.StringVar(&w.name, "range", "", rangeUsage)
	w.skip = SkipFlag(flags)
	return w
}

// SkipFlag declares --skip.
func SkipFlag(flags *pflag.FlagSet) *flagtype.Value[steps.Skip] {
	return flagtype.New(flags, "skip", "N|auto", "0", "leave out each process's first N steps, or those that look like warm-up", func(text string) (steps.Skip, error) {
		if strings.EqualFold(text, "auto") {
			return steps.Skip{Auto: true}, nil
		}
		n, err := strconv.Atoi(text)
		if err != nil || n < 0 {
			return steps.Skip{}, errors.New("write a number of steps, or auto")
		}
		return steps.Skip{N: n}, nil
	})
}

func (w *warmUp) skips() bool { return w.skip.Is != steps.Skip{} }

// series measures the range of --range or, without it, the likeliest step.
func (w *warmUp) series(c *Capture) (*steps.Series, []string, error) {
	var notes []string
	var name int32
	if w.name != "" {
		var err error
		if name, err = c.Find(w.name); err != nil {
			return nil, nil, err
		}
	} else if names := steps.Outermost(c.Model); len(names) > 0 {
		name = names[0]
		notes = append(notes, fmt.Sprintf("Took %q, the outermost repeating range, as the step; --range chooses another.", human.Clip(c.Names[name].String())))
		if c.FromLibrary()[name] {
			notes = append(notes, "It is a library's: none of the program's own repeats. If yours differ only in a counter, add --fold numbers.")
		}
	} else {
		return nil, nil, steps.NoRepeat(c.Model)
	}
	series := steps.Collect(c.Model, steps.NewTimer(c.Model), name, w.skip.Is)
	if len(series.Kept) == 0 {
		return nil, nil, fmt.Errorf("no step of %q is left: %d skipped, and %d unclosed or cut by the selection; skip fewer, or select more",
			series.Label.String(), len(series.Skipped), series.Partial)
	}
	return series, append(notes, w.describe(series)...), nil
}

func (w *warmUp) describe(series *steps.Series) (notes []string) {
	switch name := strconv.Quote(human.Clip(series.Label.String())); {
	case len(series.Skipped) > 0:
		notes = append(notes, fmt.Sprintf("Dropped %s as warm-up%s.", skipped(series), w.rule()))
	case w.skip.Is.Auto:
		notes = append(notes, "Dropped no step: none is warm-up"+w.rule()+".")
	case series.LookSlow > 0 && !w.skip.Given:
		notes = append(notes, fmt.Sprintf("Nothing was dropped, but %s begins with %s; --skip %d or --skip auto leaves out warm-up.", name, human.Plural(series.LookSlow, "slow step"), series.LookSlow))
	}
	if series.Partial > 0 {
		notes = append(notes, fmt.Sprintf("Left out %s that never closed or that the selection cuts.", human.Plural(series.Partial, "instance")))
	}
	return notes
}

func skipped(series *steps.Series) string {
	text := fmt.Sprintf("the first %s of %s instances of %q", human.Count(len(series.Skipped)), human.Count(len(series.Skipped)+len(series.Kept)), human.Clip(series.Label.String()))
	if series.Skipped[0].Process != series.Skipped[len(series.Skipped)-1].Process {
		text += " (counted per process)"
	}
	return text
}

func (w *warmUp) rule() string {
	if w.skip.Is.Auto {
		return ", by the rule: " + steps.AutoRule
	}
	return ""
}

// drop leaves out the first instances of --range or, without it, of each outermost repeating range.
func (w *warmUp) drop(c *Capture) (*Capture, []string, error) {
	if !w.skips() {
		return c, nil, nil
	}
	var names []int32
	if w.name != "" {
		name, err := c.Find(w.name)
		if names = append(names, name); err != nil {
			return nil, nil, err
		}
	} else if names = steps.Outermost(c.Model); len(names) == 0 {
		return c, []string{"Dropped nothing: no range repeats."}, nil
	}
	rest, dropped := steps.Drop(c.Model, names, w.skip.Is)
	if len(dropped) == 0 {
		return c, []string{"Dropped no step: none is warm-up" + w.rule() + "."}, nil
	}
	var parts []string
	for _, series := range dropped {
		parts = append(parts, skipped(series))
	}
	return c.With(rest), []string{fmt.Sprintf("Dropped %s as warm-up, with the work and ranges inside them and the ranges around them%s.", human.List(parts, 4), w.rule())}, nil
}
