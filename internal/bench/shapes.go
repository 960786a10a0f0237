//go:build linux

package main

import (
	"fmt"
	"strings"

	"github.com/nsysq/nsysq/fixtures"
)

// shape is a script of n launches 10 µs apart, with whatever extra adds at each.
type shape struct {
	name, commands string
	launches       int
	// threads launch in turn, and a kernel takes that many microseconds.
	threads, kernel int
	extra           func(i int) string
}

func unclosed(every int, name func(i int) string) func(int) string {
	return func(i int) string {
		if i%every != 0 {
			return ""
		}
		return fmt.Sprintf("range %s %d -", name(i), 10*i)
	}
}

func distinct(i int) string { return fmt.Sprint("r", i) }

var shapes = []shape{
	{"unclosed-one-name", "ranges,ranges --each --format csv,idle --by range", 1_000_000, 1, 5, unclosed(10, func(int) string { return "request" })},
	{"unclosed-distinct", "ranges,ranges --tree", 1_000_000, 1, 5, unclosed(10, distinct)},
	// Every kernel overlaps the next, so the GPU never runs dry and no union can be reused.
	{"unclosed-distinct-overlapping", "ranges", 100_000, 1, 15, unclosed(25, distinct)},
	{"nested", "ranges,ranges --tree,idle --by range", 1_000_000, 1, 5, func(i int) string {
		if i >= 10_000 {
			return ""
		}
		return fmt.Sprintf("range r%d %d %d", i, 10*i, 10_000_000-10*i)
	}},
	{"threads", "ranges --scope process,idle --scope process --by range", 1_000_000, 1000, 15, func(i int) string {
		return fmt.Sprintf("range work%d %d %d tid=%d", i%7, 10*i, 10*i+9000, 1+i%1000)
	}},
	{"gaps", "idle --min 0,idle --min 0 --format csv", 1_000_001, 1, 5, func(i int) string { return fmt.Sprintf("range r %d %d", 10*i, 10*i+9) }},
}

func (s shape) write(path string) error {
	var script strings.Builder
	for i := range s.launches {
		fmt.Fprintf(&script, "%s\ncall cudaLaunchKernel %d %d id=%d tid=%d\nkernel %d %d id=%d\n", s.extra(i), 10*i+1, 10*i+2, i+1, 1+i%s.threads, 10*i+3, 10*i+3+s.kernel, i+1)
	}
	return fixtures.Write(path, script.String())
}

func timeShapes() error {
	for _, s := range shapes {
		path, err := generated(s.name, s.write)
		if err != nil {
			return err
		}
		for command := range strings.SplitSeq(s.commands, ",") {
			seconds, peak, err := measure(append(append([]string{binary}, strings.Fields(command)...), path))
			if err != nil {
				return err
			}
			fmt.Printf("%-30s %-34s %6.2f s %6d MB\n", s.name, command, seconds, peak/1e6)
		}
	}
	return nil
}
