package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/check"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/command/explain"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/internal/testkit"
)

var consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")

// TestManual runs each page's console blocks in one folder. Every line shown must be printed; "…" stands for others.
func TestManual(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(testkit.Root(), "docs", "*.md"))
	testkit.Must(t, err)
	scripts := t.TempDir()
	for _, page := range append(pages, filepath.Join(testkit.Root(), "README.md")) {
		if script := scriptOf(readFile(t, page)); script != "" {
			writeFile(t, script, scripts, strings.TrimSuffix(filepath.Base(page), ".md")+".txtar")
		}
	}
	runScripts(t, scripts)
}

// scriptOf turns a page's console blocks into a testscript.
func scriptOf(page string) string {
	script := ""
	for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
		for line := range strings.SplitSeq(block[1], "\n") {
			if typed, ok := strings.CutPrefix(line, "$ "); ok {
				if args, fromSource := strings.CutPrefix(typed, "go run ./cmd/nsysq"); fromSource {
					typed = "nsysq" + strings.Replace(args, "fixtures/", "$ROOT/fixtures/", 1)
				}
				script += "exec " + typed + "\n"
			} else if line != "" && line != "…" {
				script += "stdout '^" + strings.ReplaceAll(regexp.QuoteMeta(line), "'", "''") + "$'\n"
			}
		}
	}
	return script
}

func runScripts(t *testing.T, folder string) {
	testscript.Run(t, testscript.Params{Dir: folder, Setup: func(env *testscript.Env) error {
		env.Setenv("ROOT", testkit.Root())
		return nil
	}})
}

func prose(text string) string { return strings.ReplaceAll(render.Markdown(text), "\\`", "`") }

func flagTable(flags *pflag.FlagSet) (text string) {
	flags.VisitAll(func(f *pflag.Flag) {
		form, usage := flagForm(f)
		text += fmt.Sprintf("| `%s` | %s |\n", strings.ReplaceAll(form, "|", `\|`), prose(usage))
	})
	if text == "" {
		return ""
	}
	return "\n| Flag | Meaning |\n| --- | --- |\n" + text
}

// reference is the page that the declarations give.
func reference() string {
	root := newRoot(newConsole())
	find := func(name string) *cobra.Command {
		cmd, _, _ := root.Find([]string{name})
		return cmd
	}
	text := "# Reference\n\nEvery flag, table, column and warning. " +
		"It is generated: `go test ./cmd/nsysq -run Reference -update`.\n"
	for _, section := range []string{command.SelectionSection, command.OutputSection, command.InputSection} {
		text += "\n## " + section + " flags\n" + flagTable(flagsIn(find("ranges"), section))
	}
	for _, group := range groups {
		for name := range strings.FieldsSeq(group.commands) {
			if name != "help" && name != "completion" {
				text += referenceCommand(find(name))
			}
		}
	}
	return text + referenceFindings() + referenceWarnings()
}

func referenceCommand(cmd *cobra.Command) string {
	text := fmt.Sprintf("\n## %s\n\n`nsysq %s`: %s.\n", cmd.Name(), cmd.Use, prose(cmd.Short))
	text += flagTable(flagsIn(cmd, ""))
	if cmd.HasSubCommands() {
		text += "\n| Kind | Shows |\n| --- | --- |\n"
		for _, sub := range cmd.Commands() {
			text += fmt.Sprintf("| `%s` | %s |\n", sub.Name(), prose(sub.Short))
		}
	}
	if c := command.Find(cmd.Name()); c != nil {
		text += referenceTables(c)
	}
	return text
}

