package session

import (
	"cmp"
	"fmt"
	"os"

	"github.com/pbnjay/memory"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session/prepare"
	"github.com/nsysq/nsysq/trace"
)

// This file is about exports that are too large to load whole.

// windowCommands are those whose Needs are Local.
const windowCommands = "ranges, kernels, transfers, calls, util or idle"

// loadEnough loads a window of the export if that gives the same answer, and else all of it.
func (s *Session) loadEnough(
	export *input.Export, name string, options trace.Options, choices prepare.Options, needs Needs,
) (*Capture, error) {
	lack := lackOfMemory(export, cmp.Or(s.machineMemory, memory.TotalMemory()))
	window, whyWhole := s.Settings.windowFor(choices, needs)
	for tries := 1; window != nil; tries++ {
		window.Strict = lack != ""
		options.Window = window
		capture, err := s.loadAs(export, name, options, choices)
		if err != nil || !capture.Unskipped.Trace.Windowed {
			return capture, err
		}
		window, whyWhole = widen(window, capture.Unskipped, needs, tries)
		if window == options.Window {
			return capture, nil
		}
	}
	cure := "With --from and --to, " + windowCommands + " can load just that window."
	if whyWhole != "" {
		cure = "A window is not enough, since " + whyWhole + "."
	}
	if lack != "" { // the work goes on, since the system may swap
		s.notice(fmt.Sprintf("%s is loaded whole, %s. %s", s.Title(name), lack, cure))
	}
	options.Window = nil
	return s.loadAs(export, name, options, choices)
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

// mostTries is how many windows are loaded before the whole. A second nearly always holds what the first has shown.
const mostTries = 3

// widen gives the window that a model was loaded with if that is enough, or a wider one to try, or nil and a reason.
func widen(loaded *trace.Window, m *model.Model, needs Needs, tries int) (_ *trace.Window, whyWhole string) {
	if why := prepare.WhyWhole(m.Facts); why != "" {
		return nil, why
	}
	if needs.Reach == nil {
		return loaded, ""
	}
	reach := needs.Reach(m)
	if reach != interval.Always {
		wider := m.Widened(loaded, reach)
		if wider == loaded || tries < mostTries {
			return wider, ""
		}
	}
	return nil, "the answer depends on events all over the capture"
}

// fileBytesPerLoadedByte is about how much larger an export is than the least that a command needs for all of it.
const fileBytesPerLoadedByte = 2

// lackOfMemory is "" unless all of an export would not fit. The machine's memory is 0 if it is unknown.
func lackOfMemory(export *input.Export, machine uint64) string {
	stat, err := os.Stat(export.Path())
	if err != nil || machine == 0 {
		return ""
	}
	needed := stat.Size() / fileBytesPerLoadedByte
	if uint64(needed) <= machine {
		return ""
	}
	return fmt.Sprintf("which takes about %s or more, and this machine has %s",
		human.Bytes(needed), human.Bytes(int64(machine)))
}
