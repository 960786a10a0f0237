package figure

import "github.com/nsysq/nsysq/internal/table"

var pathParts = []part{
	{column: "gpu_ns", label: "GPU work", fill: kernelFill},
	{column: "copy_ns", label: "Copies", fill: copyFill},
	{column: "comm_ns", label: "Communication", fill: transferFill},
	{column: "host_ns", label: "CPU", fill: hostFill},
	{column: "latency_ns", label: "Latency", fill: idleFill},
}

// Path draws the whole critical path as one bar, and under it the part of each range.
func Path(r *table.Result, o Options) (*Figure, error) {
	d, err := readPath(r, o)
	if err != nil {
		return nil, err
	}
	return single(d.chart(o.Width)), nil
}

func readPath(r *table.Result, o Options) (*barData, error) {
	d, err := barSource{
		what:  "Time on the critical path",
		rows:  allRows(r.Table("path_ranges")),
		label: rangeName,
		parts: [][]part{pathParts},
	}.read(r, o)
	if err != nil {
		return nil, err
	}
	whole := joinRows("Whole path", d.rows)
	if len(d.rows) == 1 {
		d.rows = nil // it would repeat the whole
	}
	d.keepWithRest(o.Top)
	d.rows = append([]barRow{whole}, d.rows...)
	return d.scaled(o)
}
