//go:build linux

package main

import (
	"fmt"
	"strings"

	"github.com/nsysq/nsysq/fixtures"
)

// growth is an export with many of one thing. Ten times as many should take about ten times as long.
type growth struct {
	name string
	// small is the smaller of its two sizes.
	small  int
	script func(w *strings.Builder, n int)
	// commands are run beside those of everyGrowth. FILE stands for the export.
	commands []string
}

var everyGrowth = []string{
	"summary FILE", "ranges FILE", "kernels FILE", "idle --by range FILE", "steps FILE", "check FILE", "path FILE",
	"whatif FILE", "graphs FILE", "timeline FILE", "methods FILE", "compare FILE FILE", "variants a=FILE b=FILE",
	"report FILE -o /dev/null",
}

var growths = []growth{
	{name: "range-names", small: 2000, script: manyRangeNames, commands: []string{`sweep --param size=(\d+) FILE`}},
	{name: "kernel-names", small: 2000, script: manyKernelNames, commands: []string{"compare --by kernel FILE FILE"}},
	{name: "processes", small: 1000, script: manyProcesses, commands: []string{"ranks FILE"}},
}

const growthSteps = 25

// launch writes a kernel of a few microseconds, and its call.
func launch(w *strings.Builder, at, id int, name, ids string) {
	fmt.Fprintf(w, "call cudaLaunchKernel %d %d id=%d %s\n", at+1, at+2, id, ids)
	fmt.Fprintf(w, "kernel %d %d id=%d name=%s %s\n", at+3, at+6+id%3, id, name, ids)
}

func manyRangeNames(w *strings.Builder, n int) {
	for i := range n * growthSteps {
		at := period * i
		fmt.Fprintf(w, "range \"size=%d\" %d %d\n", 1+i/growthSteps, at, at+period-1)
		launch(w, at, i+1, "work", "")
	}
}

func manyKernelNames(w *strings.Builder, n int) {
	for step := range growthSteps {
		fmt.Fprintf(w, "range step %d %d\n", period*n*step, period*n*(step+1)-1)
		for k := range n {
			i := n*step + k
			launch(w, period*i, i+1, fmt.Sprint("kernel_", k), "")
		}
	}
}

// manyProcesses has a GPU for each, and ends each step with a collective.
func manyProcesses(w *strings.Builder, n int) {
	const stepTime = 10 * period
	for process := range n {
		pid := fmt.Sprint("pid=", process+1)
		fmt.Fprintf(w, "physical %d %s\n", process, pid)
		for step := range growthSteps {
			at := stepTime * step
			fmt.Fprintf(w, "range step %d %d %s\n", at, at+stepTime-1, pid)
			launch(w, at, 2*step+1, "work", pid)
			launch(w, at+period, 2*step+2, "ncclDevKernel_AllReduce", pid)
		}
	}
}

func (g growth) export(n int) (string, error) {
	return generated(fmt.Sprint(g.name, "-", n), func(path string) error {
		var script strings.Builder
		g.script(&script, n)
		return fixtures.Write(path, script.String())
	})
}

func (g growth) time(command string, n int) (seconds float64, err error) {
	path, err := g.export(n)
	if err != nil {
		return 0, err
	}
	words := strings.Fields(strings.ReplaceAll(command, "FILE", path))
	seconds, _, err = job{program: binary, args: words}.measure()
	return seconds, err
}

func timeGrowth() error {
	const factor = 10
	for _, g := range growths {
		for _, command := range append(g.commands, everyGrowth...) {
			small, err := g.time(command, g.small)
			if err != nil {
				return err
			}
			large, err := g.time(command, factor*g.small)
			if err != nil {
				return err
			}
			fmt.Printf("%-14s %-32s %6.2f s %6.2f s %6.1f ×\n", g.name, command, small, large, large/small)
		}
	}
	return nil
}
