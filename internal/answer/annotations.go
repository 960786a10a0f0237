package answer

import (
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// This file has the columns of NVTX's payloads and categories, and the table of marks.

func annotationColumns[T any](of func(*T) *trace.Annotation) []table.Field[T] {
	return table.Within(of,
		table.Col("payload", "Payload", number,
			"The number that the program attached. As in the export, an unsigned one from 2^63 on is negative.",
			func(a *trace.Annotation) table.Value { return payloadCell(a.Payload) }).OrNone("-"),
		table.Col("category", "Category", id, "The number of its NVTX category.",
			func(a *trace.Annotation) table.Value { return table.IntIf(a.Category != 0, a.Category) }).OrNone("-"),
		table.Col("category_name", "Category name", text, "The name that the program gave that category.",
			func(a *trace.Annotation) table.Value { return table.StrOrNull(a.CategoryName) }).Names().OrNone("-"),
	)
}

// eventAnnotationColumns are for SQL and Parquet.
func eventAnnotationColumns[T any](of func(*T) *trace.Annotation) []table.Field[T] {
	exact := table.Col("payload_int", "Whole payload", id,
		"The payload if it is an integer. In Parquet, `payload` is a float, which rounds those above 2^53.",
		func(r *T) table.Value {
			payload := of(r).Payload
			return table.IntIf(payload.Kind == trace.IntPayload, payload.Int)
		}).OrNone("-")
	return append(annotationColumns(of), exact)
}

func payloadCell(p trace.Payload) table.Value {
	if p.Kind == trace.FloatPayload {
		return table.Float(p.Float)
	}
	return table.IntIf(p.Kind == trace.IntPayload, p.Int)
}

type markRow struct {
	*trace.Mark
	thread threadID
	owner  int32
	label  *trace.Label
}

func listMarks(m *model.Model) *table.Table {
	var rows []markRow
	sweep := model.NewSweep(m)
	for _, mark := range m.SelectedMarks() {
		owner := sweep.Owner(model.Point{Time: mark.Time, Thread: mark.Thread})
		rows = append(rows, markRow{mark, threadIDOf(m.Facts, mark.Thread), owner, m.Label(owner)})
	}
	return marksTable.Of(rows)
}

var marksTable = table.Define(
	table.Schema{Name: "marks", Doc: "A row per NVTX mark, by time."},
	table.Fields(
		table.TextCol("domain", "Domain", "The mark's NVTX domain; the default domain is empty.",
			func(r *markRow) string { return r.Label.Domain }).Names(),
		table.TextCol("name", "Mark", "The mark's name, after --fold.",
			func(r *markRow) string { return r.Label.Name }).Names(),
		table.IntCol("start_ns", "Time", instant, "When the program made the mark.",
			func(r *markRow) int64 { return r.Time }),
	),
	threadColumns(func(r *markRow) threadID { return r.thread }),
	eventAnnotationColumns(func(r *markRow) *trace.Annotation { return &r.Annotation }),
	rangeColumns("The innermost range in which the mark was made.", func(r *markRow) *trace.Label { return r.label }),
	table.Fields(rangeIDColumn(func(r *markRow) int32 { return r.owner })),
)
