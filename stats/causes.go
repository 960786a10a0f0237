package stats

import "github.com/nsysq/nsysq/internal/analysis/idle"

// Cause is why a GPU had nothing to run. Each nanosecond gets the first that fits, in this order:
// Unknown, Queued, Profiler, Load, MPI, Wait, Launch, Alloc, API, OS, OffCPU, Host.
// That is not the order of their values, and later releases may add causes.
type Cause uint8

// The causes. All but Unknown and Queued describe the thread that launched the op that ended the gap.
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
	causeCount
)

// String is the cause's column without "_ns".
func (c Cause) String() string { return idle.Cause(c).String() }

// Causes is nanoseconds of idle time by cause. See [IdleReport.Recorded] before reading a 0.
type Causes [causeCount]int64

// Sum is the idle time.
func (c *Causes) Sum() (sum int64) { return (*idle.Causes)(c).Sum() }

// Largest is the main cause; of equals, the one that is tried first.
func (c *Causes) Largest() (largest Cause) { return Cause((*idle.Causes)(c).Largest()) }
