package answer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/symbol"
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
	make    func(m *model.Model, naming symbol.Naming) *table.Table
	// namesKernels is set if it has the forms :base and :mangled. Form is the one that was asked for, or "".
	namesKernels bool
	form         string
}

// kernelForms are the ends that the name of a report on kernels may have.
var kernelForms = map[string]symbol.Naming{"": symbol.Full, ":base": symbol.Short, ":mangled": symbol.Mangled}

// Name is that of nsys.
func (r *NsysReport) Name() string { return r.schemas[0].Name + r.form }

// AboutRanges reports whether ranges play a part in it. Those reports follow nsys in who owns what.
func (r *NsysReport) AboutRanges() bool { return r.needs.AsNsys }

var nsysReports = []*NsysReport{
	apiSumReport, osSumReport, kernelSumReport, memoryTimeReport, memorySizeReport,
	launchSumReport, gpuSumReport, apiAndGPUSumReport,
	rangeSumReport, pushPopSumReport, startEndSumReport, rangeKernelsReport, projectionSumReport,
	apiTraceReport, gpuTraceReport, launchTraceReport, projectionTraceReport,
}

// missingReports are those that NVIDIA's guide lists, and nsysq lacks.
var missingReports = strings.Fields(`cuda_kern_exec_sum dx11_pix_sum dx12_gpu_marker_sum dx12_pix_sum
	mpi_event_sum mpi_event_trace mpi_msg_size_sum network_congestion nvtx_pushpop_trace nvvideo_api_sum
	openacc_sum opengl_khr_gpu_range_sum opengl_khr_range_sum openmp_sum syscall_sum
	um_cpu_page_faults_sum um_sum um_total_sum
	vulkan_api_sum vulkan_api_trace vulkan_gpu_marker_sum vulkan_marker_sum wddm_queue_sum`)

// formerNames are what older versions of nsys called the reports.
var formerNames = map[string]string{
	"cudaapisum": "cuda_api_sum", "cudaapitrace": "cuda_api_trace", "osrtsum": "osrt_sum", "nvtxsum": "nvtx_sum",
	"gpukernsum": "cuda_gpu_kern_sum", "gpusum": "cuda_gpu_sum", "gputrace": "cuda_gpu_trace",
	"gpumemtimesum": "cuda_gpu_mem_time_sum", "gpumemsizesum": "cuda_gpu_mem_size_sum",
	"nvtxppsum": "nvtx_pushpop_sum", "nvtxsesum": "nvtx_startend_sum", "nvtxkernsum": "nvtx_kern_sum",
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
func FindNsysReport(typed string) (*NsysReport, error) {
	name, _, _ := strings.Cut(typed, ":")
	form := typed[len(name):]
	names := NsysReportNames()
	if slices.Contains(missingReports, name) {
		return nil, fmt.Errorf("%s is a report of nsys that is missing in nsysq; "+
			"`nsysq sql` can query its tables, and `nsysq stats --help` lists the reports that are there", name)
	}
	if current, renamed := formerNames[name]; renamed {
		return nil, fmt.Errorf("%s is the name that older versions of nsys gave to %s; use that", name, current)
	}
	if err := human.Choose("report", name, names); err != nil {
		return nil, err
	}
	report := *nsysReports[slices.Index(names, name)]
	report.form = form
	naming, known := kernelForms[form]
	switch {
	case form != "" && !report.namesKernels:
		return nil, fmt.Errorf("%s names no kernels, and so has no form %q; leave that out", name, form)
	case strings.Contains(form, ":nvtx-name"):
		return nil, errors.New("the form :nvtx-name of nsys is missing in nsysq; " +
			"`nsysq kernels --by range` gives kernels by range")
	case !known:
		return nil, fmt.Errorf("%s has no form %q; choose :base or :mangled", name, form)
	case naming == symbol.Mangled:
		report.needs.Parts |= trace.MangledNames
	}
	return &report, nil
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
		t := report.make(c.Model, kernelForms[report.form])
		t.Name = report.Name()
		t.Title = report.Name()
		t.IfEmpty = report.Name() + " has no rows."
		t.AskedBy = "--report " + report.Name()
		result.Tables = append(result.Tables, t)
	}
	if len(q.Reports) == 1 && q.Reports[0].AboutRanges() {
		result.Warnings.Add(diag.RangeWarnings(c.Model)...)
	}
	if q.Needs().Parts&trace.MangledNames != 0 && lacksMangledNames(c.Trace) {
		result.Notes.Addf(diag.LeftOut, "The export lacks the mangled names of some kernels, so those have their full names.")
	}
	if q.Needs().Parts&trace.OSCalls != 0 {
		result.Warnings.Add(diag.OSCallWarnings(c.Trace)...)
	}
	return result, nil
}

func lacksMangledNames(t *trace.Trace) bool {
	return slices.ContainsFunc(t.Ops, func(op trace.Op) bool {
		return op.Kind == trace.Kernel && t.Shapes[op.Shape].MangledName == ""
	})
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
