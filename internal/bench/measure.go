//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"
)

// job is a command line to time.
type job struct {
	name    string
	program string
	args    []string
}

func nsysqJob(command, path string) job {
	words := strings.Fields(command)
	return job{name: strings.Join(words, " "), program: binary, args: append(words, path)}
}

// measure runs the job once.
func (j job) measure() (seconds float64, peakBytes int64, err error) {
	resetOwnPeak()
	cmd := exec.Command(j.program, j.args...)
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return 0, 0, fmt.Errorf("%s %s: %w", j.program, j.args[0], err)
	}
	const maxrssUnit = 1024
	usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	return time.Since(start).Seconds(), usage.Maxrss * maxrssUnit, nil
}

// resetOwnPeak is needed because a child's peak starts from its parent's, which generating an export has raised.
func resetOwnPeak() {
	const resetPeakResidentSize = "5"
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte(resetPeakResidentSize), 0) // else the peak may read too high
}

// result is what all rounds of one job took.
type result struct {
	seconds   []float64
	peakBytes int64
}

func (r result) median() float64 {
	sorted := slices.Sorted(slices.Values(r.seconds))
	return sorted[len(sorted)/2]
}

// measureInTurn runs the jobs round after round, so that a machine's changing speed hits all alike.
func measureInTurn(jobs []job, rounds int) ([]result, error) {
	const warmUp = -1 // a round that only fills the page cache
	results := make([]result, len(jobs))
	for round := warmUp; round < rounds; round++ {
		for i, j := range jobs {
			seconds, peak, err := j.measure()
			if err != nil {
				return nil, err
			}
			if round != warmUp {
				results[i].seconds = append(results[i].seconds, seconds)
				results[i].peakBytes = max(results[i].peakBytes, peak)
			}
		}
	}
	return results, nil
}
