package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/files/output"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

const (
	// stdoutPath is what -o takes for standard output, and stdoutName what errors call it.
	stdoutPath = "-"
	stdoutName = "standard output"
)

// refuseCapture fails before any work is done if -o names a capture.
func refuseCapture(cmd *cobra.Command, _ []string) error {
	flag := cmd.Flags().Lookup("output")
	if flag == nil || !flag.Changed || flag.Value.String() == stdoutPath {
		return nil
	}
	return output.Check(flag.Value.String())
}

// emit writes to the file at path, or to standard output if there is none.
func (c *console) emit(path string, write func(io.Writer, render.Options) error) error {
	if path == "" || path == stdoutPath {
		c.stopProgress()
		return output.Stream(stdoutName, os.Stdout, func(w io.Writer) error { return write(w, terminalOptions()) })
	}
	return output.Write(path, func(w io.Writer) error {
		// The path may be a terminal's, such as /dev/tty.
		file, isFile := w.(*os.File)
		onTerminal := isFile && isTerminal(file)
		if onTerminal {
			c.stopProgress()
		}
		return write(w, render.Options{OnTerminal: onTerminal})
	})
}

// emitDocument is emit for what no terminal can show.
func (c *console) emitDocument(path string, write func(io.Writer) error) error {
	return c.emit(path, func(w io.Writer, o render.Options) error {
		if o.OnTerminal {
			return diag.Usagef("this output is not for a terminal; name a file with -o")
		}
		return write(w)
	})
}

// printLine writes one line to standard output.
func (c *console) printLine(format string, args ...any) error {
	return c.emit(stdoutPath, func(w io.Writer, _ render.Options) error {
		_, err := fmt.Fprintln(w, render.Escape(fmt.Sprintf(format, args...)))
		return err
	})
}

// conclude says a result's notes and warnings on standard error, and gives its exit code.
func (c *console) conclude(result *table.Result) error {
	for _, line := range render.Notes(result.Notes) {
		c.say("note: " + line)
	}
	for _, line := range render.Remarks(result.Warnings) {
		c.say("warning: " + line)
	}
	return exitOf(result)
}

func exitOf(result *table.Result) error {
	if result.Exit != 0 {
		return exitError{result.Exit, result.Verdict}
	}
	return nil
}

// documentSession starts a command that needs -o. The example is a name to suggest for that.
func documentSession(
	cmd *cobra.Command, console *console, reading *command.Reading, path, example string,
) (*session.Session, error) {
	if path == "" {
		return nil, diag.Usagef("name the file to write, such as: -o %s", example)
	}
	s, err := newSession(cmd, console, reading)
	if err != nil {
		return nil, err
	}
	s.Output = path
	return s, nil
}
