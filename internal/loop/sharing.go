package loop

import "github.com/nsysq/nsysq/internal/model"

// This file evens out steps that do not each have a time of their own. The periods still tile the loop.

// share divides the time from the beginning of the first of some steps to that of the last equally.
func share(steps []Step) {
	parts := len(steps) - 1
	begin := steps[0].Time.Start
	part := (steps[parts].Time.Start - begin) / int64(parts)
	for i := 1; i < parts; i++ {
		steps[i].Time.Start = max(steps[i].Launching.Start, begin+part*int64(i))
	}
}

// shareWithHollow lets the steps that launch nothing share the time of the one before them, whose work runs meanwhile.
// If every third step launches a kernel of 90, the periods are 30 each, and not 90, 0 and 0.
func shareWithHollow(steps []Step, hollow []bool) {
	first := 0
	for next := 1; next < len(steps); next++ {
		if !hollow[next] || next == len(steps)-1 {
			share(steps[first : next+1])
			first = next
		}
	}
}

// shareInGroups lets each group of that many steps share its time. Steps that run side by side on three streams begin
// in bursts, such as 0, 1, 2, 90, 91, 92, 180. Their median period would be 1, though one gets done every 30.
// They become 0, 30, 60, 90, 120, 150, 180.
func shareInGroups(steps []Step, group int) {
	last := len(steps) - 1
	for first := 0; first < last && group > 1; {
		size := group
		if last-first < 2*group { // the rest are too few for a group of their own
			size = last - first
		}
		share(steps[first : first+size+1])
		first += size
	}
}

// mostAtOnce is the most steps that have begun while the work of the first of them has not ended.
func (p *pacer) mostAtOnce(steps []Step) int {
	most := 1
	oldest := 0
	for i := range steps {
		for oldest < i && p.launches.Drained(int(p.starts[oldest+1].position)) <= steps[i].Time.Start {
			oldest++
		}
		most = max(most, i-oldest+1)
	}
	return most
}

// streamsInTurn is the number of streams that the steps are dealt out to, or 1 if most stay on that of the one before.
func (p *pacer) streamsInTurn() int {
	used := map[model.Queue]bool{}
	var previous model.Queue
	changes := 0
	for i, next := range p.starts[1:] {
		queue := p.busiestQueue(int(p.starts[i].position), int(next.position)).Queue
		if i > 0 && queue != previous {
			changes++
		}
		used[queue] = true
		previous = queue
	}
	if float64(changes) < leastRegular*float64(len(p.starts)-2) {
		return 1
	}
	return len(used)
}
