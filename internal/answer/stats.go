package answer

import (
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// Stats asks for reports of `nsys stats`.
type Stats struct{ Reports []*NsysReport }

// NsysReport is one of them. The names of its columns are the headers that nsys writes.
type NsysReport struct {
	// schemas has several if the header differs between versions of nsys.
	schemas []*table.Schema
	needs   session.Needs
	make    func(m *model.Model) *table.Table
}

// Name is that of nsys.
func (r *NsysReport) Name() string { return r.schemas[0].Name }

// AboutRanges reports whether ranges play a part in it. Those reports follow nsys in who owns what.
func (r *NsysReport) AboutRanges() bool { return r.needs.AsNsys }

var nsysReports = []*NsysReport{
	apiSumReport, osSumReport, kernelSumReport, memoryTimeReport, memorySizeReport,
	rangeSumReport, rangeKernelsReport, projectionSumReport,
	gpuTraceReport, launchTraceReport, projectionTraceReport,
}

// NsysReportNames lists the reports.
func NsysReportNames() []string {
	var names []string
	for _, report := range nsysReports {
		names = append(names, report.Name())
	}
	return names
}

// FindNsysReport finds a report by a name that a user typed.
func FindNsysReport(name string) (*NsysReport, error) {
	names := NsysReportNames()
	if err := human.Choose("report", name, names); err != nil {
		return nil, err
	}
	return nsysReports[slices.Index(names, name)], nil
}

// StatsTables are those that Stats can answer with.
var StatsTables = statsTables()

func statsTables() []*table.Schema {
	var schemas []*table.Schema
	for _, report := range nsysReports {
		schemas = append(schemas, report.schemas...)
	}
	return schemas
}

// Needs implements [Question].
func (q Stats) Needs() session.Needs {
	var needs session.Needs
	for _, report := range q.Reports {
		needs.Parts |= report.needs.Parts
		needs.AsNsys = needs.AsNsys || report.needs.AsNsys
	}
	return needs
}

func (q Stats) answer(c *session.Capture) (*table.Result, error) {
	result := &table.Result{Warnings: diag.Warnings(c.Model)}
	for _, report := range q.Reports {
		if result.Table(report.Name()) != nil { // it was named twice
			continue
		}
		t := report.make(c.Model)
		t.IfEmpty = report.Name() + " has no rows."
		t.AskedBy = "--report " + report.Name()
		result.Tables = append(result.Tables, t)
	}
	if len(q.Reports) == 1 && q.Reports[0].AboutRanges() {
		result.Warnings.Add(diag.RangeWarnings(c.Model)...)
	}
	if q.Needs().Parts&trace.OSCalls != 0 {
		result.Warnings.Add(diag.OSCallWarnings(c.Trace)...)
	}
	return result, nil
}

func nsysSchema(name, doc string) table.Schema {
	return table.Schema{Name: name, Title: name, Doc: doc, Limit: 25}
}

func nsysColumn[T any](name string, unit table.Unit, doc string, get func(*T) table.Value) table.Field[T] {
	return table.Col(name, strings.TrimSuffix(name, " (ns)"), unit, doc, get)
}

func nsysInt[T any](name string, unit table.Unit, doc string, get func(*T) int64) table.Field[T] {
	return nsysColumn(name, unit, doc, func(r *T) table.Value { return table.Int(get(r)) })
}

func nsysText[T any](name, doc string, get func(*T) string) table.Field[T] {
	return nsysColumn(name, text, doc, func(r *T) table.Value { return table.StrOrNull(get(r)) })
}

// nsysReal has the one decimal that nsys gives all but sizes.
func nsysReal[T any](name string, unit table.Unit, doc string, get func(*T) float64) table.Field[T] {
	field := nsysColumn(name, unit, doc, func(r *T) table.Value { return table.Float(get(r)) })
	field.Decimals = 1
	return field
}

// nsysMegabytes shows a number of bytes in millions, with three decimals. A negative one is unknown.
func nsysMegabytes[T any](name, doc string, bytes func(*T) float64) table.Field[T] {
	field := nsysColumn(name, number, doc, func(r *T) table.Value {
		if bytes(r) < 0 {
			return table.Null
		}
		return table.Float(bytes(r) / 1e6)
	})
	field.Decimals = 3
	return field
}
