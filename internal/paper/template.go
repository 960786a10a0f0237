package paper

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/analysis/steps"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/files/input"
)

// quote writes text as a TOML string.
func quote(text string) string {
	line, _ := toml.Marshal(map[string]string{"k": strings.ToValidUTF8(text, "?")}) // a string always encodes
	return strings.TrimSpace(strings.TrimPrefix(string(line), "k = "))
}

var notKey = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// Template writes a commented manifest for the exports in a folder. What it asks for builds as it is.
func Template(folder string, env Environment) (string, error) {
	paths, err := input.InFolder(folder)
	if err != nil {
		return "", err
	}
	if len(paths) == 0 {
		return "", fmt.Errorf("folder %s holds no export; put yours there first, or try `nsysq demo`", folder)
	}
	s := &command.Session{Context: env.Context, Reading: command.NewReading(pflag.NewFlagSet("", pflag.ContinueOnError)), Notice: env.Notice, Progress: env.Progress}
	c, err := s.Load(paths[0], command.Needs{})
	if err != nil {
		return "", err
	}
	var b strings.Builder
	fmt.Fprintf(&b, "# `nsysq paper` builds what this file names, and `nsysq paper --check` says whether that is stale.\nversion = %d\noutput = \"generated\"\n\n", FormatVersion)
	b.WriteString("# Names for your exports. A folder or a pattern stands for repeated runs.\n[captures]\n")
	var keys []string
	for _, path := range paths {
		stem, _, _ := strings.Cut(filepath.Base(path), ".")
		key := cmp.Or(strings.Trim(notKey.ReplaceAllString(stem, "_"), "_"), "capture")
		for slices.Contains(keys, key) {
			key += "_"
		}
		keys = append(keys, key)
		fmt.Fprintf(&b, "%s = %s\n", key, quote(filepath.Base(path)))
	}
	step, repeats := "step", false
	if names := steps.Outermost(c.Model); len(names) > 0 {
		step, repeats = c.Names[names[0]].String(), true
	}
	section := func(enabled bool, comment, body string) {
		body = strings.NewReplacer("FIRST", quote(keys[0]), "LAST", quote(keys[len(keys)-1]), "STEP", quote(step)).Replace(body)
		if !enabled {
			body = "# " + strings.ReplaceAll(body, "\n", "\n# ")
		}
		fmt.Fprintf(&b, "\n# %s\n%s\n", comment, body)
	}
	section(true, "The methods text, in methods.tex. Add what an export cannot know.", "[methods]\n# facts = { seed = \"0\", PyTorch = \"2.5.1\" }")
	section(true, "A table is any command with its flags. This one becomes ranges.tex; format = \"typst\" makes ranges.typ.",
		"[[table]]\nname = \"ranges\"\ncommand = \"ranges\"\ncaptures = [FIRST]\nflags = [\"--top\", \"10\"]\ncaption = \"Time by range.\"\nlabel = \"tab:ranges\"")
	section(repeats, "Medians and intervals over the steps, without the warm-up.",
		"[[table]]\nname = \"steps\"\ncommand = \"steps\"\ncaptures = [FIRST]\nflags = [\"--range\", STEP, \"--skip\", \"auto\", \"--table\", \"summary\"]\ncaption = \"Time per step.\"")
	section(false, "The second capture against the first.", "[[table]]\nname = \"compare\"\ncommand = \"compare\"\ncaptures = [FIRST, LAST]\nflags = [\"--skip\", \"auto\"]")
	section(repeats, "A figure is any kind that `nsysq plot --help` lists. This one becomes steps.pdf.",
		"[[figure]]\nname = \"steps\"\nkind = \"steps\"\ncaptures = [FIRST]\nflags = [\"--range\", STEP, \"--skip\", \"auto\"]\nwidth = \"single\"")
	section(repeats, "A number is one cell, as a macro in numbers.tex: write \\StepTime{} in your prose.",
		"[[number]]\nname = \"StepTime\"\ncommand = \"steps\"\ncaptures = [FIRST]\nflags = [\"--range\", STEP, \"--skip\", \"auto\"]\ntable = \"summary\"\n"+
			"where = { metric = \""+map[bool]string{true: "elapsed", false: "wall"}[c.HasOps()]+"\" }\ncolumn = \"median_ns\"\nunit = \"ms\"\ndigits = 2")
	return b.String(), nil
}
