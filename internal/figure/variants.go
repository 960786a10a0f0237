package figure

import (
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/table"
)

// busyFills are those of the parts of a step in which the GPU works, by their keys.
var busyFills = map[string]fill{
	"kernels":                  kernelFill,
	"copies":                   copyFill,
	"communication: transfer":  transferFill,
	"communication: peer wait": {purple, crossed},
	"communication":            {purple, falling},
}

// leastIdleShare is the share of the longest bar that an idle cause must reach in some variant to be named.
const leastIdleShare = 0.015

// Variants draws a stacked bar for each variant, of what its mean step is made of.
func Variants(r *table.Result, o Options) (*Figure, error) {
	d, err := readVariants(r, o)
	if err != nil {
		return nil, err
	}
	return single(d.chart(o.Width)), nil
}

func readVariants(r *table.Result, o Options) (*barData, error) {
	variants := allRows(r.Table("variants"))
	d := &barData{what: "Mean time per step", thick: true}
	if variants[0].Get("basis").Str != "period" {
		d.what = "From first op to last"
	}
	for _, variant := range variants {
		d.rows = append(d.rows, barRow{label: variant.Shown("variant"), lengths: make([][]float64, 1)})
	}
	var parts []part
	// The table has, for each part, a row for each variant.
	for rows := range slices.Chunk(allRows(r.Table("parts")), len(variants)) {
		key := rows[0].Get("part").Str
		parts = append(parts, part{column: key, label: rows[0].Get("title").Str, fill: fillOfPart(key)})
		for i, row := range rows {
			time := row.Get("time_ns")
			d.rows[i].lengths[0] = append(d.rows[i].lengths[0], float64(time.Int))
			if time == table.Null {
				d.rows[i].label = row.Shown("variant") + " (unknown)"
			}
		}
	}
	d.parts = [][]part{parts}
	if _, err := d.scaled(o); err != nil {
		return nil, err
	}
	d.joinSmallCauses()
	return d, nil
}

func fillOfPart(key string) fill {
	if cause, isIdle := strings.CutPrefix(key, "idle: "); isIdle {
		return causeFills[cause]
	}
	return busyFills[key]
}

// joinSmallCauses makes one last part of the idle causes that are too thin to see, so that the legend stays short.
func (d *barData) joinSmallCauses() {
	var kept []part
	lengths := make([][]float64, len(d.rows))
	rest := make([]float64, len(d.rows))
	for k, p := range d.parts[0] {
		_, isBusy := busyFills[p.column]
		isSeen := func(row barRow) bool { return row.lengths[0][k] >= leastIdleShare*d.longest }
		keeps := isBusy || slices.ContainsFunc(d.rows, isSeen)
		if keeps {
			kept = append(kept, p)
		}
		for i, row := range d.rows {
			if keeps {
				lengths[i] = append(lengths[i], row.lengths[0][k])
			} else {
				rest[i] += row.lengths[0][k]
			}
		}
	}
	d.parts[0] = append(kept, part{label: "Idle: other causes", fill: idleFill})
	for i := range d.rows {
		d.rows[i].lengths[0] = append(lengths[i], rest[i])
	}
}
