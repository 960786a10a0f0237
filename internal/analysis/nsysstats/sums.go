// Package nsysstats computes the rows of the reports of `nsys stats`, from their public descriptions.
// Their totals are plain sums, in which nesting and overlap count twice.
package nsysstats

import (
	"cmp"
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

// A describer sets what some rows have beside their values. It is called from several goroutines.
type describer func(rows []int32, sums []Sum)

// batchRows is few enough for a batch's sums and names to stay in the processor's cache.
const batchRows = 1024

// sums gives the rows that have a value, with the largest total first.
//
// It finds the order before it makes any Sum, since millions of those are slow to move. In that order the rows lie
// all over the memory, so it works in batches: a short loop fetches many at once, where a long one waits for each.
func (s *summary) sums(rowCount int, describe describer) []Sum {
	values, bounds := s.byRow(rowCount)
	all := sumOf(values)
	ranked := largestFirst(values, bounds)
	sums := huge.Make[Sum](len(ranked), len(ranked))
	parallel.Split(len(sums), func(from, to int) {
		for first := from; first < to; first += batchRows {
			rows := ranked[first:min(first+batchRows, to)]
			batch := sums[first : first+len(rows)]
			describe(rows, batch)
			for i, row := range rows {
				batch[i].Sample = sample.Of(values[bounds[row]:bounds[row+1]])
				batch[i].All = all
			}
		}
	})
	sortTies(sums)
	return sums
}

func sumOf(values []int64) (sum int64) {
	for _, value := range values {
		sum += value
	}
	return sum
}

// largestFirst lists the rows that have a value by their totals.
func largestFirst(values []int64, bounds []int) []int32 {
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
	for i := range ranks {
		rows[i] = ranks[i].row
	}
	return rows
}

// sortTies orders each run of equal totals by key.
func sortTies(sums []Sum) {
	var ties [][]Sum
	first := 0
	for end := 1; end <= len(sums); end++ {
		if end < len(sums) && sums[end].Sum == sums[first].Sum {
			continue
		}
		if end-first > 1 {
			ties = append(ties, sums[first:end])
		}
		first = end
	}
	keyOf := func(sum *Sum) *Key { return &sum.Key }
	parallel.Each(len(ties), func(i int) {
		order.ByKey(ties[i], keyOf, func(a, b **Key) bool { return compareKeys(*a, *b) < 0 })
	})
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

func (s *keyedSummary) finish() []Sum {
	return s.sums(len(s.rows), func(rows []int32, sums []Sum) {
		for i, row := range rows {
			sums[i] = s.rows[row]
		}
	})
}
