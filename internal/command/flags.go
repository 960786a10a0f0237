package command

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/nvtx"
)

// Section is the annotation of a flag that many commands share: the heading that help lists it under.
const Section = "section"

// The sections of shared flags.
const (
	SelectionSection = "Selection"
	OutputSection    = "Output"
	InputSection     = "Input"
)

// section declares flags under a heading.
func section(flags *pflag.FlagSet, heading string, declare func(*pflag.FlagSet)) {
	own := pflag.NewFlagSet(heading, pflag.ContinueOnError)
	own.SortFlags = false
	declare(own)
	own.VisitAll(func(f *pflag.Flag) {
		if f.Annotations == nil {
			f.Annotations = map[string][]string{}
		}
		f.Annotations[Section] = []string{heading}
		flags.AddFlag(f)
	})
}

// Reading holds the flags that say how an export is read and what part of it counts.
type Reading struct {
	from, to, blockedAfter *flagtype.Value[int64]
	scope, fold            *flagtype.Value[string]
	within, nsys           string
	pids, devices          []int64
	renames                []model.Rename
	maxSize, maxName       *flagtype.Value[int64]
	maxEvents, maxDepth    *flagtype.Value[int]
}

// NewReading declares the selection and input flags.
func NewReading(flags *pflag.FlagSet) *Reading {
	r := &Reading{}
	section(flags, SelectionSection, func(flags *pflag.FlagSet) {
		r.from = flagtype.Time(flags, "from", "start of the window, since the capture's start")
		r.to = flagtype.Time(flags, "to", "end of the window")
		flags.StringVar(&r.within, "within", "", "only what was launched inside this `RANGE` (name or domain:name)")
		flagtype.New(flags, "pid", "N", "", "only these processes", idsInto(&r.pids))
		flagtype.New(flags, "device", "N", "", "only these GPUs", idsInto(&r.devices))
		r.scope = flagtype.Choice(flags, "scope", "auto", "whose launches a range owns", "auto", "thread", "process")
		r.fold = flagtype.Choice(flags, "fold", "suffixes", "what to cut from range names", "suffixes", "numbers", "none")
		flagtype.New(flags, "rename", "REGEX=NAME", "", "give the ranges that match one name; repeatable", r.addRename)
		r.blockedAfter = flagtype.Duration(flags, "blocked-after", "100us", "any CUDA call this long counts as waiting")
	})
	section(flags, InputSection, func(flags *pflag.FlagSet) {
		flags.StringVar(&r.nsys, "nsys", "", "`PATH` of your own nsys, to export a .nsys-rep")
		r.maxSize = flagtype.Size(flags, "max-size", "200GB", "largest decompressed or piped export")
		r.maxEvents = flagtype.Count(flags, "max-events", "1000000000", "most events in an export", 1, math.MaxInt32)
		r.maxDepth = flagtype.Count(flags, "max-depth", "1000000", "deepest nesting of ranges", 1, math.MaxInt32)
		r.maxName = flagtype.Size(flags, "max-name", "1MB", "longest name")
	})
	return r
}

func idsInto(ids *[]int64) func(string) (bool, error) {
	return func(text string) (bool, error) {
		for word := range strings.SplitSeq(text, ",") {
			id, err := strconv.ParseInt(strings.TrimSpace(word), 10, 64)
			if err != nil {
				return false, fmt.Errorf("write numbers with commas between them, such as 0,1")
			}
			*ids = append(*ids, id)
		}
		return true, nil
	}
}

func (r *Reading) addRename(text string) (bool, error) {
	at := strings.LastIndex(text, "=")
	if at <= 0 {
		return false, fmt.Errorf(`write REGEX=NAME, such as 'layer\d+=layer'`)
	}
	pattern, err := regexp.Compile(text[:at])
	if err == nil {
		r.renames = append(r.renames, model.Rename{Pattern: pattern, Name: text[at+1:]})
	}
	return true, err
}

func (r *Reading) check() error {
	if r.from.Given && r.to.Given && r.from.Is >= r.to.Is {
		return Usagef("--from %s is not before --to %s", r.from, r.to)
	}
	return nil
}

// folder is the function that --fold names, or nil.
func (r *Reading) folder() func([]byte) []byte {
	return map[string]func([]byte) []byte{"suffixes": nvtx.FoldSuffixes, "numbers": nvtx.FoldNumbers}[r.fold.Is]
}

func (r *Reading) modelOptions() model.Options {
	scope := slices.Index([]string{model.Auto.String(), model.Thread.String(), model.Process.String()}, r.scope.Is)
	// Every call that lasts at all is at least 1 ns, and 0 would ask the model for its default.
	return model.Options{Scope: model.Scope(scope), BlockedAfter: max(r.blockedAfter.Is, 1), Renames: r.renames,
		Selection: model.Selection{From: r.from.Pointer(), To: r.to.Pointer(), Within: r.within, PIDs: r.pids, Devices: r.devices}}
}

// Canonical lists the flags that change an export's rows, a word each. Flags that mean the same give the same
// words, however they were written, and a default gives none.
func (r *Reading) Canonical() (words []string) {
	add := func(differs bool, format string, values ...any) {
		if differs {
			words = append(words, fmt.Sprintf(format, values...))
		}
	}
	add(r.from.Given, "--from=%dns", r.from.Is)
	add(r.to.Given, "--to=%dns", r.to.Is)
	add(r.within != "", "--within=%s", r.within)
	add(len(r.pids) > 0, "--pid=%s", idList(r.pids))
	add(len(r.devices) > 0, "--device=%s", idList(r.devices))
	defaults := NewReading(pflag.NewFlagSet("defaults", pflag.ContinueOnError))
	add(r.scope.Is != defaults.scope.Is, "--scope=%s", r.scope.Is)
	add(r.fold.Is != defaults.fold.Is, "--fold=%s", r.fold.Is)
	for _, rename := range r.renames { // their order matters
		add(true, "--rename=%s=%s", rename.Pattern, rename.Name)
	}
	add(r.blockedAfter.Is != defaults.blockedAfter.Is, "--blocked-after=%dns", r.blockedAfter.Is)
	return words
}

func idList(ids []int64) string {
	var words []string
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		words = append(words, strconv.FormatInt(id, 10))
	}
	return strings.Join(words, ",")
}

// describe says what is selected, or "" for everything.
func (r *Reading) describe() string {
	var parts []string
	add := func(given bool, format string, value any) {
		if given {
			parts = append(parts, fmt.Sprintf(format, value))
		}
	}
	add(r.within != "", "within %s", r.within)
	add(r.from.Given, "from %s", r.from)
	add(r.to.Given, "to %s", r.to)
	add(len(r.pids) > 0, "pid %s", strings.Trim(fmt.Sprint(r.pids), "[]"))
	add(len(r.devices) > 0, "device %s", strings.Trim(fmt.Sprint(r.devices), "[]"))
	return strings.Join(parts, " ")
}
