//go:build linux

package main

import (
	"fmt"
	"strings"

	"github.com/nsysq/nsysq/fixtures"
)

// period is the time from one launch to the next. Like all times of a script, it is in microseconds.
const period = 10

// shape is an export of evenly spaced launches, with ranges that would make a careless analysis quadratic.
type shape struct {
	name       string
	commands   []string
	launches   int
	threads    int // which launch in turn
	kernelTime int
	// rangeAt is the script's line for a range that opens just before the i-th launch, or "".
	rangeAt func(i int) string
}

var shapes = []shape{
	{
		name:       "unclosed-one-name",
		commands:   []string{"ranges", "ranges --each --format csv", "idle --by range"},
		launches:   1_000_000,
		threads:    1,
		kernelTime: 5,
		rangeAt:    unclosed(10, sameName),
	},
	{
		name:       "unclosed-distinct",
		commands:   []string{"ranges", "ranges --tree"},
		launches:   1_000_000,
		threads:    1,
		kernelTime: 5,
		rangeAt:    unclosed(10, distinctName),
	},
	{
		// Every kernel overlaps the next, so the GPU never runs dry and no union can be reused.
		name:       "unclosed-distinct-overlapping",
		commands:   []string{"ranges"},
		launches:   100_000,
		threads:    1,
		kernelTime: 15,
		rangeAt:    unclosed(25, distinctName),
	},
	{
		name:       "nested",
		commands:   []string{"ranges", "ranges --tree", "idle --by range"},
		launches:   1_000_000,
		threads:    1,
		kernelTime: 5,
		rangeAt:    deeplyNested,
	},
	{
		name:       "threads",
		commands:   []string{"ranges --scope process", "idle --scope process --by range"},
		launches:   1_000_000,
		threads:    manyThreads,
		kernelTime: 15,
		rangeAt:    openOnManyThreads,
	},
	{
		name:       "gaps",
		commands:   []string{"idle --min 0", "idle --min 0 --format csv"},
		launches:   1_000_001,
		threads:    1,
		kernelTime: 5,
		rangeAt:    aroundEachLaunch,
	},
}

// unclosed opens a range at every so many launches, and never closes it.
func unclosed(every int, name func(i int) string) func(int) string {
	return func(i int) string {
		if i%every != 0 {
			return ""
		}
		return fmt.Sprintf("range %s %d -", name(i), period*i)
	}
}

func sameName(int) string { return "request" }

func distinctName(i int) string { return fmt.Sprint("r", i) }

func deeplyNested(i int) string {
	const (
		depth = 10_000
		end   = 10_000_000
	)
	if i >= depth {
		return ""
	}
	return fmt.Sprintf("range r%d %d %d", i, period*i, end-period*i)
}

const manyThreads = 1000

// openOnManyThreads keeps a range open on nine threads in ten at any time.
func openOnManyThreads(i int) string {
	const (
		names  = 7
		length = period * manyThreads * 9 / 10
	)
	return fmt.Sprintf("range work%d %d %d tid=%d", i%names, period*i, period*i+length, 1+i%manyThreads)
}

func aroundEachLaunch(i int) string { return fmt.Sprintf("range r %d %d", period*i, period*(i+1)-1) }

func (s shape) write(path string) error {
	var script strings.Builder
	for i := range s.launches {
		at := period * i
		id := i + 1
		fmt.Fprintln(&script, s.rangeAt(i))
		fmt.Fprintf(&script, "call cudaLaunchKernel %d %d id=%d tid=%d\n", at+1, at+2, id, 1+i%s.threads)
		fmt.Fprintf(&script, "kernel %d %d id=%d\n", at+3, at+3+s.kernelTime, id)
	}
	return fixtures.Write(path, script.String())
}

func timeShapes() error {
	for _, s := range shapes {
		path, err := generated(s.name, s.write)
		if err != nil {
			return err
		}
		for _, command := range s.commands {
			seconds, peak, err := nsysqJob(command, path).measure()
			if err != nil {
				return err
			}
			fmt.Printf("%-30s %-34s %6.2f s %6d MB\n", s.name, command, seconds, peak/megabyte)
		}
	}
	return nil
}
