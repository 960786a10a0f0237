package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

// groups orders the commands in help, by the question that they answer.
var groups = []struct{ title, commands string }{
	{"Where did the time go?", "summary ranges kernels graphs transfers calls lines memory"},
	{"Was the GPU kept busy, and if not, why?", "idle util check ranks"},
	{"What holds the run up, and what would fixing it gain?", "path whatif"},
	{"How long is a step, and is B faster than A?", "steps compare variants sweep"},
	{"How do I get it into a paper?", "plot methods paper"},
	{"What does it look like?", "report timeline"},
	{"How do I get at the data?", "export sql stats"},
	{"Where do I start?", "demo explain help completion man"},
}

// helpPage is a page of help in the making.
type helpPage struct {
	strings.Builder
	width int
}

// The widths of the names in each kind of list.
const commandWidth, tableWidth, flagWidth = 11, 13, 25

// helpAt is a command's page: its own flags in full, and the shared ones under their headings.
func helpAt(cmd *cobra.Command, width int) string {
	page := &helpPage{width: width}
	page.addParagraphs(cmd.Short)
	page.addParagraphs(cmd.Long)
	fmt.Fprintf(page, "Usage:\n  %s\n", cmd.UseLine())
	if cmd.Example != "" {
		fmt.Fprintf(page, "\nExamples:\n  %s\n", strings.ReplaceAll(cmd.Example, "\n", "\n  "))
	}
	if !cmd.HasParent() {
		page.addGroups(cmd)
		return page.String()
	}
	if cmd.HasSubCommands() {
		page.WriteString("\nKinds:\n")
	}
	for _, kind := range cmd.Commands() {
		page.addCommand(kind)
	}
	page.addTables(tablesOf(cmd))
	for _, section := range []string{"", command.SelectionSection, command.OutputSection, command.InputSection} {
		page.addFlags(cmp.Or(section, "Flags"), flagsIn(cmd, section))
	}
	return page.String()
}

// addParagraphs wraps those that are one line, and leaves the others as they are laid out.
func (p *helpPage) addParagraphs(text string) {
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		if strings.Contains(paragraph, "\n") {
			fmt.Fprintf(p, "%s\n\n", strings.Trim(paragraph, "\n"))
		} else if paragraph != "" {
			fmt.Fprintf(p, "%s\n\n", strings.Join(render.Wrap(paragraph, p.width, ""), "\n"))
		}
	}
}

func (p *helpPage) addGroups(root *cobra.Command) {
	for _, group := range groups {
		fmt.Fprintf(p, "\n%s\n", group.title)
		for name := range strings.FieldsSeq(group.commands) {
			if cmd, _, err := root.Find([]string{name}); err == nil && cmd != root {
				p.addCommand(cmd)
			}
		}
	}
	p.WriteString("\n`nsysq COMMAND --help` lists a command's flags and tables; " +
		"`nsysq --version` prints the version.\n")
}

func (p *helpPage) addCommand(cmd *cobra.Command) {
	fmt.Fprintf(p, "  %-*s %s\n", commandWidth, cmd.Name(), cmd.Short)
}

func (p *helpPage) addTables(tables []*table.Schema) {
	if len(tables) > 0 {
		p.WriteString("\nTables:\n")
	}
	for _, t := range tables {
		p.addEntry(t.Name, tableWidth, t.Doc)
	}
}

func (p *helpPage) addFlags(heading string, flags *pflag.FlagSet) {
	if flags.HasFlags() {
		fmt.Fprintf(p, "\n%s:\n", heading)
	}
	flags.VisitAll(func(f *pflag.Flag) {
		form, usage := flagForm(f)
		p.addEntry(form, flagWidth, usage)
	})
}

// addEntry puts a text beside a name, and wraps it there.
func (p *helpPage) addEntry(name string, nameWidth int, text string) {
	indent := "  " + strings.Repeat(" ", nameWidth) + " "
	lines := render.Wrap(text, p.width-len(indent), "")
	fmt.Fprintf(p, "  %-*s %s\n", nameWidth, name, strings.Join(lines, "\n"+indent))
}

// flagsIn are those under a heading, or a command's own for "".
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

// flagForm gives a flag with the name of its value, and its usage with its default.
func flagForm(f *pflag.Flag) (form, usage string) {
	value, usage := pflag.UnquoteUsage(f)
	form = "--" + f.Name
	if f.Shorthand != "" {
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
