package main

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nsysq/nsysq/internal/command/explain"
	"github.com/nsysq/nsysq/internal/files/output"
)

func explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "explain [COLUMN|WARNING]",
		Short:   "Define a column or a warning, or answer the usual questions",
		Example: "nsysq explain\nnsysq explain busy\nnsysq explain lost-ops",
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return explain.Names(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := explain.Topic(strings.Join(args, " "))
			if err != nil {
				return err
			}
			_, err = io.WriteString(cmd.OutOrStdout(), text)
			return output.Explain(stdoutName, err)
		},
	}
}
