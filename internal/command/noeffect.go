package command

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/base/human"
)

// A flag is never ignored in silence. Where the output could be taken for what the flag asks, the command
// refuses it. Anywhere else the answer stands, so that scripts keep working, and gets a note.

// NoEffect is the note for those of the named flags that the user gave. It is empty if there are none.
func NoEffect(flags *pflag.FlagSet, why string, names ...string) []string {
	var given []string
	for _, name := range names {
		if flags.Changed(name) {
			given = append(given, "--"+name)
		}
	}
	if len(given) == 0 {
		return nil
	}
	return []string{NoEffectOf(human.List(given, len(given)), why)}
}

// NoEffectOf words that note, for a flag or a manifest's key.
func NoEffectOf(what, why string) string { return what + " had no effect: " + why + "." }

// mootRule names flags that mean nothing to some commands, whatever the export holds.
type mootRule struct {
	commands, flags []string
	// The rule holds if each of with is given, and none of without. See given.
	with, without []string
	why           string
}

var (
	// ownershipFlags only matter where ranges do.
	ownershipFlags = []string{"scope", "fold", "rename"}

	mootRules = []mootRule{
		{commands: []string{"compare"}, flags: []string{"names"}, without: []string{"by=kernel"},
			why: "it spells the names of kernels, which only --by kernel compares"},
		{commands: []string{"compare"}, flags: []string{"metric"}, with: []string{"by=kernel", "metric=elapsed"},
			why: "kernels are compared by their duration"},
		{commands: []string{"compare", "sweep"}, flags: []string{"blocked-after"}, without: []string{"metric=cpu_only"},
			why: "of the metrics, only cpu_only depends on it"},
		{commands: []string{"kernels"}, flags: []string{"by"}, with: []string{"each"},
			why: "--each lists single launches, each with its range"},
		{commands: []string{"util"}, flags: []string{"windows"}, with: []string{"window"},
			why: "--window sets their length"},
		{commands: []string{"idle"}, flags: []string{"min"}, with: []string{"gpu-min", "cpu-min"},
			why: "--gpu-min and --cpu-min both replace it"},
		{commands: []string{"ranges"}, flags: []string{"range"}, with: []string{"skip=0"},
			why: "it only says what --skip counts; to see one range, use --within or --name"},
		{commands: []string{"sql"}, flags: []string{"show", "file"}, with: []string{"list"},
			why: "--list only lists the named queries"},
		{commands: []string{"sql"}, flags: []string{"file"}, with: []string{"show"}, without: []string{"list"},
			why: "--show only prints a named query"},
		{commands: []string{"kernels", "transfers", "util", "memory", "lines", "stats", "methods"},
			flags: []string{"blocked-after"}, why: "nothing here counts the CPU's waits"},
		{commands: []string{"calls"}, flags: []string{"blocked-after"}, with: []string{"os"},
			why: "it applies to CUDA calls"},
		{commands: []string{"util", "calls"}, flags: ownershipFlags, without: []string{"within"},
			why: "ranges play no part here without --within"},
		{commands: []string{"kernels"}, flags: ownershipFlags, without: []string{"within", "by", "each"},
			why: "ranges play no part here without --by range, --each or --within"},
	}
)

// given reports whether the user gave a flag, written "name", or gave it a value, written "name=value".
func given(flags *pflag.FlagSet, setting string) bool {
	name, wanted, hasValue := strings.Cut(setting, "=")
	if !flags.Changed(name) {
		return false
	}
	flag := flags.Lookup(name)
	value := strings.TrimSpace(flag.Value.String())
	if hasValue {
		return strings.EqualFold(value, wanted)
	}
	return flag.Value.Type() != "bool" || value == "true"
}

// mootFlags has a note for each rule that a command's flags meet.
func mootFlags(command string, flags *pflag.FlagSet) (notes []string) {
	isGiven := func(setting string) bool { return given(flags, setting) }
	isMissing := func(setting string) bool { return !given(flags, setting) }
	for _, rule := range mootRules {
		holds := !slices.ContainsFunc(rule.with, isMissing) && !slices.ContainsFunc(rule.without, isGiven)
		if holds && slices.Contains(rule.commands, command) {
			notes = append(notes, NoEffect(flags, rule.why, rule.flags...)...)
		}
	}
	return notes
}
