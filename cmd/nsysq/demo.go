package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nsysq/nsysq/fixtures"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/files/output"
	"github.com/nsysq/nsysq/internal/files/scratch"
	"github.com/nsysq/nsysq/internal/render"
)

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "demo", Args: atMost(0), Short: "Write a small synthetic export to try the commands on",
		Long: "The demo is a simulated training run, not a measurement: steps of load, forward, backward and optimizer, " +
			"with a slow loader, an .item() stall and overlapped copies. It never replaces a file.",
		Example: "nsysq demo && nsysq ranges\nnsysq demo --load 1ms -o faster.sqlite\nnsysq demo --ranks 4 --slow-rank 2 -o job.sqlite"}
	// It replaces no file at all, and with --ranks the name after -o is not one that it writes.
	cmd.PersistentPreRun = func(*cobra.Command, []string) {}
	flags := cmd.Flags()
	path := flags.StringP("output", "o", "demo.sqlite", "the `FILE` to create; with --ranks, each rank's number is added to its name")
	steps := flagtype.Count(flags, "steps", "20", "training steps", 1, math.MaxInt32)
	batch := flagtype.Count(flags, "batch", "32", "batch size, which scales kernels and copies", 1, 1<<16)
	load := flagtype.Duration(flags, "load", "6ms", "the loader's time per step")
	seed := flagtype.Count(flags, "seed", "0", "seed of the noise", 0, math.MaxInt32)
	operators := flags.Bool("operators", false, "add a range per operator, as PyTorch's emit_nvtx does")
	ranks := flagtype.Count(flags, "ranks", "1", "ranks of the job, with an export each", 1, 4096)
	slow := flagtype.Count(flags, "slow-rank", "", "the rank whose loader takes twice as long", 0, 4095)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		training := fixtures.Training{Steps: steps.Is, Batch: batch.Is, Load: max(load.Is, 1), Seed: uint64(seed.Is), Operators: *operators, Ranks: ranks.Is}
		if slow.Given {
			training.ExtraLoad = map[int]int64{slow.Is: load.Is}
		}
		if slow.Is >= ranks.Is {
			return command.Usagef("--slow-rank %d is not below --ranks %d", slow.Is, ranks.Is)
		}
		paths, next := []string{*path}, "ranges "+input.ShellQuote(*path)
		if stem, extension := strings.TrimSuffix(*path, filepath.Ext(*path)), filepath.Ext(*path); ranks.Is > 1 {
			paths, next = nil, "ranks "+input.ShellQuote(stem+"-*"+extension)+" --range step"
			for rank := range ranks.Is {
				paths = append(paths, fmt.Sprintf("%s-%d%s", stem, rank, extension))
			}
		}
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
		_, err := fmt.Fprintln(cmd.OutOrStdout(), render.Escape(fmt.Sprintf("Wrote a synthetic training run. Try: nsysq %s", next)))
		return output.Explain("standard output", err)
	}
	return cmd
}

func existsError(path string) error {
	return fmt.Errorf("%s exists, and is left as it is; remove it, or choose another name with -o", path)
}

// writeNew makes a file that appears whole, and never in place of another.
func writeNew(path string, write func(path string) error) error {
	temporary, err := scratch.Track(func() (string, error) { return filepath.Join(filepath.Dir(path), ".nsysq-"+rand.Text()+".tmp"), nil })
	if err != nil {
		return err
	}
	defer scratch.Remove(temporary)
	if err = write(temporary); err != nil {
		return output.Explain(path, err)
	}
	if err = os.Link(temporary, path); errors.Is(err, fs.ErrExist) {
		return existsError(path)
	} else if err != nil { // a file system without links
		err = os.Rename(temporary, path)
	}
	return output.Explain(path, err)
}
