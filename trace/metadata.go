package trace

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
)

// metadata is what the loader needs of the small tables beyond Info.
type metadata struct {
	// captureEnds are the times at which the exporter may have closed the ranges that were still open.
	captureEnds []int64
	threadNames map[int64]int64 // string ids, by globalTid
	priorities  map[int64]int64 // by globalTid
	adapters    []adapter
	physical    map[gpuKey]int64 // adapters' ids, by bare pid and CUDA's device number
}

// adapter is a row of the GPU table.
type adapter struct {
	id      int64
	ordinal int64 // CUDA's device number
	memory  int64
	model   string

	multiprocessors Multiprocessors
}

func (m *metadata) threadNameID(globalTID int64) int64 {
	if id, ok := m.threadNames[globalTID]; ok {
		return id
	}
	return noString
}

// describeGPU finds a device's adapter: by the export's own mapping, or in older exports by its number.
func (m *metadata) describeGPU(key gpuKey, process int32) GPU {
	gpu := GPU{Process: process, Device: key.device, Physical: unknown}
	matches := func(a adapter) bool { return a.ordinal == key.device }
	if id, ok := m.physical[gpuKey{process: pidOf(key.process), device: key.device}]; ok {
		gpu.Physical = id
		matches = func(a adapter) bool { return a.id == id }
	}
	if i := slices.IndexFunc(m.adapters, matches); i >= 0 {
		gpu.Model = m.adapters[i].model
		gpu.Memory = m.adapters[i].memory
		gpu.Multiprocessors = m.adapters[i].multiprocessors
	}
	return gpu
}

// metadataTables are read in this order, so a later table's fact replaces an earlier one's.
// Every column is optional: a description is never worth a refusal.
var metadataTables = []struct {
	name    string
	columns []column
	visit   func(*metadataReader, row)
}{
	{"EXPORT_META_DATA", factColumns, (*metadataReader).fact},
	{"META_DATA_EXPORT", factColumns, (*metadataReader).fact},
	{"TARGET_INFO_SYSTEM_ENV", factColumns, (*metadataReader).fact},
	{"META_DATA_CAPTURE", factColumns, (*metadataReader).setting},
	{"TARGET_INFO_SESSION_START_TIME", sessionColumns, (*metadataReader).session},
	{"ANALYSIS_DETAILS", analysisColumns, (*metadataReader).analysis},
	{"ThreadNames", threadNameColumns, (*metadataReader).threadName},
	{"TARGET_INFO_CUDA_DEVICE", deviceColumns, (*metadataReader).device},
	{"TARGET_INFO_GPU", adapterColumns, (*metadataReader).adapter},
	{"DIAGNOSTIC_EVENT", diagnosticColumns, (*metadataReader).diagnostic},
}

// metadataReader has a method for a row of each small table.
type metadataReader struct {
	info      *Info
	metadata  *metadata
	strings   *stringTable
	facts     facts
	durations []int64
}

// readMetadata fills in the Trace's Info and the loader's metadata.
func (l *loader) readMetadata() error {
	info := &l.trace.Info
	info.Settings = map[string]string{}
	l.metadata = metadata{threadNames: map[int64]int64{}, priorities: map[int64]int64{}, physical: map[gpuKey]int64{}}
	reader := &metadataReader{
		info:     info,
		metadata: &l.metadata,
		strings:  &l.strings,
	}
	for _, table := range metadataTables {
		s, err := l.file.source(l.ctx, table.name, table.columns, l.MaxEvents)
		if err != nil {
			return err
		}
		if err := s.eachInOrder(l.ctx, func(r row) { table.visit(reader, r) }); err != nil {
			return err
		}
	}
	info.setFacts(&reader.facts)
	for _, duration := range reader.durations {
		end := info.TimeShift + duration
		normalizedEnd := info.SessionStart + end // under --ts-normalize
		l.metadata.captureEnds = append(l.metadata.captureEnds, end, normalizedEnd)
	}
	return nil
}

const (
	factName = iota
	factValue
)

var factColumns = []column{
	factName:  {name: "name", optional: true, text: true},
	factValue: {name: "value", optional: true, text: true},
}

func (m *metadataReader) fact(r row) {
	if into := m.facts.field(string(r[factName].Text())); into != nil {
		*into = printable(r[factValue].Text())
	}
}

func (m *metadataReader) setting(r row) {
	name := r[factName].Text()
	value := r[factValue].Text()
	if settingName.Match(name) && settingValue.Match(value) {
		m.info.Settings[string(name)] = string(value)
	}
}

