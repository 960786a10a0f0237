package figure

import (
	"slices"

	"github.com/nsysq/nsysq/internal/table"
)

// Idle draws the idle time by cause or, if the result has it, by range and cause.
func Idle(r *table.Result, o Options) (*Figure, error) {
	d, err := readIdle(r, o)
	if err != nil {
		return nil, err
	}
	return single(d.chart(o.Width)), nil
}

const idleAxis = "GPU idle time"

func readIdle(r *table.Result, o Options) (*barData, error) {
	ranges := r.Table("idle_ranges")
	causes := allRows(r.Table("causes"))
	switch {
	case ranges != nil:
	case slices.ContainsFunc(causes, func(row table.Row) bool { return row.Source() != causes[0].Source() }):
		return readExports(r, o)
	default:
		return readCauses(r, o)
	}
	return barSource{
		what:  idleAxis,
		rows:  firstRows(allRows(ranges), o.Top),
		label: func(row table.Row) string { return withSource(row, rangeName(row)) },
		parts: [][]part{causeParts(causes, r.Table("gpus"))},
	}.read(r, o)
}

// readExports has a bar for each export, with its causes stacked.
func readExports(r *table.Result, o Options) (*barData, error) {
	causes := allRows(r.Table("causes"))
	parts := causeParts(causes, r.Table("gpus"))
	d := &barData{what: perStep(idleAxis, r), parts: [][]part{parts}}
	barOf := map[string]int{}
	for _, row := range causes {
		if _, known := barOf[row.Source()]; !known {
			barOf[row.Source()] = len(d.rows)
			d.rows = append(d.rows, barRow{row.Shown(table.Source.Name), [][]float64{make([]float64, len(parts))}})
		}
		k := slices.IndexFunc(parts, func(p part) bool { return p.column == causeColumn(row) })
		d.rows[barOf[row.Source()]].lengths[0][k] += row.Get("idle_ns").Number()
	}
	return d.scaled(o)
}

// readCauses has a bar for each row of table causes, in its cause's fill.
func readCauses(r *table.Result, o Options) (*barData, error) {
	causes := allRows(r.Table("causes"))
	gpus := r.Table("gpus")
	parts := causeParts(causes, gpus)
	for i := range parts {
		parts[i].label = "" // the bars have their names
	}
	return barSource{
		what:  idleAxis,
		rows:  causes,
		label: func(row table.Row) string { return withSource(row, columnTitle(gpus, causeColumn(row))) },
		parts: [][]part{parts},
		length: func(row table.Row, p part) int64 {
			if causeColumn(row) != p.column {
				return 0
			}
			return row.Get("idle_ns").Int
		},
	}.read(r, o)
}

// causeColumn names the column that tables gpus and idle_ranges have for a row of table causes.
func causeColumn(row table.Row) string { return row.Get("cause").Str + "_ns" }

// causeParts has a part for each cause, though several exports list it several times.
func causeParts(causes []table.Row, gpus *table.Table) []part {
	var parts []part
	for _, row := range causes {
		column := causeColumn(row)
		if !slices.ContainsFunc(parts, func(p part) bool { return p.column == column }) {
			parts = append(parts, part{column, columnTitle(gpus, column), causeFills[row.Get("cause").Str]})
		}
	}
	return parts
}
