package answer

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/session"
)

// This file has the notes on which range was taken as the step, and which of its instances were left out.

// OneRunNote qualifies intervals and tests whose sample is the steps of one run.
const OneRunNote = "Steps of one run are not independent runs: intervals and tests describe these runs, not the next."

func stepChoiceNote(name string) diag.Remark {
	return diag.Newf(diag.StepChoice, "Took %q, the outermost repeating range, as the step; --range chooses another.",
		human.Clip(name))
}

func seriesNotes(series *steps.Series, skip steps.Skip) diag.List {
	var notes diag.List
	if series.Guessed {
		notes.Add(stepChoiceNote(series.Label.String()))
	}
	if series.OfLibrary {
		notes.Addf(diag.StepChoice, "It is a library's: none of the program's own repeats. "+
			"If yours differ only in a counter, add --fold numbers.")
	}
	switch {
	case len(series.Skipped) > 0:
		notes.Addf(diag.WarmUp, "Dropped %s as warm-up%s.", skippedPart(series), byRule(skip))
	case skip.Auto:
		notes.Add(noWarmUpNote(skip))
	case series.LookSlow > 0 && !skip.Given:
		notes.Addf(diag.SlowStart,
			"Nothing was dropped, but %q begins with %s; --skip %d or --skip auto leaves out warm-up.",
			human.Clip(series.Label.String()), human.Plural(series.LookSlow, "slow step"), series.LookSlow)
	}
	if series.Partial > 0 {
		notes.Addf(diag.LeftOut, "Left out %s that never closed or that the selection cuts.",
			human.Plural(series.Partial, "instance"))
	}
	return notes
}

func noWarmUpNote(skip steps.Skip) diag.Remark {
	return diag.Newf(diag.WarmUp, "Dropped no step: none is warm-up%s.", byRule(skip))
}

func skippedPart(series *steps.Series) string {
	skipped := series.Skipped
	part := fmt.Sprintf("the first %s of %s instances of %q",
		human.Count(len(skipped)), human.Count(len(skipped)+len(series.Kept)), human.Clip(series.Label.String()))
	if skipped[0].Process != skipped[len(skipped)-1].Process {
		part += " (counted per process)"
	}
	return part
}

func byRule(skip steps.Skip) string {
	if skip.Auto {
		return ", by the rule: " + steps.AutoRule
	}
	return ""
}

// dropWarmUp is [steps.DropWarmUp], with the notes on what it did.
func dropWarmUp(c *session.Capture, name int32, skip steps.Skip) (*session.Capture, diag.List) {
	rest, dropped := steps.DropWarmUp(c.Model, name, skip)
	var notes diag.List
	switch {
	case !skip.Any():
	case dropped.NothingRepeats:
		notes.Addf(diag.WarmUp, "Dropped nothing: no range repeats.")
	case len(dropped.Series) == 0:
		notes.Add(noWarmUpNote(skip))
	default:
		var parts []string
		for _, series := range dropped.Series {
			parts = append(parts, skippedPart(series))
		}
		notes.Addf(diag.WarmUp,
			"Dropped %s as warm-up, with the work and ranges inside them and the ranges around them%s.",
			human.List(parts, 4), byRule(skip))
	}
	return c.With(rest), notes
}
