package answer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/nsysq/nsysq/internal/analysis/jobs"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session"
)

// This file finds how many ranks and GPUs the runs of a methods text had.

// machineUse is what one export ran on.
type machineUse struct {
	// gpus has, for each process with GPU work, the devices that it used.
	gpus   [][]model.Hardware
	models []string
	// mpiSize is that of its largest communicator, or 0.
	mpiSize int
}

// machineUseOf passes over a GPU with under a hundredth of its process's work, which a stray context leaves.
func machineUseOf(f *model.Facts) machineUse {
	const strayPart = 100
	t := f.Trace
	all := f.Unselected()
	ofProcess := make([]int64, len(t.Processes))
	for _, gpu := range all.GPUs() {
		ofProcess[t.GPUs[gpu].Process] += all.Busy(gpu).Len()
	}
	use := machineUse{gpus: make([][]model.Hardware, len(t.Processes))}
	for _, gpu := range all.GPUs() {
		if process := t.GPUs[gpu].Process; strayPart*all.Busy(gpu).Len() >= ofProcess[process] {
			use.gpus[process] = append(use.gpus[process], f.Hardware(gpu))
			use.models = append(use.models, t.GPUs[gpu].Model)
		}
	}
	use.gpus = slices.DeleteFunc(use.gpus, func(own []model.Hardware) bool { return own == nil })
	for _, c := range t.MPICommunicators {
		use.mpiSize = max(use.mpiSize, int(c.Size))
	}
	return use
}

// runSize is that of one run.
type runSize struct {
	// ranks are those of MPI, of which captured are in the exports. Processes are those with GPU work.
	ranks, captured, processes int
	// gpus is 0 where it is unknown. gpusEach has the number for each process.
	gpus     int
	gpusEach []int
}

// sizeOfRuns never joins exports to which the user gave different labels.
func sizeOfRuns(s *session.Session, exports []described) []runSize {
	byLabel := map[string][]described{}
	for _, export := range exports {
		byLabel[s.Label(export.name)] = append(byLabel[s.Label(export.name)], export)
	}
	var sizes []runSize
	for _, label := range slices.Sorted(maps.Keys(byLabel)) {
		for _, job := range jobs.Group(byLabel[label], jobs.Auto, described.signOf) {
			sizes = append(sizes, sizeOfRun(job))
		}
	}
	return sizes
}

// sizeOfRun counts GPUs only if it can tell them apart. The same number in two exports may be one GPU, or one on each
// of two machines.
func sizeOfRun(job []described) runSize {
	var size runSize
	var used []model.Hardware
	for _, export := range job {
		size.captured += len(export.sign.Ranks)
		size.ranks = max(size.ranks, export.machine.mpiSize)
		for _, own := range export.machine.gpus {
			size.processes++
			size.gpusEach = append(size.gpusEach, len(own))
			used = append(used, own...)
		}
	}
	size.ranks = max(size.ranks, size.captured)
	distinct := map[model.Hardware]bool{}
	certain := len(job) == 1
	for _, hardware := range used {
		distinct[hardware] = true
		certain = certain && hardware.Certain
	}
	if certain || len(distinct) == len(used) {
		size.gpus = len(distinct)
	}
	return size
}

// describeSize writes such as "4 MPI ranks on 4 GPUs". It is "" where no run has GPU work or ranks.
func describeSize(runs []runSize) string {
	var ranks, gpus, gpusEach []int
	partly := false
	for _, run := range runs {
		ranks = append(ranks, cmp.Or(run.ranks, run.processes, 1))
		gpusEach = append(gpusEach, run.gpusEach...)
		partly = partly || run.captured < run.ranks
		if run.gpus > 0 || run.processes == 0 {
			gpus = append(gpus, run.gpus)
		}
	}
	who := ""
	switch {
	case !slices.ContainsFunc(runs, func(run runSize) bool { return run.ranks == 0 }):
		who = countOf(ranks, "MPI rank", "MPI ranks")
	case slices.Max(ranks) > 1:
		who = countOf(ranks, "process", "processes")
	}
	switch {
	case gpusEach == nil:
		return who
	case partly:
		return who + " (not all of them profiled), of which each profiled one used " + countOf(gpusEach, "GPU", "GPUs")
	case len(gpus) < len(runs):
		return who + ", each on " + countOf(gpusEach, "GPU", "GPUs")
	}
	return ifRecorded("%s on ", who) + countOf(gpus, "GPU", "GPUs")
}

// countOf writes "one GPU", "4 GPUs" or "1 to 4 GPUs".
func countOf(counts []int, one, many string) string {
	if slices.Min(counts) == 1 && slices.Max(counts) == 1 {
		return "one " + one
	}
	return fromTo(counts, human.Count[int]) + " " + many
}

// fromTo writes the least and the largest of some values, once if they read the same. It is "" for none.
func fromTo[T cmp.Ordered](values []T, write func(T) string) string {
	if len(values) == 0 {
		return ""
	}
	least := write(slices.Min(values))
	most := write(slices.Max(values))
	if least == most {
		return least
	}
	return least + " to " + most
}
