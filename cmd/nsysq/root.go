package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/render"
)

// version is set by release builds.
var version = ""

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return strings.TrimPrefix(info.Main.Version, "v")
	} else if version == "" {
		return "devel"
	}
	return version
}

func newRoot(console *console) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use: "nsysq COMMAND [FILE] [flags]", Version: currentVersion(), SilenceErrors: true, SilenceUsage: true,
		Short: "Exact numbers from Nsight Systems captures",
		Long: "nsysq answers questions about a CUDA program from the SQLite export of an Nsight Systems capture. " +
			"`nsysq FILE` is short for `nsysq summary FILE`. Without FILE, a command reads the only export in the current folder.",
		Example: "nsysq demo && nsysq ranges && nsysq idle --min 1ms",
		Args:    cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			if strings.ContainsAny(args[0], `./\`) {
				return fmt.Errorf("%s: no such file; check the path", args[0])
			}
			var names []string
			for _, c := range cmd.Commands() {
				names = append(names, c.Name())
			}
			return command.Usagef("%q is neither a command nor a file; did you mean %q? `nsysq --help` lists the commands", args[0], human.Nearest(args[0], names))
		},
	}
	root.PersistentPreRunE = refuseCapture
	root.SetVersionTemplate("nsysq {{.Version}}\n")
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) { fmt.Fprint(cmd.OutOrStdout(), helpAt(cmd, render.DefaultWidth)) })
	root.SetFlagErrorFunc(flagError)
	for _, c := range command.All() {
		root.AddCommand(tableCommand(console, c))
	}
	root.AddCommand(documentCommands(console)...)
	root.AddCommand(demoCommand(), explainCommand(), manCommand())
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		cmd.Flags().SortFlags = false
		addCompletions(cmd)
	}
	return root
}

var unknownFlag = regexp.MustCompile(`^unknown flag: --(.*)`)

func flagError(cmd *cobra.Command, err error) error {
	if !cmd.HasParent() && cmd.Flags().NArg() > 0 { // the flag is unknown because the command is
		return cmd.RunE(cmd, cmd.Flags().Args())
	}
	if match := unknownFlag.FindStringSubmatch(err.Error()); match != nil {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		return command.Usagef("%w; did you mean --%s? `%s --help` lists the flags", err, human.Nearest(match[1], names), cmd.CommandPath())
	}
	return command.Usagef("%w", err)
}

func atMost(n int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > n {
			return command.Usagef("unexpected argument %q; the form is: nsysq %s", args[n], cmd.Use)
		}
		return nil
	}
}

var bareNumber = regexp.MustCompile(`^(--[a-z-]+=)?[\d.]+$`)

// normalise makes `nsysq FILE` a summary, and joins the two words of `--min 1 ms`.
func normalise(root *cobra.Command, args []string) (out []string) {
	for i, arg := range args {
		_, notUnit := human.ParseDuration("1" + arg)
		afterFlag := i > 0 && bareNumber.MatchString(args[i-1]) && (strings.HasPrefix(args[i-1], "--") || i > 1 && strings.HasPrefix(args[i-2], "--"))
		if _, missing := os.Stat(arg); afterFlag && notUnit == nil && missing != nil && !strings.ContainsAny(arg, "0123456789") {
			out[len(out)-1] += arg
		} else {
			out = append(out, arg)
		}
	}
	if len(out) > 0 && !slices.ContainsFunc(root.Commands(), func(c *cobra.Command) bool { return c.Name() == out[0] }) {
		if _, err := os.Stat(out[0]); err == nil || out[0] == "-" {
			return append([]string{"summary"}, out...)
		}
	}
	return out
}
