package figure

import (
	"github.com/nsysq/nsysq/internal/base/interval"
	"github.com/nsysq/nsysq/internal/table"
)

// allRows copies the rows of a table, and is empty for one that the result lacks.
func allRows(t *table.Table) []table.Row {
	if t == nil {
		return nil
	}
	rows := make([]table.Row, t.Len)
	for i := range rows {
		rows[i] = t.Row(i)
	}
	return rows
}

// firstRows are at most n of rows.
func firstRows(rows []table.Row, n int) []table.Row { return rows[:min(len(rows), n)] }

func columnTitle(t *table.Table, column string) string { return t.Columns[t.Index(column)].Title }

const noRange = "(no range)"

// rangeName labels a row that is about a range.
func rangeName(row table.Row) string {
	name := row.Get("name")
	if name == table.Null {
		return noRange
	}
	return name.Str
}

// withSource puts the row's export before a label, if there are several.
func withSource(row table.Row, label string) string {
	if source := row.Shown(table.Source.Name); source != "" {
		return source + ": " + label
	}
	return label
}

// spanOf is the time that a row covers, counted from origin.
func spanOf(row table.Row, origin int64) interval.Span {
	return interval.Span{
		Start: row.Get("start_ns").Int - origin,
		End:   row.Get("end_ns").Int - origin,
	}
}

// bounds are the ends of a confidence interval.
type bounds struct{ low, high float64 }

// medianInterval is the interval of a row's median in nanoseconds, or nil if there were too few values for one.
func medianInterval(row table.Row) *bounds {
	low := row.Get("ci_low_ns")
	if low == table.Null {
		return nil
	}
	return &bounds{low: low.Number(), high: row.Get("ci_high_ns").Number()}
}
