package figure

import (
	"slices"

	"github.com/nsysq/nsysq/internal/table"
)

// causeFills go to the causes in the order of table causes, which has the largest first.
var causeFills = []fill{
	{blue, solid},
	{orange, rising},
	{yellow, solid},
	{green, falling},
	{purple, crossed},
	{sky, solid},
	{white, rising},
	{black, solid},
	{grey, falling},
	{grey, solid},
	{grey, rising},
	{grey, crossed},
}

var wholeIdle = []part{{column: "idle_ns", fill: fill{blue, solid}}}

// Idle draws the idle time by cause or, if the result has it, by range and cause.
func Idle(r *table.Result, o Options) (*Figure, error) {
	d, err := readIdle(r, o)
	if err != nil {
		return nil, err
	}
	return single(d.chart(o.Width)), nil
}

func readIdle(r *table.Result, o Options) (*barData, error) {
	causes := allRows(r.Table("causes"))
	gpus := r.Table("gpus")
	source := barSource{what: "GPU idle time"}
	if ranges := r.Table("idle_ranges"); ranges != nil {
		source.rows = firstRows(allRows(ranges), o.Top)
		source.label = rangeName
		source.parts = [][]part{causeParts(causes, gpus)}
	} else {
		source.rows = causes
		source.label = func(row table.Row) string { return withSource(row, columnTitle(gpus, causeColumn(row))) }
		source.parts = [][]part{wholeIdle}
	}
	return source.read(r, o)
}

// causeColumn names the column that tables gpus and idle_ranges have for a row of table causes.
func causeColumn(row table.Row) string { return row.Get("cause").Str + "_ns" }

// causeParts has a part for each cause, though several exports list it several times.
func causeParts(causes []table.Row, gpus *table.Table) []part {
	var parts []part
	for _, row := range causes {
		column := causeColumn(row)
		if slices.ContainsFunc(parts, func(p part) bool { return p.column == column }) {
			continue
		}
		p := part{column: column, label: columnTitle(gpus, column), fill: fill{grey, solid}}
		if len(parts) < len(causeFills) {
			p.fill = causeFills[len(parts)]
		}
		parts = append(parts, p)
	}
	return parts
}
