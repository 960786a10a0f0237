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
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/trace"
)

// wordSource gives the values of a flag, for the arguments that are typed already.
type wordSource func(args []string) []string

// addCompletions lets the shell complete choices, tables, columns and the export's own range names.
func addCompletions(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if words := wordsFor(cmd, f); words != nil {
			// It fails only for a flag that does not exist or has a function already.
			_ = cmd.RegisterFlagCompletionFunc(f.Name, completer(words, f.Name == "columns"))
		}
	})
}

// wordsFor is nil for a flag whose values cannot be listed.
func wordsFor(cmd *cobra.Command, f *pflag.Flag) wordSource {
	switch f.Name {
	case "table":
		return func([]string) []string { return tableNames(tablesOf(cmd)) }
	case "sort", "columns":
		return func([]string) []string { return columnNames(tablesOf(cmd)) }
	case "within", "range":
		return func(args []string) []string { return rangeNames(cmd, args) }
	}
	if choices := f.Annotations[flagtype.Choices]; choices != nil {
		return func([]string) []string { return choices }
	}
	return nil
}

// completer completes a value or, in a list with commas, its last item.
func completer(words wordSource, isList bool) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		earlierItems := ""
		if isList {
			earlierItems = typed[:strings.LastIndex(typed, ",")+1]
		}
		var matches []string
		for _, word := range words(args) {
			if strings.HasPrefix(earlierItems+word, typed) {
				matches = append(matches, earlierItems+word)
			}
		}
		slices.Sort(matches)
		return slices.Compact(matches), cobra.ShellCompDirectiveNoFileComp
	}
}

func tablesOf(cmd *cobra.Command) []*table.Schema {
	if c := command.Find(cmd.Name()); c != nil {
		return c.Tables
	}
	return nil
}

func tableNames(tables []*table.Schema) []string {
	var names []string
	for _, t := range tables {
		names = append(names, t.Name)
	}
	return names
}

func columnNames(tables []*table.Schema) []string {
	var names []string
	for _, t := range tables {
		for _, column := range t.Columns {
			names = append(names, column.Name)
		}
	}
	return names
}

// rangeNames reads only a plain export: pressing Tab must not unpack a file or run nsys.
func rangeNames(cmd *cobra.Command, args []string) []string {
	const mostNames = 10_000
	path, err := exportAmong(args)
	if err != nil {
		return nil
	}
	t, err := trace.Read(cmd.Context(), path, trace.Options{Fold: session.Defaults.Fold.Func()})
	if err != nil {
		return nil
	}
	var names []string
	for _, label := range t.Labels[:min(len(t.Labels), mostNames)] {
		if name := label.String(); render.Escape(name) == name { // others would act on the terminal
			names = append(names, name)
		}
	}
	return names
}

// exportAmong is the first argument that is a file, or else the only export here.
func exportAmong(args []string) (string, error) {
	for _, arg := range args {
		if stat, err := os.Stat(arg); err == nil && stat.Mode().IsRegular() {
			return arg, nil
		}
	}
	return input.Only()
}
