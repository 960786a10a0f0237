package main

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/command/plots"
	"github.com/nsysq/nsysq/internal/figure"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/report"
	"github.com/nsysq/nsysq/internal/table"
)

// documentCommands are those that write something else than tables.
func documentCommands(console *console) []*cobra.Command {
	return []*cobra.Command{plotCommand(console), paperCommand(console), reportCommand(console), exportCommand(console)}
}

func needOutput(path, example string) error {
	if path == "" {
		return command.Usagef("name the file to write, such as: -o %s", example)
	}
	return nil
}

// writeDocument writes to a file, or to standard output for "-".
func writeDocument(console *console, path string, write func(io.Writer) error) error {
	if path == "-" {
		path = ""
	}
	return emit(console, path, func(w io.Writer, o render.Options) error {
		if o.OnTerminal {
			return command.Usagef("this output is not for a terminal; name a file with -o")
		}
		return write(w)
	})
}

func plotCommand(console *console) *cobra.Command {
	parent := &cobra.Command{Use: "plot KIND [FILE...] -o FIGURE", Short: "A figure for a paper, as PDF, SVG or PNG", Args: cobra.ArbitraryArgs,
		Long:               "Each kind draws the tables of the command with its name, and takes that command's flags.",
		Example:            "nsysq plot ranges report.sqlite -o ranges.pdf\nnsysq plot steps --skip auto --width double -o steps.svg",
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return command.Usagef("name a kind of figure: %s", strings.Join(plots.Names(), ", "))
			}
			return command.Usagef("%w", human.Choose("kind of figure", args[0], plots.Names()))
		}}
	for _, kind := range plots.Kinds {
		cmd := &cobra.Command{Use: kind.Name + " " + command.Find(kind.Name).Args + " -o FIGURE", Short: kind.Short}
		cmd.Flags().SortFlags = false
		path := cmd.Flags().StringP("output", "o", "", "the `FIGURE` to write, in the format of its extension")
		format := flagtype.Choice(cmd.Flags(), "format", "", "the format, whatever the extension", figure.Formats...)
		draw, reading := kind.Bind(cmd.Flags()), command.NewReading(cmd.Flags())
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if err := needOutput(*path, kind.Name+".pdf"); err != nil {
				return err
			}
			chosen := format.Or(strings.ToLower(strings.TrimPrefix(filepath.Ext(*path), ".")))
			if !slices.Contains(figure.Formats, chosen) {
				return command.Usagef("the extension of %s names no format of figure; use .pdf, .svg or .png", *path)
			}
			result, drawn, err := draw(newSession(cmd, console, reading, *path), args)
			if err == nil {
				err = writeDocument(console, *path, func(w io.Writer) error { return drawn.Write(w, chosen) })
			}
			if err != nil {
				return err
			}
			return conclude(console, result, true)
		}
		addCompletions(cmd)
		parent.AddCommand(cmd)
	}
	return parent
}

func reportCommand(console *console) *cobra.Command {
	cmd := &cobra.Command{Use: "report [FILE...] -o PAGE", Short: "One HTML page to send: every table, and a timeline that zooms",
		Long:    "The page needs no network. Two exports are compared; more, or two with --ranks, are taken as the ranks of one job.",
		Example: "nsysq report report.sqlite -o report.html\nnsysq report before.sqlite after.sqlite -o change.html"}
	path := cmd.Flags().StringP("output", "o", "", "the `PAGE` to write")
	var options report.Options
	cmd.Flags().StringVar(&options.Range, "range", "", "the `RANGE` that is one step; by default the outermost that repeats")
	skip := command.SkipFlag(cmd.Flags())
	least := flagtype.Duration(cmd.Flags(), "min", "1ms", "list gaps and waits of at least this length")
	cmd.Flags().StringVar(&options.Source, "source", "", "put into the page the source files that ranges name, from this `DIR`")
	cmd.Flags().BoolVar(&options.Ranks, "ranks", false, "take two exports as ranks of one job, and do not compare them")
	reading := command.NewReading(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := needOutput(*path, "report.html"); err != nil {
			return err
		}
		if options.MinGap = least.String(); skip.Given {
			options.Skip = skip.String()
		}
		s := newSession(cmd, console, reading, *path)
		page, err := report.Build(s, args, options)
		if err == nil {
			err = writeDocument(console, *path, page.Write)
		}
		if err != nil {
			return err
		}
		result := &table.Result{Warnings: page.Warnings}
		if options.Ranks && len(s.Inputs()) == 1 {
			result.Notes = []string{command.NoEffectOf("--ranks", "there is only one export")}
		}
		return conclude(console, result, true)
	}
	return cmd
}
