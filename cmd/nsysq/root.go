package main

import (
	"fmt"
	"regexp"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/render"
)

// version is set by release builds.
var version = ""

func currentVersion() string {
	if version != "" {
		return version
	}
	info, ok := debug.ReadBuildInfo()
	if !ok || info.Main.Version == "" || info.Main.Version == "(devel)" {
		return "devel"
	}
	return strings.TrimPrefix(info.Main.Version, "v")
}

func newRoot(console *console) *cobra.Command {
	root := &cobra.Command{
		Use:   "nsysq COMMAND [FILE] [flags]",
		Short: "Exact numbers from Nsight Systems captures",
		Long: "nsysq reads the SQLite export of an Nsight Systems capture. It says how long a step takes, " +
			"where the GPU's time went, why it was idle, what to fix first, and whether a new run is faster. " +
			"`nsysq FILE` is short for `nsysq summary FILE`. " +
			"Without FILE, a command reads the only export in the current folder.",
		Example:           "nsysq demo && nsysq summary && nsysq ranges && nsysq idle --min 1ms",
		Version:           currentVersion(),
		Args:              cobra.ArbitraryArgs,
		PersistentPreRunE: refuseCapture,
		RunE:              runWithoutCommand,
		SilenceErrors:     true,
		SilenceUsage:      true,
	}
	root.SetVersionTemplate("nsysq {{.Version}}\n")
	root.SetHelpFunc(printHelp)
	root.SetFlagErrorFunc(flagError)
	for _, c := range command.All {
		root.AddCommand(tableCommand(console, c))
	}
	root.AddCommand(
		plotCommand(console), paperCommand(console), reportCommand(console), exportCommand(console),
		demoCommand(console), explainCommand(), manCommand(),
	)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		cmd.Flags().SortFlags = false
		addCompletions(cmd)
	}
	return root
}

func init() { cobra.EnableCommandSorting = false }

func printHelp(cmd *cobra.Command, _ []string) {
	fmt.Fprint(cmd.OutOrStdout(), helpAt(cmd, render.DefaultWidth))
}

// runWithoutCommand gets no file that exists, since normalise has made that a summary.
func runWithoutCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return root.Help()
	}
	if looksLikePath := strings.ContainsAny(args[0], `./\`); looksLikePath {
		return fmt.Errorf("%s: no such file; check the path", args[0])
	}
	return diag.Usagef("%q is neither a command nor a file; did you mean %q? `nsysq --help` lists the commands",
		args[0], human.Nearest(args[0], commandNames(root)))
}

func commandNames(root *cobra.Command) []string {
	var names []string
	for _, c := range root.Commands() {
		names = append(names, c.Name())
	}
	return names
}

var unknownFlag = regexp.MustCompile(`^unknown flag: --(.*)`)

func flagError(cmd *cobra.Command, err error) error {
	if !cmd.HasParent() && cmd.Flags().NArg() > 0 { // the flag is unknown because the command is
		return runWithoutCommand(cmd, cmd.Flags().Args())
	}
	match := unknownFlag.FindStringSubmatch(err.Error())
	if match == nil {
		return diag.AsUsage(err)
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	return diag.Usagef("%w; did you mean --%s? `%s --help` lists the flags",
		err, human.Nearest(match[1], names), cmd.CommandPath())
}

func atMost(n int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > n {
			return diag.Usagef("unexpected argument %q; the form is: nsysq %s", args[n], cmd.Use)
		}
		return nil
	}
}