// referenceTables describes a command's tables. A column that the command has listed already is only named.
func referenceTables(c *command.Command) string {
	text := ""
	var listed []table.Column
	for _, t := range c.Tables {
		rows := ""
		var again []string
		for _, column := range t.Columns {
			if slices.ContainsFunc(listed, func(other table.Column) bool { return reflect.DeepEqual(other, column) }) {
				again = append(again, "`"+column.Name+"`")
				continue
			}
			listed = append(listed, column)
			rows += referenceColumn(column)
		}
		text += fmt.Sprintf("\nTable `%s`. %s", t.Name, prose(t.Doc))
		if again != nil {
			text += " As above: " + strings.Join(again, ", ") + "."
		}
		text += "\n"
		if rows != "" {
			text += "\n| Column | Unit | Meaning |\n| --- | --- | --- |\n" + rows
		}
	}
	return text
}

func referenceColumn(column table.Column) string {
	doc := column.Doc
	if column.Unknown != "" {
		doc += " Null if " + column.Unknown + "."
	}
	return fmt.Sprintf("| `%s` | %s | %s |\n", column.Name, column.Unit, prose(doc))
}

func referenceFindings() string {
	text := "\n## Findings of check\n\n| Code | Raised when |\n| --- | --- |\n"
	for _, rule := range check.Rules {
		text += fmt.Sprintf("| `%s` | %s |\n", rule.Code, prose(rule.Doc))
	}
	return text
}

func referenceWarnings() string {
	text := "\n## Warnings\n\n| Code | Meaning |\n| --- | --- |\n"
	topics := explain.Warnings()
	for _, code := range slices.Sorted(maps.Keys(topics)) {
		beforeExample, _, _ := strings.Cut(topics[code], ":\n\n")
		text += fmt.Sprintf("| `%s` | %s |\n", code, prose(strings.Join(strings.Fields(beforeExample), " ")))
	}
	return text
}

func TestReferenceIsCurrent(t *testing.T) {
	path := filepath.Join(testkit.Root(), "docs", "reference.md")
	if *update {
		testkit.Must(t, os.WriteFile(path, []byte(reference()), 0o666))
	}
	if readFile(t, path) != reference() {
		t.Error("run: go test ./cmd/nsysq -run Reference -update")
	}
}

// currentNames has the flags and subcommands of each command or section of flags, and the columns of each table.
func currentNames() map[string][]string {
	current := map[string][]string{}
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			key := cmp.Or(strings.Join(f.Annotations[command.Section], ""), cmd.CommandPath())
			current[key] = append(current[key], "--"+f.Name)
		})
		for _, sub := range cmd.Commands() {
			current[cmd.CommandPath()] = append(current[cmd.CommandPath()], sub.Name())
			visit(sub)
		}
	}
	visit(newRoot(newConsole()))
	for _, c := range command.All {
		for _, schema := range c.Tables {
			for _, column := range schema.Columns {
				key := c.Name + "/" + schema.Name
				current[key] = append(current[key], column.Name)
			}
		}
	}
	return current
}

// TestReleasedNamesStay holds every released flag and column. With -update it adds new ones, and never removes any.
func TestReleasedNamesStay(t *testing.T) {
	current := currentNames()
	for line := range strings.Lines(readFile(t, "testdata/released.txt")) {
		key, names, _ := strings.Cut(strings.TrimSpace(line), ": ")
		for name := range strings.SplitSeq(names, ", ") {
			if !slices.Contains(current[key], name) {
				t.Fatalf("%s has lost %s, which was released", key, name)
			}
		}
	}
	text := ""
	for _, key := range slices.Sorted(maps.Keys(current)) {
		slices.Sort(current[key])
		text += key + ": " + strings.Join(slices.Compact(current[key]), ", ") + "\n"
	}
	if *update {
		testkit.Must(t, os.WriteFile("testdata/released.txt", []byte(text), 0o666))
	}
}

func TestEveryCommandIsInTheHelp(t *testing.T) {
	root := newRoot(newConsole())
	for _, cmd := range root.Commands() {
		if !strings.Contains(helpAt(root, 100), "\n  "+cmd.Name()+" ") {
			t.Errorf("%s is in no group of the help", cmd.Name())
		}
	}
}
