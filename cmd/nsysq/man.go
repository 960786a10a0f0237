package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/files/output"
)

func manCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "man FOLDER",
		Short:   "Write the man pages into a folder",
		Example: "nsysq man ~/.local/share/man/man1",
		Args:    atMost(1),
		RunE:    writeManPages,
	}
}

func writeManPages(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return diag.Usagef("name the folder, such as: %s", cmd.Example)
	}
	folder := args[0]
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return output.Explain(folder, err)
	}
	var pages output.Batch
	defer pages.Discard()
	for _, c := range append(cmd.Root().Commands(), cmd.Root()) {
		name := strings.ReplaceAll(c.CommandPath(), " ", "-")
		write := func(w io.Writer) error {
			_, err := io.WriteString(w, manPage(name, c))
			return err
		}
		if err := pages.Add(filepath.Join(folder, name+".1"), write); err != nil {
			return err
		}
	}
	return pages.Commit()
}

var inRoff = strings.NewReplacer(
	`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "µ", `\(mc`, "×", `\(mu`, "…", "...",
).Replace

// manPage is the help page in roff. A block with an indented body becomes a section under its first line.
// Every line of text begins with \&, so that none is taken for a request.
func manPage(name string, cmd *cobra.Command) string {
	const width = 72
	var b strings.Builder
	fmt.Fprintf(&b, ".TH %s 1 \"\" \"nsysq %s\" \"nsysq manual\"\n", strings.ToUpper(name), currentVersion())
	fmt.Fprintf(&b, ".SH NAME\n%s \\- %s\n.SH DESCRIPTION\n", name, inRoff(cmd.Short))
	for _, block := range strings.Split(helpAt(cmd, width), "\n\n")[1:] { // the first is Short again
		heading, body, _ := strings.Cut(strings.TrimRight(block, "\n"), "\n")
		if !strings.HasPrefix(body, "  ") {
			fmt.Fprintf(&b, ".PP\n\\&%s\n", strings.ReplaceAll(inRoff(strings.TrimSpace(block)), "\n", "\n\\&"))
			continue
		}
		fmt.Fprintf(&b, ".SH \"%s\"\n.nf\n", inRoff(strings.ToUpper(strings.TrimSuffix(heading, ":"))))
		for line := range strings.SplitSeq(body, "\n") {
			fmt.Fprintf(&b, "\\&%s\n", inRoff(strings.TrimPrefix(line, "  ")))
		}
		b.WriteString(".fi\n")
	}
	return b.String()
}
