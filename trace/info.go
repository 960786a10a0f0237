package trace

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Info is what an export says about its capture. It is read by allow-list, because an export also
// holds its author's environment, arguments and host name. What is not recorded is empty or 0.
type Info struct {
	NsysVersion, SchemaVersion string
	DriverVersion, CUDAVersion string
	OS, CPU, CPUCores          string
	// GPUModels are the NVIDIA devices of the machine, used or not.
	GPUModels []string
	// Settings are the capture's options, by name.
	Settings map[string]string
	// Duration is the capture's length, and SessionStart its start in nanoseconds since the Unix epoch.
	Duration, SessionStart int64
	// TimeShift is the nanoseconds that the exporter's --ts-shift added to every event's time.
	TimeShift int64
	// SawNoCUDA is set if the profiler traced CUDA and reported that it got no events from a process.
	SawNoCUDA bool
}

// facts are what the tables of names and values say, as recorded.
type facts struct {
	nsysVersion, schemaVersion string
	driverVersion, cudaVersion string
	os, cpuModel, architecture string
	cpuCores, timeShift        string
}

// field is where to keep the fact with that name, or nil if it is not on the allow-list.
func (f *facts) field(name string) *string {
	switch name {
	case "EXPORT_PRODUCT_VERSION":
		return &f.nsysVersion
	case "EXPORT_SCHEMA_VERSION":
		return &f.schemaVersion
	case "EXPORT_PARAM_TIME_SHIFT":
		return &f.timeShift
	case "NvDriverVersion":
		return &f.driverVersion
	case "CudaDriverVersion":
		return &f.cudaVersion
	case "OsDescription":
		return &f.os
	case "CpuModelName":
		return &f.cpuModel
	case "CpuArchitecture":
		return &f.architecture
	case "CpuCores":
		return &f.cpuCores
	}
	return nil
}

func (info *Info) setFacts(f *facts) {
	info.NsysVersion = f.nsysVersion
	info.SchemaVersion = f.schemaVersion
	info.DriverVersion = driverVersion(f.driverVersion)
	info.CUDAVersion = cudaVersion(f.cudaVersion)
	info.OS = f.os
	info.CPU = cmp.Or(f.cpuModel, f.architecture)
	info.CPUCores = f.cpuCores
	if shift, err := strconv.ParseInt(f.timeShift, 10, 64); err == nil && sane(shift) {
		info.TimeShift = shift
	}
}

// A setting is kept only if both its name and its value are of a form that cannot hold a secret.
var (
	settingName = regexp.MustCompile(`^(PROCESS_0:)?(` + strings.Join([]string{
		`COLLECT_[A-Z0-9_]+`,
		`CUDA_GRAPH_TRACE_OPTIONS:MODE`,
		`CUDA_SKIP_SOME_API_CALLS`,
		`CUDA_TRACE_SCOPE`,
		`CUDA_FLUSH_PERIOD`,
		`OS_RUNTIME_OPTIONS:(DURATION_THRESHOLD_NS|COLLECT_BACKTRACES)`,
	}, "|") + `)$`)
	settingValue = regexp.MustCompile(`^(true|false|\d{1,18}|Graph|Node|ProcessTree|SystemWide)$`)
)

// cudaVersion unpacks a number such as 12040, which is 12.4.
func cudaVersion(recorded string) string {
	const major, minor = 1000, 10
	number, err := strconv.Atoi(recorded)
	if err != nil || number < major {
		return ""
	}
	return fmt.Sprintf("%d.%d", number/major, number%major/minor)
}

// packedDriver is a driver's version without its dots: three digits, then two or three, and on Linux two more.
var packedDriver = regexp.MustCompile(`^(\d{3})(\d{2,3}?)(\d{2})?$`)

// driverVersion writes a version as NVIDIA does: 52510517 is 525.105.17, 5303002 is 530.30.02, and 42600 is 426.00.
func driverVersion(recorded string) string {
	if recorded == "0" {
		return ""
	}
	parts := packedDriver.FindStringSubmatch(recorded)
	if parts == nil {
		return recorded
	}
	return strings.TrimSuffix(strings.Join(parts[1:], "."), ".")
}

// printable makes short text of a value that may be binary or in a legacy encoding.
func printable(value []byte) string {
	const longest = 200
	return strings.ToValidUTF8(string(value[:min(len(value), longest)]), "\ufffd")
}
