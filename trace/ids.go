package trace

import (
	"cmp"
	"maps"
	"slices"
)

// A globalTid or globalPid packs three ids. From the top: 16 bits of host, 24 of process and 24 of thread.
const (
	idBits   = 24
	idMask   = 1<<idBits - 1
	hostMask = 1<<16 - 1
)

// processKey is the host and process of a globalTid or globalPid, which together identify a process.
func processKey(globalID int64) int64 { return globalID >> idBits }

func tidOf(globalTID int64) int64   { return globalTID & idMask }
func pidOf(processKey int64) int64  { return processKey & idMask }
func hostOf(processKey int64) int64 { return processKey >> idBits & hostMask }

// gpuKey is a device as one process numbers it.
type gpuKey struct{ process, device int64 }

func compareGPUs(a, b gpuKey) int {
	return cmp.Or(cmp.Compare(a.process, b.process), cmp.Compare(a.device, b.device))
}

// numbering turns provisional ids into indices of the Trace.
//
// An event holds a small index in place of its thread, GPU or name, and must get it while its row is decoded, before
// all are known. So a pool hands out provisional ids in the order in which goroutines happen to ask, which differs
// from run to run. Afterwards the pool's keys are sorted, and each event's id is replaced by its key's place:
//
//	provisional id     0    1    2
//	thread           907  512  640
//	threads[id]        2    0    1      so Trace.Threads is 512, 640, 907
//
// Another run may meet thread 512 first, and still ends with the same Trace. Shapes and labels, of which there can
// be millions, are not sorted. They are numbered by the first row that has each, which is just as repeatable.
type numbering struct {
	threads   []int32
	gpus      []int32
	callNames []int32
	processes map[int64]int32 // by processKey
}

// renumber fills in the Trace's processes, threads, GPUs and call names, in their final order.
func (l *loader) renumber() *numbering {
	globalTIDs, threads := l.threads.sorted(cmp.Compare)
	gpuKeys, gpus := l.gpus.sorted(compareGPUs)
	nameIDs, callNames := l.callNames.sorted(cmp.Compare)
	ids := &numbering{
		threads:   threads,
		gpus:      gpus,
		callNames: callNames,
		processes: map[int64]int32{},
	}

	t := l.trace
	for i, key := range l.processKeys() {
		ids.processes[key] = int32(i)
		t.Processes = append(t.Processes, Process{PID: pidOf(key), Host: hostOf(key)})
	}
	for _, globalTID := range globalTIDs {
		priority, hasPriority := l.metadata.priorities[globalTID]
		t.Threads = append(t.Threads, Thread{
			Process:     ids.processes[processKey(globalTID)],
			TID:         tidOf(globalTID),
			Name:        l.threadName(globalTID),
			Priority:    priority,
			HasPriority: hasPriority,
		})
	}
	for _, key := range gpuKeys {
		t.GPUs = append(t.GPUs, l.metadata.describeGPU(key, ids.processes[key.process]))
	}
	for _, id := range nameIDs {
		t.CallNames = append(t.CallNames, l.strings.name(id))
	}
	return ids
}

// processKeys lists, in order, every process that an event belongs to.
func (l *loader) processKeys() []int64 {
	keys := slices.Collect(maps.Keys(l.processes))
	for _, globalTID := range l.threads.keys {
		keys = append(keys, processKey(globalTID))
	}
	for _, gpu := range l.gpus.keys {
		keys = append(keys, gpu.process)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// threadName prefers the operating system's name for a thread to one given through NVTX.
func (l *loader) threadName(globalTID int64) string {
	if name := l.strings.textOr(l.metadata.threadNameID(globalTID), ""); name != "" {
		return name
	}
	name, _ := l.nvtxThreadNames.name(globalTID, &l.strings)
	return name
}

// unnumbered is the index of a shape or label whose first row has not been met yet.
const unnumbered = -1

// unnumberedIDs makes a table from provisional ids to indices, to be filled in row order.
func unnumberedIDs(count int) []int32 { return slices.Repeat([]int32{unnumbered}, count) }
