package session

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/loop"
)

// Treatment is what was done to the exports for an answer, which a methods text must tell.
type Treatment struct {
	Settings
	// Loops has one for each export whose loop the answer rests on, by name.
	Loops []LoopUse
	// OfRuns is set if each run's median was one value of a sample.
	OfRuns bool
}

// LoopUse is the loop of one export.
type LoopUse struct {
	Export string
	loop.Mark
	// Dropped is the most steps that a track left out as warm-up.
	Dropped int
}

// UseOf describes a loop that was found in a capture.
func (c *Capture) UseOf(l *loop.Loop) LoopUse {
	use := LoopUse{Export: c.Name, Mark: l.Mark}
	for i := range l.Tracks {
		use.Dropped = max(use.Dropped, l.Tracks[i].Skipped)
	}
	return use
}

// Treatment is that of the session so far.
func (s *Session) Treatment() Treatment {
	loops := slices.Clone(s.loops)
	slices.SortStableFunc(loops, func(a, b LoopUse) int { return cmp.Compare(a.Export, b.Export) })
	return Treatment{Settings: s.Settings, Loops: slices.Compact(loops), OfRuns: s.ofRuns}
}

func (s *Session) noteLoop(use LoopUse) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.loops = append(s.loops, use)
}

// NoteLoops is for an answer that chose among the exports' loops by itself.
func (s *Session) NoteLoops(uses []LoopUse) { s.loops = uses }

// NoteSampleOfRuns sets [Treatment.OfRuns].
func (s *Session) NoteSampleOfRuns() { s.ofRuns = true }
