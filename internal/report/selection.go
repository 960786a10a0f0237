package report

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/session"
)

// This file keeps a page of a selection from passing for one of the whole capture.

// selected is "" if all of the exports counts.
func (b *builder) selected() string {
	words := b.session.Settings.Selected
	if words == "" {
		return ""
	}
	return render.Escape("This page is about a selection: " + words + ".")
}

// selectionIn also sets the selection beside the whole capture.
func (b *builder) selectionIn(c *session.Capture, isOfJob bool) string {
	if !c.Narrowed || !c.HasOps() {
		return b.selected()
	}
	whole := "the whole capture"
	if isOfJob {
		whole = "all of " + render.Escape(c.Title)
	}
	return fmt.Sprintf("%s In it, %s; in %s, %s.",
		b.selected(), b.idleClause(c.Model), whole, b.idleClause(c.Unselected()))
}

func (b *builder) idleClause(m *model.Model) string {
	gpus := b.summaryQuestion().HardwareTimes(m)
	if gpus.Len == 0 {
		return "no GPU was at work"
	}
	all := gpus.Combined().Row(0)
	observed := all.Get("observed_ns").Int
	share := human.Share(all.Get("idle_ns").Int, observed)
	if gpus.Len > 1 {
		return fmt.Sprintf("%d GPUs show no work for %s of their %s", gpus.Len, share, human.Duration(observed))
	}
	return fmt.Sprintf("the GPU shows no work for %s of %s", share, human.Duration(observed))
}
