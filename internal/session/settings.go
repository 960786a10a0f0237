package session

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session/prepare"
	"github.com/nsysq/nsysq/trace"
)

// Settings say how exports are read, and what part of them counts. Start from [Defaults].
type Settings struct {
	model.Options
	Fold framework.Fold
	// IgnoredDomains are those of NVTX whose ranges and marks are left out.
	IgnoredDomains []string
	// Steps says which loop is meant, and which of its steps are selected.
	Steps loop.Options
	// ScopeGiven and FoldGiven are set if the user chose, so that [Needs.AsNsys] leaves the choice.
	ScopeGiven, FoldGiven bool
	// Selected is the selection as the user wrote it, such as "within step from 2s", or "" for everything.
	Selected string
	// Part is Selected without the steps that are skipped.
	Part string

	// Nsys is the user's own program, with which a report is exported.
	Nsys   string
	Limits Limits
}

// Limits refuse an input that would exhaust the memory or the disk.
type Limits struct {
	// Bytes is for a decompressed or piped export.
	Bytes, NameBytes int64
	Events, Depth    int
}

// Defaults apply unless the user says otherwise.
var Defaults = Settings{
	Options: model.Options{BlockedAfter: model.DefaultBlockedAfter},
	Limits:  Limits{Bytes: 200e9, NameBytes: 1e6, Events: 1e9, Depth: 1e6},
}

// Needs is what an analysis wants of a capture beyond its ops, calls and ranges.
type Needs struct {
	Parts        trace.Parts
	LinkBackward bool
	// AsNsys keeps names whole and ownership on one thread, unless the user chose otherwise.
	AsNsys bool
	// OwnLoops is for an analysis that finds several loops by itself, and skips in each.
	OwnLoops bool
	// Local is for an analysis that needs no more than a [trace.Window] holds. TestAWindowGivesTheSameAnswer
	// must cover each.
	Local bool
	// Reach, unless it is nil, is for a Local analysis that looks at time outside the selection, such as the rest of a
	// call that starts in it. It gives that time, as far as a window shows it. If that is interval.Always,
	// WhyEverywhere ends the sentence "A window is not enough, since …".
	Reach         func(m *model.Model) interval.Span
	WhyEverywhere string
	// Began has, by name, how much later than its job an export began. The window then counts from the job's start.
	Began map[string]int64
}

// meeting gives the options under which a trace is prepared for an analysis.
func (s *Settings) meeting(needs Needs) prepare.Options {
	options := prepare.Options{Options: s.Options, Fold: s.Fold, LinkBackward: needs.LinkBackward}
	// Every call that lasts at all is at least 1 ns, and 0 would ask the model for its default.
	options.BlockedAfter = max(s.BlockedAfter, 1)
	if needs.AsNsys && !s.FoldGiven {
		options.Fold = framework.FoldNone
	}
	if needs.AsNsys && !s.ScopeGiven {
		options.Scope = model.Thread
	}
	return options
}
