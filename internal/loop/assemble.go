package loop

import (
	"math"
	"slices"

	"github.com/nsysq/nsysq/internal/base/parallel"
	"github.com/nsysq/nsysq/internal/model"
)

// This file makes one loop of the series of several processes, threads and GPUs.

// withPeers adds to a kernel's series the one on each other GPU that has it. Where the ranks of a job divide
// their data unevenly, its grid differs. With trim, each loses its unusual ends.
func withPeers(m *model.Model, chosen *series, trim bool) []*series {
	if len(m.Trace.GPUs) == 1 {
		return []*series{chosen}
	}
	wanted, _ := chosen.rhythm()
	byGPU := make([]*series, len(m.Trace.GPUs))
	parallel.Each(len(m.Trace.Processes), func(process int) { // each has GPUs of its own
		for _, s := range kernelSeries(m, int32(process)) {
			if s.code.fullName == chosen.code.fullName && s.isCloser(chosen, wanted, byGPU[s.gpu]) {
				byGPU[s.gpu] = s
			}
		}
	})
	byGPU[chosen.gpu] = chosen
	var all []*series
	for _, s := range byGPU {
		if s == nil {
			continue
		}
		if trim && s != chosen && len(s.starts) >= leastStarts {
			s = talliesOf(m)[s.process]().trimmed(s)
		}
		all = append(all, s)
	}
	return all
}

// isCloser reports whether a series is like the chosen one with that rhythm, and more so than the best so far,
// which may be nil.
func (s *series) isCloser(chosen *series, rhythm int32, best *series) bool {
	if s.code == chosen.code {
		return best == nil || best.code != chosen.code || len(s.starts) > len(best.starts)
	}
	own, _ := s.rhythm()
	return best == nil && own == rhythm
}

// assemble makes a loop of some series of one mark.
func assemble(m *model.Model, all []*series) *Loop {
	l := &Loop{Mark: all[0].Mark, Share: math.NaN(), Kernels: math.NaN()}
	inProcess := map[int32]int{}
	for _, s := range all {
		inProcess[s.process]++
	}
	tracks := make([]Track, len(all))
	partial := make([]int, len(all))
	parallel.Each(len(all), func(i int) {
		s := all[i]
		if inProcess[s.process] == 1 { // its steps are those of the whole process
			s = s.with(s.starts)
			s.gpu = model.None
		}
		tracks[i], partial[i] = s.track(m)
	})
	for i, track := range tracks {
		l.Partial += partial[i]
		if len(track.Steps) > 0 {
			l.Tracks = append(l.Tracks, track)
		}
	}
	l.weigh(m, all)
	return l
}

// weigh measures the loop in the busiest of its processes.
func (l *Loop) weigh(m *model.Model, all []*series) {
	for _, process := range processesByWork(m) {
		i := slices.IndexFunc(all, func(s *series) bool { return s.process == process })
		if i < 0 {
			continue
		}
		t := talliesOf(m)[process]()
		c := t.measure(all[i])
		l.Share = t.share(c)
		l.Kernels = c.round
		return
	}
}
