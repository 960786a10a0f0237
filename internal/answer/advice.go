package answer

import (
	"fmt"

	"github.com/nsysq/nsysq/internal/analysis/check"
	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/base/human"
)

// closingAdvice is the last sentence of a summary, if there is any advice.
func closingAdvice(a *check.Advice) []string {
	if a == nil {
		return nil
	}
	gain := human.Duration(a.Gain)
	share := human.Share(a.Gain, a.Of)
	var advice string
	switch {
	case a.Finding != nil:
		advice = fmt.Sprintf("Best thing to try: the cure for %s, to gain %s (%s of the run) if %s.",
			a.Finding.Code, gain, share, a.Finding.Price.Assumes)
	case a.Option != nil:
		advice = fmt.Sprintf("Best thing to try: %s, to gain %s (%s of steady state).", a.Option.Words(), gain, share)
		if a.Option.Target.Sort == replay.Graphs {
			advice += " Trace their nodes to see what is in them."
		}
	default:
		advice = "The best thing to try depends on the other ranks: give `nsysq whatif` the exports of all."
	}
	if a.IsDoubtful {
		advice += " That is uncertain; `nsysq path` says why."
	}
	return []string{advice}
}
