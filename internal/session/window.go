package session

import (
	"fmt"
	"os"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/session/prepare"
	"github.com/nsysq/nsysq/trace"
)

// This file is about exports that are too large to load whole.

// windowFor is nil unless the answer needs only a window of the export. Which instances --within keeps, which
// steps --skip drops and where a backward operator's work goes all depend on what lies outside one.
func (s *Settings) windowFor(choices prepare.Options, needs Needs) *trace.Window {
	selection := choices.Selection
	looksOutside := selection.Within != "" || s.Steps.Narrows() || choices.LinkBackward
	if !needs.Local || looksOutside {
		return nil
	}
	return selection.Window()
}

// fileBytesPerLoadedByte is about how much larger an export is than the least that a command needs for all of it.
const fileBytesPerLoadedByte = 2

// noticeIfTooLarge lets the work go on, since the system may swap. The machine's memory is 0 if it is unknown.
func (s *Session) noticeIfTooLarge(export *input.Export, name string, machine uint64) {
	stat, err := os.Stat(export.Path())
	if err != nil || machine == 0 {
		return
	}
	needed := stat.Size() / fileBytesPerLoadedByte
	if uint64(needed) <= machine {
		return
	}
	s.notice(fmt.Sprintf("%s is loaded whole, which takes about %s or more, and this machine has %s. "+
		"With --from and --to, the commands ranges, kernels, transfers and util can load just that window.",
		s.Title(name), human.Bytes(needed), human.Bytes(int64(machine))))
}
