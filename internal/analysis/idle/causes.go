package idle

import "github.com/nsysq/nsysq/trace"

// Cause is why a GPU had nothing to run.
type Cause uint8

// The causes. Their values are released through package stats, so a new one goes last; BlameOrder ranks them.
const (
	Unknown Cause = iota
	Queued
	Profiler
	Load
	Wait
	Launch
	Alloc
	API
	OS
	OffCPU
	Host
	MPI
	CauseCount
)

// BlameOrder lists the causes as they are tried: each nanosecond gets the first that fits.
var BlameOrder = [CauseCount]Cause{Unknown, Queued, Profiler, Load, MPI, Wait, Launch, Alloc, API, OS, OffCPU, Host}

var causeNames = [CauseCount]string{
	Unknown:  "unknown",
	Queued:   "queued",
	Profiler: "profiler",
	Load:     "load",
	MPI:      "mpi",
	Wait:     "wait",
	Launch:   "launch",
	Alloc:    "alloc",
	API:      "api",
	OS:       "os",
	OffCPU:   "off_cpu",
	Host:     "host",
}

// String is the cause's column without "_ns".
func (c Cause) String() string { return causeNames[c] }

// Causes is nanoseconds of idle time by cause.
type Causes [CauseCount]int64

// Sum is the idle time.
func (c *Causes) Sum() (sum int64) {
	for _, ns := range c {
		sum += ns
	}
	return sum
}

// Largest is the main cause; of equals, the first in BlameOrder.
func (c *Causes) Largest() Cause {
	largest := BlameOrder[0]
	for _, cause := range BlameOrder {
		if c[cause] > c[largest] {
			largest = cause
		}
	}
	return largest
}

// Add adds the time of other.
func (c *Causes) Add(other *Causes) {
	for cause := range c {
		c[cause] += other[cause]
	}
}

// Recorded is false for each cause that a capture cannot show. Its time then lies under later causes.
type Recorded [CauseCount]bool

func recordedIn(t *trace.Trace) Recorded {
	var recorded Recorded
	for cause := range recorded {
		recorded[cause] = true
	}
	recorded[Profiler] = t.Parts&trace.Stalls != 0 || len(t.Stalls) > 0
	recorded[Load] = t.HasModuleLoads
	recorded[MPI] = len(t.MPICalls) > 0
	recorded[OS] = len(t.OSCalls) > 0
	recorded[OffCPU] = t.HasScheduling
	return recorded
}

// And is the causes that two captures both show.
func (r Recorded) And(other Recorded) Recorded {
	for cause := range r {
		r[cause] = r[cause] && other[cause]
	}
	return r
}

// Heir is the cause itself if it is recorded, and else the one under which most of its time then lies.
// Where one of several captures cannot tell a cause, all must count it so, or the parts would not add up.
func (r Recorded) Heir(cause Cause) Cause {
	switch {
	case r[cause]:
		return cause
	case cause == Load:
		return Launch
	}
	return Host
}
