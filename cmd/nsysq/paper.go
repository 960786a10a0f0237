package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/paper"
	"github.com/nsysq/nsysq/internal/table"
)

func paperCommand(console *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "paper [MANIFEST]",
		Short: "Build a paper's tables, figures, numbers and methods from one manifest",
		Long: "The manifest is paper.toml unless named. The outputs are the same bytes on every run, and " +
			paper.RecordName + " says how they were made. If anything fails, the earlier outputs stay as they are. " +
			"It replaces and removes only files that it wrote, and that were not edited since.",
		Example: "nsysq paper --init\nnsysq paper\nnsysq paper --check",
		Args:    atMost(1),
	}
	initialise := cmd.Flags().Bool("init", false, "write a commented manifest for the exports in its folder")
	check := cmd.Flags().Bool("check", false, "write nothing, and exit 3 if an output is stale")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *initialise && *check {
			return diag.Usagef("--init writes and --check does not; choose one")
		}
		path := "paper.toml"
		if len(args) > 0 {
			path = args[0]
		}
		console.startProgress()
		env := paper.Environment{
			Context:  cmd.Context(),
			Version:  currentVersion(),
			Notice:   console.notice,
			Progress: console.progress,
		}
		if *initialise {
			return initPaper(console, path, env)
		}
		manifest, err := paper.Read(path)
		if err != nil {
			return err
		}
		build, err := manifest.Run(env)
		if err != nil {
			return err
		}
		if *check {
			return checkPaper(console, build)
		}
		return writePaper(console, build)
	}
	return cmd
}

func initPaper(console *console, path string, env paper.Environment) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and is left as it is; remove it, or name another manifest", path)
	}
	text, err := paper.Template(filepath.Dir(path), env)
	if err != nil {
		return err
	}
	write := func(temporary string) error { return os.WriteFile(temporary, []byte(text), 0o666) }
	if err := writeNew(path, write); err != nil {
		return err
	}
	return console.printLine("Wrote %s. Edit it, and run: nsysq paper %s", path, input.ShellQuote(path))
}

func checkPaper(console *console, build *paper.Build) error {
	// A file that the manifest no longer names makes the record stale too.
	if plan := build.Plan(); len(plan.Stale) > 0 {
		return exitError{diag.ExitGate, staleVerdict(build.Folder(), plan)}
	}
	return console.printLine("All %d files in %s are up to date.", len(build.Names()), build.Folder())
}

func writePaper(console *console, build *paper.Build) error {
	plan := build.Plan()
	if err := build.Write(plan); err != nil {
		return err
	}
	if err := console.printLine("%s", builtSummary(build, plan)); err != nil {
		return err
	}
	return console.conclude(&table.Result{Notes: build.Advice(), Warnings: build.Warnings})
}

// listFiles names the first few.
func listFiles(names []string) string { return human.List(names, 20) }

func staleVerdict(folder string, plan *paper.Plan) string {
	verdict := fmt.Sprintf("stale in %s: %s", folder, listFiles(plan.Stale))
	if unnamed := slices.Concat(plan.Obsolete, plan.Kept); len(unnamed) > 0 {
		verdict += "; no longer in the manifest: " + listFiles(unnamed)
	}
	if refusal := plan.Refusal(); refusal != nil {
		return fmt.Sprintf("%s; %v, and run `nsysq paper`", verdict, refusal)
	}
	return verdict + "; run `nsysq paper` to rebuild"
}

func builtSummary(build *paper.Build, plan *paper.Plan) string {
	summary := fmt.Sprintf("Built %s in %s; %d changed.", listFiles(build.Names()), build.Folder(), len(plan.Stale))
	if len(plan.Obsolete) > 0 {
		summary += fmt.Sprintf(" Removed %s, which the manifest no longer names.", listFiles(plan.Obsolete))
	}
	if len(plan.Kept) > 0 {
		summary += fmt.Sprintf(" Left %s: no longer in the manifest, but edited or in use.", listFiles(plan.Kept))
	}
	return summary
}
