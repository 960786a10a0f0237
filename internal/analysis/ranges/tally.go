package ranges

import (
	"github.com/nsysq/nsysq/internal/meter"
	"github.com/nsysq/nsysq/internal/model"
)

const tallyBatch = 256

// tally adds up times by the row of the range that they belong to.
//
// Fetching a range from among millions takes longer than all the rest. So the times wait until there is a batch,
// and a loop that does nothing else lets the processor fetch many ranges at once.
type tally struct {
	model *model.Model
	rows  meter.Rows
	sums  []int64 // per row

	// The first so many of owners and times are waiting.
	waiting int
	owners  [tallyBatch]int32
	times   [tallyBatch]int64
}

func newTally(m *model.Model, rows meter.Rows) *tally {
	return &tally{model: m, rows: rows, sums: make([]int64, rows.Count)}
}

func (t *tally) add(owner int32, ns int64) {
	if t.waiting == tallyBatch {
		t.flush()
	}
	t.owners[t.waiting] = owner
	t.times[t.waiting] = ns
	t.waiting++
}

func (t *tally) flush() {
	var rows [tallyBatch]int32
	for i, owner := range t.owners[:t.waiting] {
		rows[i] = t.rows.RowOf(t.model, int(owner))
	}
	for i, ns := range t.times[:t.waiting] {
		t.sums[rows[i]] += ns
	}
	t.waiting = 0
}

// totals gives each row's sum.
func (t *tally) totals() []int64 {
	t.flush()
	return t.sums
}
