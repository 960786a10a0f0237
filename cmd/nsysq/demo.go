package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nsysq/nsysq/fixtures"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/files/input"
)

func demoCommand(console *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Write a small synthetic export to try the commands on",
		Long: "The demo is a simulated training run, not a measurement: steps of load, forward, backward and " +
			"optimizer, with a slow loader, an .item() stall and overlapped copies. It never replaces a file.",
		Example: "nsysq demo && nsysq ranges\nnsysq demo --load 1ms -o faster.sqlite\n" +
			"nsysq demo --ranks 4 --slow-rank 2 -o job.sqlite",
		Args: atMost(0),
		// This turns off refuseCapture: with --ranks, the name after -o is not one that it writes.
		PersistentPreRun: func(*cobra.Command, []string) {},
	}
	const mostBatch, mostRanks = 1 << 16, 4096
	flags := cmd.Flags()
	path := flags.StringP("output", "o", "demo.sqlite",
		"the `FILE` to create; with --ranks, each rank's number is added to its name")
	steps := flagtype.Count(flags, "steps", 20, "training steps", 1, math.MaxInt32)
	batch := flagtype.Count(flags, "batch", 32, "batch size, which scales kernels and copies", 1, mostBatch)
	load := flagtype.Duration(flags, "load", 6e6, "the loader's time per step")
	seed := flagtype.Count(flags, "seed", 0, "seed of the noise", 0, math.MaxInt32)
	operators := flags.Bool("operators", false, "add a range per operator, as PyTorch's emit_nvtx does")
	ranks := flagtype.Count(flags, "ranks", 1, "ranks of the job, with an export each", 1, mostRanks)
	slow := flagtype.Count(flags, "slow-rank", flagtype.NoDefault, "the rank whose loader takes twice as long",
		0, mostRanks-1)
	cmd.RunE = func(*cobra.Command, []string) error {
		if slow.Is >= ranks.Is {
			return diag.Usagef("--slow-rank %d is not below --ranks %d", slow.Is, ranks.Is)
		}
		training := fixtures.Training{
			Steps:     steps.Is,
			Batch:     batch.Is,
			Load:      max(load.Is, 1), // 0 would ask for the default
			Seed:      uint64(seed.Is),
			Operators: *operators,
			Ranks:     ranks.Is,
		}
		if slow.Given {
			training.ExtraLoad = map[int]int64{slow.Is: load.Is}
		}
		paths, next := demoPaths(*path, ranks.Is)
		if err := writeDemo(training, paths); err != nil {
			return err
		}
		return console.printLine("Wrote a synthetic training run. Try: nsysq %s", next)
	}
	return cmd
}

// demoPaths gives each rank's file, and a command to try on them.
func demoPaths(path string, ranks int) (paths []string, next string) {
	if ranks == 1 {
		return []string{path}, "ranges " + input.ShellQuote(path)
	}
	extension := filepath.Ext(path)
	stem := strings.TrimSuffix(path, extension)
	for rank := range ranks {
		paths = append(paths, fmt.Sprintf("%s-%d%s", stem, rank, extension))
	}
	return paths, "ranks " + input.ShellQuote(stem+"-*"+extension)
}

// writeDemo writes no file if any of them exists.
func writeDemo(training fixtures.Training, paths []string) error {
	for _, path := range paths {
		if _, err := os.Lstat(path); err == nil {
			return existsError(path)
		}
	}
	for rank, path := range paths {
		training.Rank = rank
		if err := writeNew(path, training.Write); err != nil {
			return err
		}
	}
	return nil
}
