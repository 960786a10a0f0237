package steps

// Metric is something measured of each instance.
type Metric int

// The metrics. All but the last two are the columns of those names in `nsysq ranges`.
const (
	Wall Metric = iota
	Busy
	Span
	Kernel
	Memcpy
	CPUOnly
	SpanIdle
	// Elapsed is what a timer that synchronises would show.
	Elapsed
	// Period is of the whole step, and not of its instance. The last step has none.
	Period
	MetricCount
)

// DefaultMetric is measured of an instance unless the user says otherwise.
const DefaultMetric = Elapsed

// Metrics lists them all.
var Metrics = []Metric{Wall, Busy, Span, Kernel, Memcpy, CPUOnly, SpanIdle, Elapsed, Period}

var metricNames = [MetricCount]string{
	Wall:     "wall",
	Busy:     "busy",
	Span:     "span",
	Kernel:   "kernel",
	Memcpy:   "memcpy",
	CPUOnly:  "cpu_only",
	SpanIdle: "span_idle",
	Elapsed:  "elapsed",
	Period:   "period",
}

// String is the metric's column without "_ns".
func (m Metric) String() string { return metricNames[m] }

// Known says which metrics an export can tell.
type Known [MetricCount]bool
