// Package nsysstats computes the rows of the reports of `nsys stats`, from their public descriptions.
// Their totals are plain sums, in which nesting and overlap count twice.
package nsysstats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/sample"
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
	// These are for [Projections], and are added over the instances.
	RangeTime, Ops, Levels, Children int64
}

// summary gathers the values of each row. Its callers remember the rows' positions, which spares a map of keys.
type summary struct {
	rows []Sum
	// values has each value in the order of add, and rowOf its row. A slice for each row would be millions.
	values []int64
	rowOf  []int32
}

// addRow returns the position of a new row.
func (s *summary) addRow(key Key) int {
	s.rows = append(s.rows, Sum{Key: key})
	return len(s.rows) - 1
}

func (s *summary) add(row int, value int64) {
	s.values = append(s.values, value)
	s.rowOf = append(s.rowOf, int32(row))
}

// byRow is a counting sort of the values. Those of a row are values[bounds[row]:bounds[row+1]].
func (s *summary) byRow() (values []int64, bounds []int) {
	bounds = make([]int, len(s.rows)+1)
	for _, row := range s.rowOf {
		bounds[row]++
	}
	for row := range s.rows {
		bounds[row+1] += bounds[row]
	}
	values = make([]int64, len(s.values))
	for i, row := range s.rowOf { // which moves each bound from its row's end to its start
		bounds[row]--
		values[bounds[row]] = s.values[i]
	}
	return values, bounds
}

// finish completes the rows that have a value, and puts the largest total first.
func (s *summary) finish() []Sum {
	values, bounds := s.byRow()
	var all int64
	for _, value := range values {
		all += value
	}
	parallel.Split(len(s.rows), func(from, to int) {
		for i := from; i < to; i++ {
			s.rows[i].Sample = sample.Of(values[bounds[i]:bounds[i+1]])
			s.rows[i].All = all
		}
	})
	rows := slices.DeleteFunc(s.rows, func(row Sum) bool { return row.N == 0 })
	order.Permute(rows, largestFirst(rows))
	return rows
}

// largestFirst gives the rows' positions in their order. Millions of rows have few distinct totals. So it sorts by
// those first, and then each run of equals by itself, whose names then stay in the processor's cache.
func largestFirst(rows []Sum) []int32 {
	type rank struct {
		total int64
		row   int32
	}
	ranks := make([]rank, len(rows))
	for i := range rows {
		ranks[i] = rank{rows[i].Sum, int32(i)}
	}
	order.Stable(ranks, func(a, b *rank) bool { return a.total > b.total })

	positions := make([]int32, len(rows))
	var runs [][]int32
	first := 0
	for i, r := range ranks {
		positions[i] = r.row
		if i+1 == len(ranks) || ranks[i+1].total != r.total {
			runs = append(runs, positions[first:i+1])
			first = i + 1
		}
	}
	parallel.Each(len(runs), func(i int) {
		order.Stable(runs[i], func(a, b *int32) bool { return compareKeys(&rows[*a].Key, &rows[*b].Key) < 0 })
	})
	return positions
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
	positions map[Key]int
}

func newKeyedSummary() *keyedSummary { return &keyedSummary{positions: map[Key]int{}} }

// row is the position of a key's row, which it adds if it is new.
func (s *keyedSummary) row(key Key) int {
	row, known := s.positions[key]
	if !known {
		row = s.addRow(key)
		s.positions[key] = row
	}
	return row
}
