package command

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session"
)

// Reading holds the flags that say how an export is read and what part of it counts.
type Reading struct {
	from, to, blockedAfter *flagtype.Value[int64]
	within                 string
	ignoredDomains         []string
	pids, devices          []int64
	scope                  *flagtype.Value[model.Scope]
	fold                   *flagtype.Value[framework.Fold]
	renames                []model.Rename
	stepRange              string
	anchor                 *flagtype.Value[*regexp.Regexp]
	skip                   *flagtype.Value[loop.Skip]

	nsys                string
	maxSize, maxName    *flagtype.Value[int64]
	maxEvents, maxDepth *flagtype.Value[int]
}

// NewReading declares the selection and input flags.
func NewReading(flags *pflag.FlagSet) *Reading {
	r := &Reading{}
	section(flags, SelectionSection, r.declareSelection)
	section(flags, InputSection, r.declareInput)
	return r
}

func (r *Reading) declareSelection(flags *pflag.FlagSet) {
	defaults := session.Defaults
	r.from = flagtype.Time(flags, "from", "start of the window, since the capture's start")
	r.to = flagtype.Time(flags, "to", "end of the window")
	flags.StringVar(&r.within, "within", "", "only what was launched inside this `RANGE` (name or domain:name)")
	flagtype.Repeatable(flags, "pid", "N", "only these processes", &r.pids, parseIDs)
	flagtype.Repeatable(flags, "device", "N", "only these GPUs", &r.devices, parseIDs)
	r.skip = flagtype.New(flags, "skip", "N|auto", "",
		"start at step N+1 of the loop, or after the steps that look like warm-up", parseSkip)
	flags.StringVar(&r.stepRange, "range", "", "the `RANGE` that starts each step; by default the loop is found")
	r.anchor = flagtype.Regexp(flags, "anchor", "or the name of the kernel that starts each step")
	flags.StringArrayVar(&r.ignoredDomains, "ignore-domain", nil,
		"leave out the ranges of the NVTX domain with this `NAME`; repeatable")
	r.scope = flagtype.Enum(flags, "scope", defaults.Scope, "whose launches a range owns", model.Scopes)
	r.fold = flagtype.Enum(flags, "fold", defaults.Fold, "what to cut from range names", framework.Folds)
	flagtype.Repeatable(flags, "rename", "REGEX=NAME", "give the ranges that match one name; repeatable",
		&r.renames, parseRename)
	r.blockedAfter = flagtype.Duration(flags, "blocked-after", defaults.BlockedAfter,
		"any CUDA call this long counts as waiting")
}

func (r *Reading) declareInput(flags *pflag.FlagSet) {
	limits := session.Defaults.Limits
	flags.StringVar(&r.nsys, "nsys", "", "`PATH` of your own nsys, to export a .nsys-rep")
	r.maxSize = flagtype.Size(flags, "max-size", limits.Bytes, "largest decompressed or piped export")
	r.maxEvents = flagtype.Count(flags, "max-events", limits.Events, "most events to load of an export", 1, math.MaxInt32)
	r.maxDepth = flagtype.Count(flags, "max-depth", limits.Depth, "deepest nesting of ranges", 1, math.MaxInt32)
	r.maxName = flagtype.Size(flags, "max-name", limits.NameBytes, "longest name")
}

func parseIDs(text string) ([]int64, error) {
	var ids []int64
	for word := range strings.SplitSeq(text, ",") {
		id, err := strconv.ParseInt(strings.TrimSpace(word), 10, 64)
		if err != nil {
			return nil, errors.New("write numbers with commas between them, such as 0,1")
		}
		ids = append(ids, id)
	}
	return ids, nil
}

func parseSkip(text string) (loop.Skip, error) {
	if strings.EqualFold(text, "auto") {
		return loop.Skip{Auto: true, Given: true}, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return loop.Skip{}, errors.New("write a number of steps, or auto")
	}
	return loop.Skip{N: n, Given: true}, nil
}

func parseRename(text string) ([]model.Rename, error) {
	pattern, name, err := parseNaming(text, `'layer\d+=layer'`)
	if err != nil {
		return nil, err
	}
	return []model.Rename{{Pattern: pattern, Name: name}}, nil
}

// parseNaming reads REGEX=NAME. It cuts at the last "=", since the expression may hold some.
func parseNaming(text, example string) (pattern *regexp.Regexp, name string, err error) {
	at := strings.LastIndex(text, "=")
	if at <= 0 {
		return nil, "", errors.New("write REGEX=NAME, such as " + example)
	}
	pattern, err = regexp.Compile(text[:at])
	return pattern, text[at+1:], err
}

