package main

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/nvtx"
	"github.com/nsysq/nsysq/trace"
)

// addCompletions lets the shell complete choices, tables, columns and the export's own range names.
func addCompletions(cmd *cobra.Command) {
	var tables, columns []string
	if c := command.Find(cmd.Name()); c != nil {
		for _, t := range c.Tables {
			tables = append(tables, t.Name)
			for _, column := range t.Columns {
				columns = append(columns, column.Name)
			}
		}
	}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		words := func([]string) []string { return f.Annotations[flagtype.Choices] }
		switch f.Name {
		case "table":
			words = func([]string) []string { return tables }
		case "sort", "columns":
			words = func([]string) []string { return columns }
		case "within", "range":
			words = func(args []string) []string { return rangeNames(cmd, args) }
		default:
			if f.Annotations[flagtype.Choices] == nil {
				return
			}
		}
		// It fails only for a flag that does not exist or has a function already.
		_ = cmd.RegisterFlagCompletionFunc(f.Name, func(_ *cobra.Command, args []string, typed string) (matches []string, _ cobra.ShellCompDirective) {
			done := ""
			if f.Name == "columns" {
				done = typed[:strings.LastIndex(typed, ",")+1]
			}
			for _, word := range words(args) {
				if strings.HasPrefix(done+word, typed) {
					matches = append(matches, done+word)
				}
			}
			slices.Sort(matches)
			return slices.Compact(matches), cobra.ShellCompDirectiveNoFileComp
		})
	})
}

// rangeNames reads only a plain export: pressing Tab must not unpack a file or run nsys.
func rangeNames(cmd *cobra.Command, args []string) (names []string) {
	i := slices.IndexFunc(args, func(arg string) bool { stat, err := os.Stat(arg); return err == nil && stat.Mode().IsRegular() })
	var path string
	var err error
	if i >= 0 {
		path = args[i]
	} else if path, err = input.Only(); err != nil {
		return nil
	}
	t, err := trace.Read(cmd.Context(), path, trace.Options{Fold: nvtx.FoldSuffixes})
	if err != nil {
		return nil
	}
	for _, label := range t.Labels[:min(len(t.Labels), 10_000)] {
		if name := label.String(); render.Escape(name) == name {
			names = append(names, name)
		}
	}
	return names
}
