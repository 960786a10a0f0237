package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/files/output"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// tableCommand puts a question on the command line.
func tableCommand(console *console, c *command.Command) *cobra.Command {
	cmd := &cobra.Command{Use: c.Name + " " + c.Args, Short: c.Short, Long: c.Long, Example: c.Example}
	run := c.Bind(cmd.Flags())
	reading, writing := command.NewReading(cmd.Flags()), command.NewWriting(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := writing.Check(c); err != nil {
			return err
		}
		result, err := run(newSession(cmd, console, reading, writing.Path), args)
		if err != nil {
			return err
		}
		if err := writing.Arrange(result); err != nil {
			return err
		}
		result.Notes = append(result.Notes, writing.Unused(result)...)
		if err := emit(console, writing.Path, func(w io.Writer, o render.Options) error { return writing.Write(w, result, o) }); err != nil {
			return err
		}
		return conclude(console, result, writing.Path != "" || !writing.Format.SelfContained)
	}
	return cmd
}

func newSession(cmd *cobra.Command, console *console, reading *command.Reading, outputPath string) *command.Session {
	console.startProgress()
	return &command.Session{Context: cmd.Context(), Reading: reading, Stdin: os.Stdin, Output: outputPath,
		Notice: console.notice, Progress: console.progress, Version: currentVersion()}
}

// refuseCapture fails before any work is done if -o names a capture.
func refuseCapture(cmd *cobra.Command, _ []string) error {
	flag := cmd.Flags().Lookup("output")
	if flag == nil || !flag.Changed || flag.Value.String() == "-" {
		return nil
	}
	return output.Check(flag.Value.String())
}

// emit writes to the file at path, or to standard output if there is none.
func emit(console *console, path string, write func(io.Writer, render.Options) error) error {
	if path == "" {
		console.stopProgress()
		return output.Stream("standard output", os.Stdout, func(w io.Writer) error {
			return write(w, terminalOptions())
		})
	}
	return output.Write(path, func(w io.Writer) error {
		// The path may be a terminal's, such as /dev/tty.
		file, isFile := w.(*os.File)
		onTerminal := isFile && isTerminal(file)
		if onTerminal {
			console.stopProgress()
		}
		return write(w, render.Options{OnTerminal: onTerminal})
	})
}

// conclude gives the result's exit code and, unless the reader has seen them, its notes and warnings.
func conclude(console *console, result *table.Result, remark bool) error {
	if remark {
		for _, note := range result.Notes {
			console.say("note: " + note)
		}
		for _, line := range render.Remarks(result.Warnings) {
			console.say("warning: " + line)
		}
	}
	if result.Exit != 0 {
		return exitError{result.Exit, result.Verdict}
	}
	return nil
}
