package answer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/base/human"
)

const startUpCure = "That happens once: warm up before measuring, or leave it out with --from."

// idleAdvice says what to try against a GPU's main cause of idle time, going by the evidence behind it.
func idleAdvice(g *idle.GPU, recorded idle.Recorded) string {
	main := g.Causes.Largest()
	evidence := g.Evidence
	mostly := func(part int64) bool { return part > g.Causes[main]/2 }
	switch main {
	case idle.Unknown:
		if mostly(evidence.AfterLost) {
			return "Capture again before changing the program."
		}
		if mostly(evidence.Migrations) {
			return "Most of it ends in a migration of unified memory: prefetch the data."
		}
		return "Start the capture before that work is launched."
	case idle.Queued:
		if mostly(evidence.LongQueued) {
			return "Most of it is too long for latency: see what the streams wait for, such as events, " +
				"host callbacks or another GPU."
		}
		return "Most of it is the short pause between two ops: use fewer and larger kernels."
	case idle.Profiler:
		return "Capture a shorter window, or trace less."
	case idle.Load:
		return startUpCure
	case idle.Launch:
		if mostly(evidence.FirstLaunches) {
			return firstLaunchAdvice(evidence.FirstLaunches, recorded)
		}
	case idle.OffCPU:
		if recorded[idle.OS] {
			return "It was in no traced OS call, so it had no free core, or met a page fault or an untraced call."
		}
		return "It was blocked or had no free core; a capture with OS calls would show on what."
	case idle.Host:
		return "Do less on the CPU between launches, or launch more work at a time."
	}
	return callAdvice(callKinds[main], evidence.Calls[main])
}

func firstLaunchAdvice(ns int64, recorded idle.Recorded) string {
	guess := ", which were probably loading GPU code"
	if recorded[idle.Load] { // then loading has its own cause, and this is something else
		guess = ""
	}
	return fmt.Sprintf("The gaps hold %s of kernels' slow first launches%s. %s", human.Duration(ns), guess, startUpCure)
}

// callKind is calls that have one cure. A kind without a pattern takes all that no earlier one does.
type callKind struct {
	pattern *regexp.Regexp
	cure    string
}

// osCalls matches whole names, and the variants that the C library has of them.
func osCalls(names string) *regexp.Regexp {
	return regexp.MustCompile(`^_*(` + strings.Join(strings.Fields(names), "|") + `)(64)?(_unlocked|_chk)?$`)
}

// callKinds has, for each cause that is a kind of call, the cures in the order in which they are tried.
var callKinds = map[idle.Cause][]callKind{
	idle.MPI: {
		{
			regexp.MustCompile(`(?i)^MPI_(Init|Finalize)`),
			"That is not part of the work: leave it out with --from and --to.",
		},
		{
			regexp.MustCompile(`(?i)^MPI_Barrier`),
			"That is waiting for other ranks: balance their work, or drop the barrier.",
		},
		{
			regexp.MustCompile(`(?i)^MPI_(Wait|Test)`),
			"Launch more work before waiting, send less, or see which rank is late.",
		},
		{nil, "Keep the GPU working during the exchange, send less, or see which rank is late."},
	},
	idle.Wait: {
		{regexp.MustCompile(`Synchronize`), "Synchronise less often."},
		{nil, "Copy less often, or asynchronously from pinned memory."},
	},
	idle.Launch: {
		{
			regexp.MustCompile(`GraphLaunch`),
			"Launch the next graph before waiting for the last, or use fewer and larger ones.",
		},
		{regexp.MustCompile(`Mem(cpy|set)`), "Use fewer and larger copies and memsets."},
		{nil, "Use fewer and larger kernels, or a CUDA graph."},
	},
	idle.Alloc: {{nil, "Allocate before the work begins, and reuse the buffers."}},
	idle.API: {
		{
			regexp.MustCompile(`Module|Library|Link|Graph(Instantiate|Upload)`),
			"That is set-up: do it once, before the work.",
		},
		{nil, "`nsysq calls` shows how often it is called."},
	},
	idle.OS: {
		{
			osCalls(`read readv pread preadv fread fgets fgetc getc getline getdelim fscanf
				open openat fopen opendir readdir stat fstat lstat statx fseek lseek`),
			"That is input: load data ahead of time, in other threads or processes.",
		},
		{
			osCalls(`write writev pwrite pwritev fwrite fputs fputc putc puts fprintf fflush fsync fdatasync msync
				close fclose`),
			"That is output: write less often, or from another thread.",
		},
		{
			osCalls(`pthread_(mutex|rwlock|spin|cond|barrier)_\w+ pthread_join
				sem_\w+ semop futex flock lockf waitpid wait`),
			"That is a wait for another thread or process: see what it does meanwhile.",
		},
		{
			osCalls(`sleep usleep nanosleep clock_nanosleep sched_yield pause`),
			"The thread slept: remove or shorten the pause.",
		},
		{
			osCalls(`recv\w* send\w* connect accept4?`),
			"That is an exchange with another process or machine: do it while the GPU works.",
		},
		{
			osCalls(`poll ppoll select pselect epoll_p?wait`),
			"That is a wait for an event, perhaps from another process or from the GPU's driver.",
		},
		{osCalls(`ioctl`), "That is a request to a driver, often the GPU's."},
		{osCalls(`mmap munmap mremap mprotect brk sbrk`), "That is mapping memory: reuse the buffers."},
		{nil, ""},
	},
}

// callAdvice finds the kind of call with most of the time, and names its longest calls before its cure.
func callAdvice(kinds []callKind, calls []idle.CallTime) string {
	if len(calls) == 0 {
		return ""
	}
	times := make([]int64, len(kinds))
	names := make([][]string, len(kinds))
	for _, call := range calls {
		k := slices.IndexFunc(kinds, func(kind callKind) bool {
			return kind.pattern == nil || kind.pattern.MatchString(call.Name)
		})
		times[k] += call.Time
		names[k] = append(names[k], human.Clip(call.Name))
	}
	most := slices.Index(times, slices.Max(times))
	const mostNames = 2
	return fmt.Sprintf("The gaps hold %s of %s. %s",
		human.Duration(times[most]), human.List(names[most], mostNames), kinds[most].cure)
}