const sessionStart = 0

// The start is read as text, so that one that is not an integer is unknown, and not an error.
var sessionColumns = []column{sessionStart: {name: "utcEpochNs", optional: true, text: true}}

func (m *metadataReader) session(r row) {
	m.info.SessionStart, _ = strconv.ParseInt(string(r[sessionStart].Text()), 10, 64)
}

const analysisDuration = 0

var analysisColumns = []column{analysisDuration: {name: "duration", optional: true}}

func (m *metadataReader) analysis(r row) {
	if duration := &r[analysisDuration]; !duration.IsNull() {
		m.info.Duration = max(m.info.Duration, duration.Int)
		m.durations = append(m.durations, duration.Int)
	}
}

const (
	namedThread = iota
	threadNameID
	threadPriority
)

var threadNameColumns = []column{
	namedThread:    {name: "globalTid", optional: true},
	threadNameID:   {name: "nameId", optional: true},
	threadPriority: {name: "priority", optional: true},
}

func (m *metadataReader) threadName(r row) {
	id := r[threadNameID].IntOr(noString)
	m.metadata.threadNames[r[namedThread].Int] = id
	m.strings.want(id)
	if priority := &r[threadPriority]; !priority.IsNull() {
		m.metadata.priorities[r[namedThread].Int] = priority.Int
	}
}

const (
	devicePID = iota
	deviceNumber
	deviceAdapter
)

var deviceColumns = []column{
	devicePID:     {name: "pid", optional: true},
	deviceNumber:  {name: "cudaId", optional: true},
	deviceAdapter: {name: "gpuId", optional: true},
}

func (m *metadataReader) device(r row) {
	if !r[deviceAdapter].IsNull() {
		key := gpuKey{process: r[devicePID].Int, device: r[deviceNumber].Int}
		m.metadata.physical[key] = r[deviceAdapter].Int
	}
}

const (
	adapterID = iota
	adapterOrdinal
	adapterOldID // the oldest exports have this for both the id and the ordinal
	adapterMemory
	adapterModel
	adapterMultiprocessors
	adapterMajor
	adapterMinor
	adapterWarps
	adapterBlocks
	adapterRegisters
	adapterShared
)

var adapterColumns = []column{
	adapterID:      {name: "id", optional: true},
	adapterOrdinal: {name: "cuDevice", optional: true},
	adapterOldID:   {name: "deviceId", optional: true},
	adapterMemory:  {name: "totalMemory", optional: true},
	adapterModel:   {name: "name", optional: true, text: true},

	adapterMultiprocessors: {name: "smCount", optional: true},
	adapterMajor:           {name: "computeMajor", optional: true},
	adapterMinor:           {name: "computeMinor", optional: true},
	adapterWarps:           {name: "maxWarpsPerSm", optional: true},
	adapterBlocks:          {name: "maxBlocksPerSm", optional: true},
	adapterRegisters:       {name: "maxRegistersPerSm", optional: true},
	adapterShared:          {name: "maxShmemPerSm", optional: true},
}

// otherVendor matches the adapters that Windows lists beside NVIDIA's, all with cuDevice 0.
var otherVendor = regexp.MustCompile(`(?i)intel|microsoft|amd|radeon`)

func (m *metadataReader) adapter(r row) {
	model := printable(r[adapterModel].Text())
	if otherVendor.MatchString(model) {
		return
	}
	oldID := &r[adapterOldID]
	m.metadata.adapters = append(m.metadata.adapters, adapter{
		id:      r[adapterID].IntOr(oldID.Int),
		ordinal: r[adapterOrdinal].IntOr(oldID.IntOr(unknown)),
		memory:  r[adapterMemory].Int,
		model:   model,
		multiprocessors: Multiprocessors{
			Count:       r[adapterMultiprocessors].Int,
			Major:       r[adapterMajor].Int,
			Minor:       r[adapterMinor].Int,
			Warps:       r[adapterWarps].Int,
			Blocks:      r[adapterBlocks].Int,
			Registers:   r[adapterRegisters].Int,
			SharedBytes: r[adapterShared].Int,
		},
	})
	m.info.GPUModels = append(m.info.GPUModels, model)
}

const diagnosticText = 0

var diagnosticColumns = []column{diagnosticText: {name: "text", optional: true, text: true}}

func (m *metadataReader) diagnostic(r row) {
	if bytes.HasPrefix(r[diagnosticText].Text(), []byte("No CUDA events collected")) {
		m.info.SawNoCUDA = true
	}
}
