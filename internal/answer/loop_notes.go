package answer

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/session"
)

// This file has the notes on which loop was taken, and which of its steps were left out.

// OneRunNote qualifies intervals and tests whose sample is the steps of one run.
const OneRunNote = "Steps of one run are not independent runs: intervals and tests describe these runs, not the next."

// loopIfAny is nil where the user named no loop, and there is none.
func loopIfAny(c *session.Capture) (*loop.Loop, error) {
	l, err := c.Loop()
	if loop.IsNone(err) {
		return nil, nil
	}
	return l, err
}

// choiceNotes says what was taken, unless the user chose.
func choiceNotes(l *loop.Loop, options loop.Options) diag.List {
	if options.Chosen() {
		return nil
	}
	why := "the outermost loop that holds much of the GPU's work"
	if l.Minor || math.IsNaN(l.Share) {
		why = "the outermost that repeats"
	}
	if l.OfLibrary {
		why += " (it is a library's)"
	}
	return diag.List{diag.Newf(diag.StepChoice,
		"A step runs from one start of %s to the next: %s. --range or --anchor chooses another.", l.Mark, why)}
}

// keptNotes says which steps are not among the kept ones, or should not be.
func keptNotes(l *loop.Loop, skip loop.Skip) diag.List {
	notes := skipNotes(l, skip)
	if slow := warmUpOf(l); slow > 0 && !skip.Given {
		notes.Addf(diag.SlowStart,
			"Nothing was dropped, but the loop begins with %s; --skip %d or --skip auto leaves out warm-up.",
			human.Plural(slow, "slow step"), slow)
	}
	if l.Partial > 0 {
		notes.Addf(diag.LeftOut, "Left out %s that never closed or that the selection cuts.",
			human.Plural(l.Partial, "instance"))
	}
	return notes
}

// warmUpOf is the most steps of any track that look like warm-up.
func warmUpOf(l *loop.Loop) int {
	most := 0
	for i := range l.Tracks {
		most = max(most, l.Tracks[i].WarmUp())
	}
	return most
}

func skipNotes(l *loop.Loop, skip loop.Skip) diag.List {
	if !skip.Given {
		return nil
	}
	skipped, kept := l.Counts()
	if skipped == 0 {
		return diag.List{diag.Newf(diag.WarmUp, "Dropped all before the first step of %s, and no step as warm-up%s.",
			l.Mark, byRule(skip))}
	}
	counted := ""
	if len(l.Tracks) > 1 {
		counted = " (counted per process)"
	}
	return diag.List{diag.Newf(diag.WarmUp, "Dropped the first %s of %s of %s%s as warm-up, and all before%s.",
		human.Count(skipped), human.Plural(skipped+kept, "step"), l.Mark, counted, byRule(skip))}
}

func byRule(skip loop.Skip) string {
	if skip.Auto {
		return ", by the rule: " + loop.AutoRule
	}
	return ""
}

// SelectionNotes says what --skip and --per-step left out of a capture.
func SelectionNotes(c *session.Capture) diag.List { return slices.Concat(c.Notes, stepNotes(c)) }

func stepNotes(c *session.Capture) diag.List {
	if !c.Steps.Narrows() {
		return nil
	}
	l, err := c.Loop()
	if err != nil { // any other error has stopped the loading
		return diag.List{diag.Newf(diag.WarmUp, "Dropped nothing: there is no loop.")}
	}
	notes := skipNotes(l, c.Steps.Skip)
	if c.Steps.PerStep {
		notes.Addf(diag.PerStep, "Totals in the tables are per step: divided by the %s whole steps of %s. "+
			"The last step, which no start ends, is left out with all else outside them.",
			strconv.FormatFloat(l.TimedSteps(), 'g', 6, 64), l.Mark)
	}
	return notes
}

func describeLikeness(l loop.Likeness) string {
	words := fmt.Sprintf("%s of %s", human.Plural(l.Steps, "step"), l.Mark)
	if l.Kernels > 0 {
		words += " with " + human.Plural(int(math.Round(l.Kernels)), "kernel") + " each"
	}
	if l.Threads > 1 {
		words += fmt.Sprintf(" on each of %d threads", l.Threads)
	}
	return words
}
