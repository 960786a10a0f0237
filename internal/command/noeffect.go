package command

import (
	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
)

// A flag is never ignored in silence. Where the output could be taken for what the flag asks, the command
// refuses it. Anywhere else the answer stands, so that scripts keep working, and gets a note.

// NoEffect is the note for those of the named flags that the user gave. It is empty if there are none.
func NoEffect(flags *pflag.FlagSet, why string, names ...string) diag.List {
	var given []string
	for _, name := range names {
		if flags.Lookup(name) == nil {
			panic("no flag --" + name + " to note as without effect")
		}
		if flags.Changed(name) {
			given = append(given, "--"+name)
		}
	}
	if len(given) == 0 {
		return nil
	}
	return diag.List{diag.NoEffectOf(human.List(given, len(given)), why)}
}

// Flags is a command's flags, and the cases in which some of them mean nothing.
type Flags struct {
	*pflag.FlagSet
	unused  []unusedFlags
	perStep bool
}

type unusedFlags struct {
	names []string
	when  func() bool
	why   string
}

// unusedWhen says that some flags have no effect under a condition, whatever the export holds.
func (f *Flags) unusedWhen(when func() bool, why string, names ...string) {
	f.unused = append(f.unused, unusedFlags{names: names, when: when, why: why})
}

func (f *Flags) unusedNotes() diag.List {
	var notes diag.List
	for _, u := range f.unused {
		if u.when() {
			notes.Add(NoEffect(f.FlagSet, u.why, u.names...)...)
		}
	}
	return notes
}

// countsNoWaits is for a command to which --blocked-after never matters.
func (f *Flags) countsNoWaits() {
	f.unusedWhen(func() bool { return true }, "nothing here counts the CPU's waits", "blocked-after")
}

// rangesUnusedWhen is for a command in which ranges may play no part. They always do with --within,
// and their names do in finding the loop.
func (f *Flags) rangesUnusedWhen(when func() bool, why string) {
	unused := func() bool { return when() && !f.Changed("within") }
	findsLoop := func() bool { return f.Changed("skip") || f.perStep }
	f.unusedWhen(func() bool { return unused() && !findsLoop() }, why, "scope", "fold", "rename", "ignore-domain")
	f.unusedWhen(func() bool { return unused() && findsLoop() }, why, "scope")
}

// usesNoRanges is for a command in which only --within gives them one.
func (f *Flags) usesNoRanges() {
	f.rangesUnusedWhen(func() bool { return true }, "ranges play no part here without --within")
}
