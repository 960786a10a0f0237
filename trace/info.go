package trace

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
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

// adapter is a row of the GPU table.
type adapter struct {
	id, ordinal, memory int64
	model               string
}

// metadata is what the loader needs of the small tables beyond Info.
type metadata struct {
	captureEnds []int64
	threadNames map[int64]int64
	adapters    []adapter
	physical    map[gpuKey]int64 // by bare pid and CUDA's device number
}

var (
	settingName  = regexp.MustCompile(`^(PROCESS_0:)?(COLLECT_[A-Z0-9_]+|CUDA_GRAPH_TRACE_OPTIONS:MODE|CUDA_SKIP_SOME_API_CALLS|CUDA_TRACE_SCOPE|CUDA_FLUSH_PERIOD|OS_RUNTIME_OPTIONS:(DURATION_THRESHOLD_NS|COLLECT_BACKTRACES))$`)
	settingValue = regexp.MustCompile(`^(true|false|\d{1,18}|Graph|Node|ProcessTree|SystemWide)$`)
	otherVendor  = regexp.MustCompile(`(?i)intel|microsoft|amd|radeon`)
)

// readMetadata reads the small tables. Every column is optional: a description is never worth a refusal.
func (l *loader) readMetadata() (*metadata, error) {
	info := &l.trace.Info
	info.Settings = map[string]string{}
	m := &metadata{threadNames: map[int64]int64{}, physical: map[gpuKey]int64{}}
	var architecture, cudaDriver, timeShift string
	var durations []int64
	facts := map[string]*string{"EXPORT_PRODUCT_VERSION": &info.NsysVersion, "EXPORT_SCHEMA_VERSION": &info.SchemaVersion,
		"NvDriverVersion": &info.DriverVersion, "CudaDriverVersion": &cudaDriver, "OsDescription": &info.OS,
		"CpuModelName": &info.CPU, "CpuArchitecture": &architecture, "CpuCores": &info.CPUCores,
		"EXPORT_PARAM_TIME_SHIFT": &timeShift}
	fact := func(r row) {
		if into := facts[string(bytesOf(&r[0]))]; into != nil {
			*into = printable(bytesOf(&r[1]))
		}
	}
	for _, table := range []struct {
		name, fields string
		visit        func(r row)
	}{
		{"EXPORT_META_DATA", "name?$ value?$", fact},
		{"META_DATA_EXPORT", "name?$ value?$", fact},
		{"TARGET_INFO_SYSTEM_ENV", "name?$ value?$", fact},
		{"META_DATA_CAPTURE", "name?$ value?$", func(r row) {
			if name, value := bytesOf(&r[0]), bytesOf(&r[1]); settingName.Match(name) && settingValue.Match(value) {
				info.Settings[string(name)] = string(value)
			}
		}},
		{"TARGET_INFO_SESSION_START_TIME", "utcEpochNs?$", func(r row) {
			info.SessionStart, _ = strconv.ParseInt(string(bytesOf(&r[0])), 10, 64) // unreadable is unknown
		}},
		{"ANALYSIS_DETAILS", "duration?", func(r row) {
			if !isNull(&r[0]) {
				info.Duration = max(info.Duration, r[0].Int)
				durations = append(durations, r[0].Int)
			}
		}},
		{"ThreadNames", "globalTid? nameId?", func(r row) {
			m.threadNames[r[0].Int] = intOr(&r[1], noString)
			l.wanted = append(l.wanted, m.threadNames[r[0].Int])
		}},
		{"TARGET_INFO_CUDA_DEVICE", "pid? cudaId? gpuId?", func(r row) {
			if !isNull(&r[2]) {
				m.physical[gpuKey{r[0].Int, r[1].Int}] = r[2].Int
			}
		}},
		{"TARGET_INFO_GPU", "id? cuDevice? deviceId? totalMemory? name?$", func(r row) {
			if model := printable(bytesOf(&r[4])); !otherVendor.MatchString(model) {
				m.adapters = append(m.adapters, adapter{intOr(&r[0], r[2].Int), intOr(&r[1], intOr(&r[2], -1)), r[3].Int, model})
				info.GPUModels = append(info.GPUModels, model)
			}
		}},
		{"DIAGNOSTIC_EVENT", "text?$", func(r row) {
			info.SawNoCUDA = info.SawNoCUDA || strings.HasPrefix(string(bytesOf(&r[0])), "No CUDA events collected")
		}},
	} {
		s, err := l.file.source(l.ctx, table.name, table.fields, l.MaxEvents)
		if err != nil {
			return nil, err
		}
		s.oneAtATime = true
		if err := s.each(l.ctx, func(int64) {}, table.visit); err != nil {
			return nil, err
		}
	}
	if shift, err := strconv.ParseInt(timeShift, 10, 64); err == nil && sane(shift) {
		info.TimeShift = shift
	}
	for _, duration := range durations {
		end := info.TimeShift + duration
		m.captureEnds = append(m.captureEnds, end, info.SessionStart+end)
	}
	info.CPU = cmp.Or(info.CPU, architecture)
	info.DriverVersion = driverVersion(info.DriverVersion)
	if number, err := strconv.Atoi(cudaDriver); err == nil && number >= 1000 {
		info.CUDAVersion = fmt.Sprintf("%d.%d", number/1000, number%1000/10)
	}
	return m, nil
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

// printable makes text of a value that may be binary or in a legacy encoding.
func printable(value []byte) string {
	return strings.ToValidUTF8(string(value[:min(len(value), 200)]), "\ufffd")
}

func (m *metadata) threadNameID(globalTID int64) int64 {
	if id, ok := m.threadNames[globalTID]; ok {
		return id
	}
	return noString
}

func (m *metadata) describe(key gpuKey, process int32) GPU {
	gpu := GPU{Process: process, Device: key.device, Physical: -1}
	matches := func(a adapter) bool { return a.ordinal == key.device }
	if id, ok := m.physical[gpuKey{key.process & (1<<idBits - 1), key.device}]; ok {
		gpu.Physical, matches = id, func(a adapter) bool { return a.id == id }
	}
	if i := slices.IndexFunc(m.adapters, matches); i >= 0 {
		gpu.Model, gpu.Memory = m.adapters[i].model, m.adapters[i].memory
	}
	return gpu
}
