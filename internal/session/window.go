package session

import (
	"fmt"
	"sync"

	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/session/prepare"
	"github.com/nsysq/nsysq/trace"
)

// This file is about exports that are too large to load whole.

// request is one export, and how it is to be loaded.
type request struct {
	export  *input.Export
	name    string
	options trace.Options
	choices prepare.Options
	// whyWhole ends the sentence "A window is not enough, since …". It is "" unless the user gave one in vain.
	whyWhole string
}

// windowCure is a sentence on how to load less.
func (r *request) windowCure() string {
	switch {
	case r.options.Window != nil:
		return "A shorter window needs less."
	case r.whyWhole != "":
		return "A window is not enough, since " + r.whyWhole + "."
	}
	return "With --from and --to, the commands ranges, kernels, transfers, calls, util and idle load just that window."
}

// loadEnough loads a window of the export if that gives the same answer, and else all of it.
func (s *Session) loadEnough(r *request, needs Needs) (*Capture, error) {
	room := s.roomFor(r.export)
	r.options.Window, r.whyWhole = s.Settings.windowFor(r.choices, needs)
	if r.options.Window != nil {
		r.options.Window.Worthwhile = s.windowJudge(r, room)
	}
	for tries := 1; r.options.Window != nil; tries++ {
		capture, err := s.loadAs(r)
		if err != nil || !capture.Unskipped.Trace.Windowed {
			return capture, err
		}
		if isEnough := r.widen(capture, needs, tries); isEnough {
			return capture, nil
		}
	}
	if room.lacks(1) { // the work goes on, since the system may swap
		s.notice(fmt.Sprintf("%s is loaded whole, %s. %s", s.Title(r.name), room.words(1), r.windowCure()))
	}
	return s.loadAs(r)
}

// windowFor is nil unless the answer needs only a window of the export. If the user gave one in vain, it says why.
func (s *Settings) windowFor(choices prepare.Options, needs Needs) (_ *trace.Window, whyWhole string) {
	selection := choices.Selection
	if !needs.Local || selection.From == nil && selection.To == nil {
		return nil, ""
	}
	if selection.Within != "" || s.Steps.Narrows() || choices.LinkBackward {
		return nil, "--within, --skip, --per-step and --link-backward depend on what lies outside one"
	}
	window := selection.Window()
	if window == nil {
		return nil, "its bounds are dates"
	}
	if needs.Reach != nil && selection.From != nil && selection.To != nil {
		// Most calls that cross an edge end within this, which spares a second load.
		margin := window.To/4 - window.From/4
		window.From -= margin
		window.To += margin
	}
	return window, ""
}

// mostInWindow is the share of the calls beyond which a window saves too little to be worth its time.
const mostInWindow = 0.25

// windowJudge keeps to any window of an export that does not fit, and says so if the window does not either.
func (s *Session) windowJudge(r *request, room room) func(share float64) bool {
	var once sync.Once
	return func(share float64) bool {
		if room.lacks(share) {
			once.Do(func() {
				s.notice(fmt.Sprintf("The window holds %.0f%% of the calls of %s, %s. %s",
					100*share, s.Title(r.name), room.words(share), r.windowCure()))
			})
		}
		return share <= mostInWindow || room.lacks(1)
	}
}

// mostTries is how many windows are loaded before the whole. A second nearly always holds what the first has shown.
const mostTries = 3

// widen reports whether the window that a capture was loaded with is enough. If not, the request gets a wider one,
// or else none and the reason.
func (r *request) widen(c *Capture, needs Needs, tries int) (isEnough bool) {
	m := c.Unskipped
	reach := interval.Nothing
	if needs.Reach != nil {
		reach = needs.Reach(m)
	}
	r.whyWhole = prepare.WhyWhole(m.Facts)
	switch {
	case r.whyWhole != "":
	case reach == interval.Always:
		r.whyWhole = needs.WhyEverywhere
	case !m.Widen(r.options.Window, reach):
		return true
	case tries == mostTries:
		r.whyWhole = "the answer depends on events further and further outside it"
	default:
		return false
	}
	r.options.Window = nil
	return false
}
