package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var (
	advisedFlag = regexp.MustCompile(`[\s"(]--([a-z][a-z-]*[a-z])(=[a-z]+)?`)
	// advisedLine is advice that names its own command, up to the end of its quotes or clause.
	advisedLine = regexp.MustCompile("nsysq ([a-z]+) --[^`.;]*")
	// captureOptions are those of nsys that advice may name. None of them is its default.
	captureOptions = []string{
		"--trace", "--cuda-graph-trace=node", "--cuda-memory-usage=true", "--cudabacktrace=all", "--sample",
		"--sample=none", "--capture-range",
	}
)

// refusedFlags lists the flags that a text advises, and that the command it speaks of does not take.
func refusedFlags(root *cobra.Command, name, text string) (refused []string) {
	check := func(name, text string) {
		cmd, _, _ := root.Find([]string{name})
		for _, match := range advisedFlag.FindAllStringSubmatch(text, -1) {
			ofNsys := slices.Contains(captureOptions, "--"+match[1]+match[2])
			if !ofNsys && match[1] != "help" && cmd.Flags().Lookup(match[1]) == nil {
				refused = append(refused, match[0])
			}
		}
	}
	for _, line := range advisedLine.FindAllStringSubmatch(text, -1) {
		check(line[1], line[0])
	}
	check(name, advisedLine.ReplaceAllString(text, ""))
	return refused
}

func TestAdviceNamesOnlyFlagsThatWork(t *testing.T) {
	t.Parallel()
	root := newRoot(newConsole())
	for _, script := range []string{
		"",
		"kernel 0 10 id=1\nkernel 0 10 id=2 device=1",
		// Two processes on one GPU, a lost launch, a whole graph, and a launch from another thread.
		`range step 0 4000
		range step 5000 9000
		call cudaLaunchKernel 1 2 id=1
		kernel 3 10 id=1
		call cudaLaunchKernel 11 12 id=2
		call cudaGraphLaunch 5001 5002 id=3
		graph 5003 5010 id=3
		call cudaLaunchKernel 8001 8002 id=4 tid=2
		kernel 8003 8010 id=4
		call cudaLaunchKernel 20 21 id=1 pid=2
		kernel 22 30 id=1 pid=2`,
	} {
		folder := withExport(t, script)
		lines := [][]string{{"report", "t.sqlite", "-o", "-"}, {"report", "t.sqlite", "t.sqlite", "-o", "-"}}
		for _, line := range invocations("t.sqlite", "table") {
			if slices.Contains(line, "--format") && line[0] != "export" {
				lines = append(lines, line)
			}
		}
		for _, line := range lines {
			got := nsysq(t, folder, line...)
			text := got.stdout
			if line[0] == "report" {
				text = regexp.MustCompile(`(?s)<style>.*</style>|<script>.*?</script>`).ReplaceAllString(text, "")
			}
			text = strings.Join(strings.Fields(text+got.stderr), " ")
			if refused := refusedFlags(root, line[0], text); refused != nil {
				t.Errorf("%q advises %q", line, refused)
			}
		}
	}
}

func TestHeadlinesDoubtWhatLostLaunchesHide(t *testing.T) {
	t.Parallel()
	folder := withExport(t, `range step 0 100
		range step 100 200
		call cudaLaunchKernel 1 2 id=1
		call cudaMemcpy 10 90 id=2
		memcpy 11 89 id=2
		call cudaLaunchKernel 101 102 id=3
		kernel 103 104 id=3`)
	for line, want := range map[string]string{
		"steps t.sqlite":                "seems to take",
		"compare t.sqlite t.sqlite":     "in 1 row, whose numbers are in doubt",
		"summary t.sqlite --range step": "seems to take",
		"util t.sqlite":                 "may have been kernels",
	} {
		got := strings.Join(strings.Fields(succeed(t, folder, "nsysq", strings.Fields(line)...)), " ")
		if !strings.Contains(got, want) {
			t.Errorf("%s does not say %q: %s", line, want, got)
		}
	}
}
