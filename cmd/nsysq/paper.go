package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/files/output"
	"github.com/nsysq/nsysq/internal/paper"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

func paperCommand(console *console) *cobra.Command {
	cmd := &cobra.Command{Use: "paper [MANIFEST]", Args: atMost(1), Short: "Build a paper's tables, figures, numbers and methods from one manifest",
		Long: "The manifest is paper.toml unless named. The outputs are the same bytes on every run, and " + paper.RecordName +
			" says how they were made. If anything fails, the earlier outputs stay as they are. " +
			"It replaces and removes only files that it wrote, and that were not edited since.",
		Example: "nsysq paper --init\nnsysq paper\nnsysq paper --check"}
	initialise := cmd.Flags().Bool("init", false, "write a commented manifest for the exports in its folder")
	check := cmd.Flags().Bool("check", false, "write nothing, and exit 3 if an output is stale")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		path := append(args, "paper.toml")[0]
		console.startProgress()
		env := paper.Environment{Context: cmd.Context(), Version: currentVersion(),
			Notice: console.notice, Progress: console.progress}
		say := func(format string, args ...any) error {
			console.stopProgress()
			return output.Stream("standard output", os.Stdout, func(w io.Writer) error {
				_, err := fmt.Fprintln(w, render.Escape(fmt.Sprintf(format, args...)))
				return err
			})
		}
		if *initialise && *check {
			return command.Usagef("--init writes and --check does not; choose one")
		} else if *initialise {
			if _, err := os.Lstat(path); err == nil {
				return fmt.Errorf("%s exists, and is left as it is; remove it, or name another manifest", path)
			}
			text, err := paper.Template(filepath.Dir(path), env)
			if err == nil {
				err = writeNew(path, func(temporary string) error { return os.WriteFile(temporary, []byte(text), 0o666) })
			}
			if err != nil {
				return err
			}
			return say("Wrote %s. Edit it, and run: nsysq paper %s", path, input.ShellQuote(path))
		}
		manifest, err := paper.Read(path)
		if err != nil {
			return err
		}
		build, err := manifest.Run(env)
		if err != nil {
			return err
		}
		plan := build.Plan()
		switch {
		case *check && len(plan.Stale) > 0: // a file that the manifest no longer names makes the record stale too
			return exitError{command.ExitGate, staleVerdict(build.Folder(), plan)}
		case *check:
			return say("All %d files in %s are up to date.", len(build.Names()), build.Folder())
		}
		if err := build.Write(plan); err != nil {
			return err
		}
		if err := say("%s", builtSummary(build, plan)); err != nil {
			return err
		}
		return conclude(console, &table.Result{Notes: build.Advice(), Warnings: build.Warnings}, true)
	}
	return cmd
}

func staleVerdict(folder string, plan *paper.Plan) string {
	verdict := fmt.Sprintf("stale in %s: %s", folder, human.List(plan.Stale, 20))
	if unnamed := slices.Concat(plan.Obsolete, plan.Kept); len(unnamed) > 0 {
		verdict += "; no longer in the manifest: " + human.List(unnamed, 20)
	}
	if refusal := plan.Refusal(); refusal != nil {
		return fmt.Sprintf("%s; %v, and run `nsysq paper`", verdict, refusal)
	}
	return verdict + "; run `nsysq paper` to rebuild"
}

func builtSummary(build *paper.Build, plan *paper.Plan) string {
	summary := fmt.Sprintf("Built %s in %s; %d changed.", human.List(build.Names(), 20), build.Folder(), len(plan.Stale))
	if len(plan.Obsolete) > 0 {
		summary += fmt.Sprintf(" Removed %s, which the manifest no longer names.", human.List(plan.Obsolete, 20))
	}
	if len(plan.Kept) > 0 {
		summary += fmt.Sprintf(" Left %s: no longer in the manifest, but edited or in use.", human.List(plan.Kept, 20))
	}
	return summary
}
