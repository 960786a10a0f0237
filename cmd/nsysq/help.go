package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/render"
)

// groups orders the commands in help, by the question that they answer.
var groups = []struct{ title, commands string }{
	{"Where did the time go?", "summary ranges kernels transfers calls lines memory"},
	{"Was the GPU kept busy, and if not, why?", "idle util check ranks"},
	{"How long is a step, and is B faster than A?", "steps compare sweep"},
	{"How do I get it into a paper?", "plot methods paper"},
	{"What does it look like?", "report timeline"},
	{"How do I get at the data?", "export sql stats"},
	{"Where do I start?", "demo explain help completion man"},
}

// helpAt is a command's page: its own flags in full, and the shared ones under their headings.
func helpAt(cmd *cobra.Command, width int) string {
	var b strings.Builder
	for _, text := range []string{cmd.Short, cmd.Long} {
		for paragraph := range strings.SplitSeq(text, "\n\n") {
			if strings.Contains(paragraph, "\n") {
				fmt.Fprintf(&b, "%s\n\n", strings.Trim(paragraph, "\n"))
			} else if paragraph != "" {
				fmt.Fprintf(&b, "%s\n\n", strings.Join(render.Wrap(paragraph, width, ""), "\n"))
			}
		}
	}
	fmt.Fprintf(&b, "Usage:\n  %s\n", cmd.UseLine())
	if cmd.Example != "" {
		fmt.Fprintf(&b, "\nExamples:\n  %s\n", strings.ReplaceAll(cmd.Example, "\n", "\n  "))
	}
	if !cmd.HasParent() {
		for _, group := range groups {
			fmt.Fprintf(&b, "\n%s\n", group.title)
			for name := range strings.FieldsSeq(group.commands) {
				if sub, _, err := cmd.Find([]string{name}); err == nil && sub != cmd {
					fmt.Fprintf(&b, "  %-11s %s\n", name, sub.Short)
				}
			}
		}
		return b.String() + "\n`nsysq COMMAND --help` lists a command's flags and tables; `nsysq --version` prints the version.\n"
	}
	if cmd.HasSubCommands() {
		b.WriteString("\nKinds:\n")
	}
	for _, sub := range cmd.Commands() {
		fmt.Fprintf(&b, "  %-11s %s\n", sub.Name(), sub.Short)
	}
	if c := command.Find(cmd.Name()); c != nil && len(c.Tables) > 0 {
		b.WriteString("\nTables:\n")
		for _, t := range c.Tables {
			fmt.Fprintf(&b, "  %-13s %s\n", t.Name, strings.Join(render.Wrap(t.Doc, width-16, ""), "\n"+strings.Repeat(" ", 16)))
		}
	}
	for _, section := range []string{"", command.SelectionSection, command.OutputSection, command.InputSection} {
		if flags := flagsIn(cmd, section); flags.HasFlags() {
			fmt.Fprintf(&b, "\n%s:\n%s", cmp.Or(section, "Flags"), flagUsages(flags, width))
		}
	}
	return b.String()
}

func flagsIn(cmd *cobra.Command, section string) *pflag.FlagSet {
	flags := pflag.NewFlagSet(section, pflag.ContinueOnError)
	flags.SortFlags = false
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if strings.Join(f.Annotations[command.Section], "") == section && f.Name != "help" {
			flags.AddFlag(f)
		}
	})
	return flags
}

// flagUsages lists flags with their values' names and defaults.
func flagUsages(flags *pflag.FlagSet, width int) string {
	const column = 28
	var b strings.Builder
	flags.VisitAll(func(f *pflag.Flag) {
		form, usage := flagForm(f)
		fmt.Fprintf(&b, "  %-*s %s\n", column-3, form, strings.Join(render.Wrap(usage, width-column, ""), "\n"+strings.Repeat(" ", column)))
	})
	return b.String()
}

func flagForm(f *pflag.Flag) (form, usage string) {
	value, usage := pflag.UnquoteUsage(f)
	if form = "--" + f.Name; f.Shorthand != "" {
		form = "-" + f.Shorthand + ", " + form
	}
	if f.Value.Type() == "bool" {
		return form, usage
	}
	if f.DefValue != "" && f.DefValue != "[]" {
		usage += " (default " + f.DefValue + ")"
	}
	return form + " " + value, usage
}
