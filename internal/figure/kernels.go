package figure

import (
	"cmp"
	"slices"

	"github.com/nsysq/nsysq/internal/table"
)

// The parts of a class's bar.
const (
	withCores = iota
	withoutCores
	coresUnknown
	communicating
)

var classParts = []part{
	withCores:     {label: "Tensor cores", fill: kernelFill},
	withoutCores:  {label: "No tensor cores", fill: fill{tint(blue, 0.45), solid}},
	coresUnknown:  {label: "Not told by the name", fill: fill{tint(blue, 0.2), falling}},
	communicating: {label: "Communication", fill: transferFill},
}

// Kernels draws the kernel time of each class, divided by the use of tensor cores.
func Kernels(r *table.Result, o Options) (*Figure, error) {
	d, err := readKernels(r, o)
	if err != nil {
		return nil, err
	}
	return single(d.chart(o.Width)), nil
}

func readKernels(r *table.Result, o Options) (*barData, error) {
	d := &barData{what: perStep("Kernel time", r), parts: [][]part{classParts}}
	for _, row := range allRows(r.Table("kernels")) {
		label := classLabel(row)
		i := slices.IndexFunc(d.rows, func(bar barRow) bool { return bar.label == label })
		if i < 0 {
			i = len(d.rows)
			d.rows = append(d.rows, barRow{label, [][]float64{make([]float64, len(classParts))}})
		}
		d.rows[i].lengths[0][classPartOf(row)] += row.Get("total_ns").Number()
	}
	slices.SortStableFunc(d.rows, func(a, b barRow) int {
		return cmp.Compare(sumOf(b.lengths[0]), sumOf(a.lengths[0]))
	})
	d.keepWithRest(o.Top)
	return d.scaled(o)
}

func classLabel(row table.Row) string {
	label := row.Get("class").Str
	if precision := row.Get("precision").Str; precision != "" {
		label += ", " + precision
	}
	if row.Schema.Index("range") >= 0 {
		label = cmp.Or(row.Get("range").Str, noRange) + ": " + label
	}
	return withSource(row, label)
}

func classPartOf(row table.Row) int {
	switch cores := row.Get("tensor_cores"); {
	case row.Get("class").Str == "communication":
		return communicating
	case cores == table.Null:
		return coresUnknown
	case cores.Int != 0:
		return withCores
	}
	return withoutCores
}
