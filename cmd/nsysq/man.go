package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/files/output"
)

func manCommand() *cobra.Command {
	return &cobra.Command{Use: "man FOLDER", Short: "Write the man pages into a folder", Example: "nsysq man ~/.local/share/man/man1", Args: atMost(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return command.Usagef("name the folder, such as: %s", cmd.Example)
			}
			if err := os.MkdirAll(args[0], 0o777); err != nil {
				return output.Explain(args[0], err)
			}
			var pages output.Batch
			defer pages.Discard()
			for _, c := range append(cmd.Root().Commands(), cmd.Root()) {
				name := strings.ReplaceAll(c.CommandPath(), " ", "-")
				if err := pages.Add(filepath.Join(args[0], name+".1"), func(w io.Writer) error {
					_, err := io.WriteString(w, manPage(name, c))
					return err
				}); err != nil {
					return err
				}
			}
			return pages.Commit()
		}}
}

// manPage is the help page in roff: unindented lines that end a block's heading become sections.
func manPage(name string, cmd *cobra.Command) string {
	escape := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "µ", `\(mc`, "×", `\(mu`, "…", "...").Replace
	var b strings.Builder
	fmt.Fprintf(&b, ".TH %s 1 \"\" \"nsysq %s\" \"nsysq manual\"\n.SH NAME\n%s \\- %s\n.SH DESCRIPTION\n", strings.ToUpper(name), currentVersion(), name, escape(cmd.Short))
	for _, block := range strings.Split(helpAt(cmd, 72), "\n\n")[1:] {
		heading, body, _ := strings.Cut(strings.TrimRight(block, "\n"), "\n")
		if !strings.HasPrefix(body, "  ") {
			fmt.Fprintf(&b, ".PP\n\\&%s\n", strings.ReplaceAll(escape(strings.TrimSpace(block)), "\n", "\n\\&"))
			continue
		}
		fmt.Fprintf(&b, ".SH \"%s\"\n.nf\n", escape(strings.ToUpper(strings.TrimSuffix(heading, ":"))))
		for line := range strings.SplitSeq(body, "\n") {
			fmt.Fprintf(&b, "\\&%s\n", escape(strings.TrimPrefix(line, "  ")))
		}
		b.WriteString(".fi\n")
	}
	return b.String()
}
