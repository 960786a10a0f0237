package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/human"
	"github.com/nsysq/nsysq/internal/input"
	"github.com/nsysq/nsysq/internal/paper"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

func paperCommand(console *console) *cobra.Command {
	cmd := &cobra.Command{Use: "paper [MANIFEST]", Args: atMost(1), Short: "Build a paper's tables, figures, numbers and methods from one manifest",
		Long: "The manifest is paper.toml unless named. The outputs are the same bytes on every run, and " + paper.RecordName +
			" says how they were made. If anything fails, the earlier outputs stay as they are.",
		Example: "nsysq paper --init\nnsysq paper\nnsysq paper --check"}
	initialise := cmd.Flags().Bool("init", false, "write a commented manifest for the exports in its folder")
	check := cmd.Flags().Bool("check", false, "write nothing, and exit 3 if an output is stale")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		path := append(args, "paper.toml")[0]
		console.startProgress()
		env := paper.Environment{Context: cmd.Context(), Version: currentVersion(), Notice: console.say, Progress: console.progress}
		say := func(format string, args ...any) error {
			console.stopProgress()
			_, err := fmt.Fprintln(cmd.OutOrStdout(), render.Escape(fmt.Sprintf(format, args...)))
			return err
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
		stale := build.Stale()
		switch {
		case *check && len(stale) > 0:
			return exitError{command.ExitGate, fmt.Sprintf("stale in %s: %s; run `nsysq paper` to rebuild", build.Folder(), human.List(stale, 20))}
		case *check:
			return say("All %d files in %s are up to date.", len(build.Names()), build.Folder())
		}
		if err := build.Write(); err != nil {
			return err
		}
		if err := say("Built %s in %s; %d changed.", human.List(build.Names(), 20), build.Folder(), len(stale)); err != nil {
			return err
		}
		return conclude(console, &table.Result{Notes: build.Advice(), Warnings: build.Warnings}, true)
	}
	return cmd
}
