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
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/figure"
)

func plotCommand(console *console) *cobra.Command {
	parent := &cobra.Command{
		Use:   "plot KIND [FILE...] -o FIGURE",
		Short: "A figure for a paper, as PDF, SVG or PNG",
		Long:  "Each kind draws the tables of the command with its name, and takes that command's flags.",
		Example: "nsysq plot ranges report.sqlite -o ranges.pdf\n" +
			"nsysq plot steps --skip auto --width double -o steps.svg",
		Args: cobra.ArbitraryArgs,
		// It runs only without a known kind, which is the mistake to report, whatever the flags.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE:               refuseKind,
	}
	for _, kind := range plots.Kinds {
		parent.AddCommand(kindCommand(console, kind))
	}
	return parent
}

func refuseKind(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return diag.Usagef("name a kind of figure: %s", strings.Join(plots.Names(), ", "))
	}
	return diag.Usagef("%w", human.Choose("kind of figure", args[0], plots.Names()))
}

func kindCommand(console *console, kind plots.Kind) *cobra.Command {
	cmd := &cobra.Command{Use: kind.Name + " " + command.Find(kind.Name).Args + " -o FIGURE", Short: kind.Short}
	flags := cmd.Flags()
	flags.SortFlags = false
	path := flags.StringP("output", "o", "", "the `FIGURE` to write, in the format of its extension")
	format := flagtype.Choice(flags, "format", "the format, whatever the extension", figure.Formats...)
	draw := kind.Bind(flags)
	reading := command.NewReading(flags)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := documentSession(cmd, console, reading, *path, kind.Name+".pdf")
		if err != nil {
			return err
		}
		extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(*path), "."))
		chosen := format.Or(extension)
		if !slices.Contains(figure.Formats, chosen) {
			return diag.Usagef("the extension of %s names no format of figure; use .pdf, .svg or .png", *path)
		}
		result, drawn, err := draw(s, args)
		if err != nil {
			return err
		}
		if err := console.emitDocument(*path, func(w io.Writer) error { return drawn.Write(w, chosen) }); err != nil {
			return err
		}
		return console.conclude(result)
	}
	addCompletions(cmd)
	return cmd
}
