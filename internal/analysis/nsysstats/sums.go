// Package nsysstats computes the rows of the reports of `nsys stats`, from their public descriptions.
// Their totals are plain sums, in which nesting and overlap count twice.
package nsysstats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/sample"
	"github.com/nsysq/nsysq/internal/base/huge"
	"github.com/nsysq/nsysq/internal/base/order"
	"github.com/nsysq/nsysq/internal/base/parallel"
)

// Key is what a summary's rows differ in. Each report uses some of it.
type Key struct {
	Name, Style, Kernel string
	Thread              int32
	// Launch is the index of a shape with the row's grid and block.
	Launch   int32
	Category Category
}

// Category is the sort of event in a row of a report that has several.
type Category uint8

// The categories.
const (
	API Category = iota
	Kernel
	Memory
)

func (c Category) String() string {
	return [...]string{API: "CUDA_API", Kernel: "CUDA_KERNEL", Memory: "MEMORY_OPER"}[c]
}

// Sum is a row of a summary.
type Sum struct {
	Key
	sample.Sample
	// All is the total of all rows.
	All int64

	// Instances is for [RangeKernels]: it counts the ranges that launched the kernel.
	Instances int64
	ProjectionTotals
}

// summary gathers the values of each row. Its callers number the rows, and remember what each stands for.
type summary struct {
	// values has each value in the order of add, and rowOf its row. A slice for each row would be millions.
	values []int64
	rowOf  []int32
}

func (s *summary) add(row int, value int64) {
	s.values = append(s.values, value)
	s.rowOf = append(s.rowOf, int32(row))
}

// byRow is a counting sort of the values. Those of a row are values[bounds[row]:bounds[row+1]].
func (s *summary) byRow(rowCount int) (values []int64, bounds []int) {
	bounds = huge.Make[int](rowCount+1, rowCount+1)
	for _, row := range s.rowOf {
		bounds[row]++
	}
	for row := range rowCount {
		bounds[row+1] += bounds[row]
	}
	values = huge.Make[int64](len(s.values), len(s.values))
	for i, row := range s.rowOf { // which moves each bound from its row's end to its start
		bounds[row]--
		values[bounds[row]] = s.values[i]
	}
	return values, bounds
}

// rowSet knows what the rows of a summary stand for. It is called from several goroutines.
type rowSet interface {
	// describe sets what some rows have beside their values.
	describe(rows []int32, sums []Sum)
	sortByKey(rows []int32)
}

// Sums are the rows of a summary that have a value, with the largest total first, and equal totals by key.
//
// A Sum is made only when it is read, since millions of them would take more memory than the trace. In their order the
// rows lie all over the memory, so they are made in batches: a short loop fetches many at once, where a long one waits
// for each. Sums are not safe for concurrent use.
type Sums struct {
	rows   rowSet
	ranked []int32
	// values and bounds are those of byRow, and all is the values' sum.
	values []int64
	bounds []int
	all    int64

	// made has the rows from the place first on.
	made  []Sum
	first int
}

const (
	// batchRows is few enough for a batch's sums and names to stay in the processor's cache.
	batchRows = 1024
	// aheadRows are made at a time, by all cores, for a reader that goes in order.
	aheadRows = 32 * batchRows
)

func (s *summary) sums(rowCount int, rows rowSet) *Sums {
	values, bounds := s.byRow(rowCount)
	return &Sums{
		rows:   rows,
		ranked: largestFirst(values, bounds, rows),
		values: values,
		bounds: bounds,
		all:    sumOf(values),
	}
}

// Len counts them.
func (s *Sums) Len() int { return len(s.ranked) }

// At gives the row at a place. Reading in order is fastest.
func (s *Sums) At(place int) Sum {
	switch end := s.first + len(s.made); {
	case s.first <= place && place < end:
	case place == 0:
		s.makeRows(place, batchRows) // which most tables fit in
	case place == end:
		// Doubling wastes little on the reader of a sorted table, who goes in order only by chance.
		s.makeRows(place, min(2*len(s.made), aheadRows))
	default:
		s.makeRows(place, 1)
	}
	return s.made[place-s.first]
}

func (s *Sums) makeRows(first, most int) {
	rows := s.ranked[first:min(first+most, s.Len())]
	s.first = first
	s.made = slices.Grow(s.made[:0], len(rows))[:len(rows)]
	if len(rows) <= batchRows {
		s.makeBatch(rows, s.made)
		return
	}
	parallel.Each((len(rows)+batchRows-1)/batchRows, func(batch int) {
		from := batch * batchRows
		to := min(from+batchRows, len(rows))
		s.makeBatch(rows[from:to], s.made[from:to])
	})
}

func (s *Sums) makeBatch(rows []int32, sums []Sum) {
	s.rows.describe(rows, sums)
	for i, row := range rows {
		sums[i].Sample = sample.Of(s.values[s.bounds[row]:s.bounds[row+1]])
		sums[i].All = s.all
	}
}

func sumOf(values []int64) (sum int64) {
	for _, value := range values {
		sum += value
	}
	return sum
}

// largestFirst lists the rows that have a value by their totals, and then by their keys.
func largestFirst(values []int64, bounds []int, set rowSet) []int32 {
	type rank struct {
		total int64
		row   int32
	}
	rowCount := len(bounds) - 1
	ranks := huge.Make[rank](0, rowCount)
	for row := range int32(rowCount) {
		if own := values[bounds[row]:bounds[row+1]]; len(own) > 0 {
			ranks = append(ranks, rank{sumOf(own), row})
		}
	}
	order.Stable(ranks, func(a, b *rank) bool { return a.total > b.total })

	rows := huge.Make[int32](len(ranks), len(ranks))
	var ties [][]int32
	first := 0 // of the rows with the latest total
	for i := range ranks {
		rows[i] = ranks[i].row
		if isLast := i+1 == len(ranks) || ranks[i+1].total != ranks[i].total; !isLast {
			continue
		}
		if i > first {
			ties = append(ties, rows[first:i+1])
		}
		first = i + 1
	}
	parallel.Each(len(ties), func(i int) { set.sortByKey(ties[i]) })
	return rows
}

func compareKeys(a, b *Key) int {
	if byName := strings.Compare(a.Name, b.Name); byName != 0 {
		return byName
	}
	return cmp.Or(
		cmp.Compare(a.Style, b.Style),
		cmp.Compare(a.Thread, b.Thread),
		cmp.Compare(a.Kernel, b.Kernel),
		cmp.Compare(a.Category, b.Category),
		cmp.Compare(a.Launch, b.Launch),
	)
}

// keyedSummary is a summary in which several things can have the same key, and so share a row.
type keyedSummary struct {
	summary
	rows      []Sum
	positions map[Key]int
}

func newKeyedSummary() *keyedSummary { return &keyedSummary{positions: map[Key]int{}} }

// row is the position of a key's row, which it adds if it is new.
func (s *keyedSummary) row(key Key) int {
	row, known := s.positions[key]
	if !known {
		row = len(s.rows)
		s.rows = append(s.rows, Sum{Key: key})
		s.positions[key] = row
	}
	return row
}

func (s *keyedSummary) finish() *Sums { return s.sums(len(s.rows), s) }

func (s *keyedSummary) describe(rows []int32, sums []Sum) {
	for i, row := range rows {
		sums[i] = s.rows[row]
	}
}

func (s *keyedSummary) sortByKey(rows []int32) {
	slices.SortFunc(rows, func(a, b int32) int { return compareKeys(&s.rows[a].Key, &s.rows[b].Key) })
}
