package session

import (
	"fmt"
	"slices"
	"sync"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session/prepare"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/trace"
)

// Capture is a loaded export.
type Capture struct {
	// Name is the export as the user named it, and Title as it is shown to people.
	Name, Title string
	// Model has the whole selection. Unskipped still has what Steps leaves out, and the loop is found in it.
	*model.Model
	Unskipped *model.Model
	// Selected and Steps are as in [Settings].
	Selected string
	Steps    loop.Options
	// Naming is the session's.
	Naming symbol.Naming
	// Notes are on the domains that were to be ignored, and are not there.
	Notes diag.List

	loop func() (*loop.Loop, error)
}

// Loop is the one that the user chose or else the likeliest, with the steps skipped that the user asked to.
// It needs [loop.Parts], which is loaded anyway if Steps narrows the selection.
func (c *Capture) Loop() (*loop.Loop, error) { return c.loop() }

// ignoreDomains does not fail for one that the trace lacks: of two runs to compare, only one may have it.
func (c *Capture) ignoreDomains(t *trace.Trace, ignored []string) {
	if len(ignored) == 0 {
		return
	}
	present := prepare.Domains(t)
	named := slices.DeleteFunc(slices.Clone(present), func(domain string) bool { return domain == "" })
	for _, domain := range ignored {
		if slices.Contains(present, domain) {
			continue
		}
		cure := "it has no named domain"
		if len(named) > 0 {
			cure = fmt.Sprintf("did you mean %q?", human.Clip(human.Nearest(domain, named)))
		}
		c.Notes.Addf(diag.NoMatch, "--ignore-domain left nothing out: the export has no range in %q (%s).",
			domain, cure)
	}
	prepare.DropDomains(t, ignored)
}

// selectSteps sets Model, and calls used once the loop is asked for.
// With no loop there is nothing to skip, and nothing to divide by.
func (c *Capture) selectSteps(needs Needs, used func(LoopUse)) error {
	c.Model = c.Unskipped
	c.loop = sync.OnceValues(func() (*loop.Loop, error) {
		found, err := loop.Find(c.Unskipped, c.Steps)
		if err != nil {
			return nil, err
		}
		if c.Steps.PerStep {
			found = found.Watched(c.Unskipped)
		}
		found = found.Skipping(c.Steps.Skip)
		used(c.UseOf(found))
		return found, nil
	})
	if !c.Steps.Narrows() || needs.OwnLoops {
		return nil
	}
	l, err := c.Loop()
	switch {
	case loop.IsNone(err) && !c.Steps.PerStep:
	case err != nil:
		return err
	case !c.Steps.PerStep:
		c.Model = c.During(l.Onwards(c.Facts))
	case l.TimedSteps() == 0:
		return fmt.Errorf("--per-step needs a whole step, from one start of %s to the next, and none is left; "+
			"skip fewer, or select more", l.Mark)
	default:
		c.Model = c.During(l.TimedWindows(c.Facts))
	}
	return nil
}
