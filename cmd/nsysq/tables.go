package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/session"
)

// tableCommand puts a question on the command line.
func tableCommand(console *console, c *command.Command) *cobra.Command {
	cmd := &cobra.Command{Use: c.Name + " " + c.Args, Short: c.Short, Long: c.Long, Example: c.Example}
	run := c.Bind(cmd.Flags())
	reading := command.NewReading(cmd.Flags())
	writing := command.NewWriting(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := newSession(cmd, console, reading)
		if err != nil {
			return err
		}
		result, err := writing.Run(c, run, s, args)
		if err != nil {
			return err
		}
		result.Notes.Add(writing.Unused(result)...)
		write := func(w io.Writer, o render.Options) error { return writing.Write(w, result, o) }
		if err := console.emit(writing.Path, write); err != nil {
			return err
		}
		if seenAlready := writing.Path == "" && writing.Format.SelfContained; seenAlready {
			return exitOf(result)
		}
		return console.conclude(result)
	}
	return cmd
}

func newSession(cmd *cobra.Command, console *console, reading *command.Reading) (*session.Session, error) {
	settings, err := reading.Settings()
	if err != nil {
		return nil, err
	}
	console.startProgress()
	return &session.Session{
		Context:  cmd.Context(),
		Settings: settings,
		Stdin:    os.Stdin,
		Version:  currentVersion(),
		Notice:   console.notice,
		Progress: console.progress,
	}, nil
}
