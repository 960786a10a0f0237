package loop

import (
	"slices"
	"sort"

	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/model"
)

// candidate is a series with what is known of its rounds. A round is what is launched from one start to the next.
type candidate struct {
	*series
	// held is the kernel and graph time of the usual rounds, and inside that launched while a range was open.
	held, inside int64
	// round is the mean number of kernels in a usual round, over all threads.
	round float64
}

const (
	// A kernel anchors a loop if it starts leastStarts times, and leastRegular of its rounds are equally long.
	leastStarts  = 3
	leastRegular = 0.6
	// A kernel's round is usual within this factor of the median round, or one kernel. A longer one holds something
	// else: the rest of an outer loop, say.
	kernelLeeway = 1.5
	// A range's rounds may differ more, since the program itself says that they belong together.
	rangeLeeway = 4
	// Numbered ranges must start surelyCounted times, or else show that they do the same each time.
	surelyCounted = 8
)

// scout looks for loops in one process.
type scout struct {
	*tally
	process int32
	// launchers has the threads that launch work of note.
	launchers map[int32]bool
	kernels   []*series
}

// newScout takes a model whose names are as they were: the series carry the folded ones.
func newScout(m *model.Model, process int32, kernels []*series) *scout {
	s := &scout{tally: talliesOf(m)[process](), process: process, launchers: map[int32]bool{}, kernels: kernels}
	for _, one := range kernels {
		s.launchers[one.thread] = true
	}
	return s
}

// share is the part of the process's work that a candidate holds.
func (t *tally) share(c *candidate) float64 { return float64(c.held) / float64(t.work(0, t.end())) }

// candidates measures those of the series that can be loops.
func (s *scout) candidates(all []*series) []*candidate {
	var found []*candidate
	for _, one := range all {
		if c := s.consider(one); c != nil {
			found = append(found, c)
		}
	}
	return found
}

// consider is nil for a series that is no loop.
func (s *scout) consider(one *series) *candidate {
	if one.Kind == OfRange {
		return s.considerRange(one)
	}
	if _, regular := one.rhythm(); len(one.starts) < leastStarts || regular < leastRegular {
		return nil
	}
	c := s.measure(s.trimmed(one))
	if len(c.starts) < leastStarts || !s.fillsItsStretch(c.series) {
		return nil
	}
	return c
}

// fillsItsStretch reports whether the equally long rounds of a kernel hold most of the work from its first start to
// its last. If they do not, it is an inner loop of one that is too irregular, or too short, to be found.
func (t *tally) fillsItsStretch(one *series) bool {
	kernels, _ := one.rhythm()
	var regular int64
	for i, next := range one.starts[1:] {
		if at := one.starts[i]; next.index-at.index == kernels {
			regular += t.work(at.position, next.position)
		}
	}
	return 2*regular >= t.work(one.starts[0].position, one.starts[len(one.starts)-1].position)
}

func (s *scout) considerRange(one *series) *candidate {
	if len(one.starts) < 2 || !slices.ContainsFunc(one.starts, s.isWhole) && !one.neverCloses(s.model) {
		return nil
	}
	if !framework.NamesStep(one.Label) && (s.standsAside(one) || s.numbersPhases(one)) {
		return nil
	}
	c := s.measure(one)
	if len(c.starts) < leastStarts && !c.encloses() { // two marks show nothing of what lies between them
		return nil
	}
	return c
}

func (t *tally) isWhole(at start) bool { return Whole(t.model, int(at.index)) }

// standsAside reports whether a range is on a thread such as a loader's, which keeps a pace of its own.
func (s *scout) standsAside(one *series) bool {
	return !s.launchers[one.thread] && !s.model.IsMain(one.thread)
}

// numbersPhases reports whether a few numbered ranges, such as "phase 1" to "phase 3", begin with different kernels.
func (s *scout) numbersPhases(one *series) bool {
	folded := *s.model.Label(one.starts[0].index) != one.Label
	if !folded || len(one.starts) >= surelyCounted {
		return false
	}
	codes := codesOf(s.model.Facts)
	var openers []int32
	for _, at := range one.starts {
		if s.count(at.position, s.end()) > 0 {
			first := s.after(at.position, 1) - 1
			openers = append(openers, codes[s.Op(int(first)).Shape])
		}
	}
	_, alike := majority(openers)
	return len(openers) < leastStarts || alike < leastRegular
}

// after is the position that follows that many kernels from another, or else the end.
func (t *tally) after(from, kernels int32) int32 {
	enough := func(ops int) bool { return t.count(from, from+int32(ops)) >= kernels }
	return from + int32(sort.Search(int(t.end()-from), enough))
}

// encloses reports whether most of the work is launched inside the range, and not between its instances.
func (c *candidate) encloses() bool { return c.Kind == OfRange && 2*c.inside >= c.held }

// rounds gives the number of kernels in each round, and their median.
func (t *tally) rounds(one *series) (rounds []int32, median int32) {
	for i := 1; i < len(one.starts); i++ {
		rounds = append(rounds, t.count(one.starts[i-1].position, one.starts[i].position))
	}
	if len(rounds) == 0 {
		return nil, 0
	}
	return rounds, slices.Sorted(slices.Values(rounds))[(len(rounds)-1)/2]
}

func isUsual(kind Kind, round, median int32) bool {
	if kind == OfRange {
		return float64(round) <= rangeLeeway*float64(median)
	}
	shorter := min(round, median)
	longer := max(round, median)
	return longer <= shorter+1 || float64(longer) <= kernelLeeway*float64(shorter)
}

// trimmed drops a kernel's unusual rounds at both ends, where it serves the start-up or another loop.
func (t *tally) trimmed(one *series) *series {
	rounds, median := t.rounds(one)
	first := slices.IndexFunc(rounds, func(round int32) bool { return isUsual(one.Kind, round, median) })
	last := len(rounds)
	for !isUsual(one.Kind, rounds[last-1], median) {
		last--
	}
	return one.with(one.starts[first : last+1])
}

// measure adds up the usual rounds. Take a kernel whose rounds have 8, 8, 300 and 8 kernels: it holds the work of
// three rounds and of the last, which no start ends. That is little, so it is not the program's loop.
func (t *tally) measure(one *series) *candidate {
	c := &candidate{series: one}
	rounds, median := t.rounds(one)
	var usual, kernels, largest int64
	for i, at := range one.starts {
		next := t.end()
		if i < len(rounds) {
			next = one.starts[i+1].position
		}
		inside := t.workInside(one, at, next)
		c.inside += inside
		switch {
		case i == len(rounds): // it holds no more than any round before it
			following := t.work(at.position, t.after(at.position, median))
			c.held += max(inside, min(following, largest))
		case isUsual(one.Kind, rounds[i], median):
			work := t.work(at.position, next)
			c.held += work
			largest = max(largest, work)
			kernels += int64(rounds[i])
			usual++
		default:
			c.held += inside
		}
	}
	c.round = float64(kernels) / float64(max(usual, 1))
	return c
}

// workInside is what is launched from a start while its range is open, up to a position.
func (t *tally) workInside(one *series, at start, limit int32) int64 {
	if one.Kind != OfRange || !t.isWhole(at) {
		return 0
	}
	closed := t.Seek(int(at.position), t.model.Ranges.At(int(at.index)).End)
	return t.work(at.position, min(int32(closed), limit))
}
