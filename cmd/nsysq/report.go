package main

import (
	"github.com/spf13/cobra"

	"github.com/nsysq/nsysq/internal/analysis/jobs"
	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/report"
	"github.com/nsysq/nsysq/internal/symbol"
	"github.com/nsysq/nsysq/internal/table"
)

func reportCommand(console *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [FILE...] -o PAGE",
		Short: "One HTML page to send: every table, and a timeline that zooms",
		Long: "The page needs no network. Two runs are compared, be they exports or jobs. " +
			"Any other set of exports is taken as the ranks of one job.",
		Example: "nsysq report report.sqlite -o report.html\nnsysq report before.sqlite after.sqlite -o change.html",
	}
	flags := cmd.Flags()
	path := flags.StringP("output", "o", "", "the `PAGE` to write")
	minGap := command.MinFlag(flags)
	source := flags.String("source", "", "put into the page the source files that ranges name, from this `DIR`")
	as := command.AsFlag(flags, "take the exports as the ranks of one job, or as two runs to compare")
	ranks := flags.Bool("ranks", false, "the same as --as job")
	cmd.MarkFlagsMutuallyExclusive("as", "ranks")
	merge := command.MergeFlag(flags)
	comm := command.CommFlag(flags)
	naming := command.NamesFlag(flags)
	overrides := command.ClassFlag(flags)
	reading := command.NewReading(flags)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := documentSession(cmd, console, reading, *path, "report.html")
		if err != nil {
			return err
		}
		options := report.Options{
			MinGap:         minGap.Is,
			Source:         answer.SourceIn(s, *source),
			As:             as.Is,
			MergeProcesses: *merge,
			Comm:           comm.Is,
			Naming:         naming.Or(symbol.Distinct),
			Classes:        *overrides,
		}
		if *ranks {
			options.As = jobs.OneJob
		}
		page, err := report.Build(s, args, options)
		if err != nil {
			return err
		}
		if err := console.emitDocument(*path, page.Write); err != nil {
			return err
		}
		result := &table.Result{Warnings: page.Warnings}
		if *ranks && len(s.Inputs()) == 1 {
			result.Notes.Add(diag.NoEffectOf("--ranks", "there is only one export"))
		}
		return console.conclude(result)
	}
	return cmd
}