// Settings are what the parsed flags say.
func (r *Reading) Settings() (session.Settings, error) {
	if r.from.Given && r.to.Given && r.from.Is >= r.to.Is {
		return session.Settings{}, diag.Usagef("--from %s is not before --to %s", r.from, r.to)
	}
	if r.stepRange != "" && r.anchor.Given {
		return session.Settings{}, diag.Usagef("--range and --anchor each choose the loop; give one")
	}
	selection := model.Selection{
		From:    r.from.Pointer(),
		To:      r.to.Pointer(),
		Within:  r.within,
		PIDs:    r.pids,
		Devices: r.devices,
	}
	return session.Settings{
		Options: model.Options{
			Scope:        r.scope.Is,
			BlockedAfter: r.blockedAfter.Is,
			Renames:      r.renames,
			Selection:    selection,
		},
		Fold:           r.fold.Is,
		IgnoredDomains: r.ignoredDomains,
		Steps:          loop.Options{Range: r.stepRange, Anchor: r.anchor.Is, Skip: r.skip.Is},
		ScopeGiven:     r.scope.Given,
		FoldGiven:      r.fold.Given,
		Selected:       r.describe(r.skip.Is),
		Part:           r.describe(loop.Skip{}),
		Nsys:           r.nsys,
		Limits: session.Limits{
			Bytes:     r.maxSize.Is,
			NameBytes: r.maxName.Is,
			Events:    r.maxEvents.Is,
			Depth:     r.maxDepth.Is,
		},
	}, nil
}

// RefuseIdleLoop is for a command in which the loop matters only to --skip and --per-step. Its whole answer could be
// taken for that of the range or kernel.
func RefuseIdleLoop(options loop.Options) error {
	if !options.Chosen() || options.Narrows() {
		return nil
	}
	name := "--range"
	if options.Anchor != nil {
		name = "--anchor"
	}
	return diag.Usagef("here %s only says what --skip counts; to see one range, use --within", name)
}

// wordList gathers the words for those flags that matter.
type wordList []string

func (w *wordList) addIf(matters bool, format string, args ...any) {
	if matters {
		*w = append(*w, fmt.Sprintf(format, args...))
	}
}

// describe says what is selected if those steps are skipped, or "" for everything.
func (r *Reading) describe(skip loop.Skip) string {
	var words wordList
	words.addIf(r.within != "", "within %s", r.within)
	words.addIf(r.from.Given, "from %s", r.from)
	words.addIf(r.to.Given, "to %s", r.to)
	words.addIf(len(r.pids) > 0, "pid %s", joinIDs(r.pids, " "))
	words.addIf(len(r.devices) > 0, "device %s", joinIDs(r.devices, " "))
	words.addIf(skip.Given && !skip.Auto, "from step %d", uint(skip.N)+1)
	words.addIf(skip.Auto, "after warm-up")
	for _, domain := range r.ignoredDomains {
		words = append(words, fmt.Sprintf("without domain %q", domain))
	}
	return strings.Join(words, " ")
}

// Canonical lists the flags that change an export's rows, a word each. Flags that mean the same give the same
// words, however they were written, and a default gives none.
func (r *Reading) Canonical() []string {
	defaults := session.Defaults
	sorted := func(ids []int64) string { return joinIDs(slices.Compact(slices.Sorted(slices.Values(ids))), ",") }
	var words wordList
	words.addIf(r.from.Given, "--from=%dns", r.from.Is)
	words.addIf(r.to.Given, "--to=%dns", r.to.Is)
	words.addIf(r.within != "", "--within=%s", r.within)
	words.addIf(len(r.pids) > 0, "--pid=%s", sorted(r.pids))
	words.addIf(len(r.devices) > 0, "--device=%s", sorted(r.devices))
	words.addIf(r.skip.Given && !r.skip.Is.Auto, "--skip=%d", r.skip.Is.N)
	words.addIf(r.skip.Is.Auto, "--skip=auto")
	words.addIf(r.stepRange != "", "--range=%s", r.stepRange)
	words.addIf(r.anchor.Given, "--anchor=%s", r.anchor)
	words.addIf(r.scope.Is != defaults.Scope, "--scope=%s", r.scope.Is)
	words.addIf(r.fold.Is != defaults.Fold, "--fold=%s", r.fold.Is)
	for _, domain := range slices.Compact(slices.Sorted(slices.Values(r.ignoredDomains))) {
		words = append(words, "--ignore-domain="+domain)
	}
	for _, rename := range r.renames { // their order matters
		words = append(words, fmt.Sprintf("--rename=%s=%s", rename.Pattern, rename.Name))
	}
	words.addIf(r.blockedAfter.Is != defaults.BlockedAfter, "--blocked-after=%dns", r.blockedAfter.Is)
	return words
}

func joinIDs(ids []int64, separator string) string {
	var words []string
	for _, id := range ids {
		words = append(words, strconv.FormatInt(id, 10))
	}
	return strings.Join(words, separator)
}
