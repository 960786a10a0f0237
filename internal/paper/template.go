package paper

import (
	"cmp"
	_ "embed" // for template.toml
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/pelletier/go-toml/v2"

	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/loop"
	"github.com/nsysq/nsysq/internal/session"
)

//go:embed template.toml
var templateText string

// blanks are what template.toml is filled in with.
type blanks struct {
	Version  int
	Captures []namedCapture
	// First and Last are keys of captures.
	First, Last string
	// Step is the range that starts each step, or "" if a kernel does.
	Step string
	// Off makes comments of the items that need steps, where there are none.
	Off string
}

type namedCapture struct{ Key, File string }

// Template writes a commented manifest for the exports in a folder. What it asks for builds as it is.
func Template(folder string, env Environment) (string, error) {
	paths, err := input.InFolder(folder)
	if err != nil {
		return "", err
	}
	if len(paths) == 0 {
		return "", fmt.Errorf("folder %s holds no export; put yours there first, or try `nsysq demo`", folder)
	}
	first, err := env.newSession(session.Defaults).Load(paths[0], session.Needs{Parts: loop.Parts})
	if err != nil {
		return "", err
	}
	b := blanks{Version: FormatVersion, Captures: nameCaptures(paths), Step: "step", Off: "# "}
	b.First = b.Captures[0].Key
	b.Last = b.Captures[len(paths)-1].Key
	if l, err := first.Loop(); err == nil && l.TimedSteps() > 0 {
		b.Step = l.Label.String()
		b.Off = ""
		if l.Kind != loop.OfRange {
			b.Step = ""
		}
	}
	return b.fillIn()
}

func (b blanks) fillIn() (string, error) {
	text := strings.ReplaceAll(templateText, "\r\n", "\n") // however git checked it out
	layout, err := template.New("manifest").Funcs(template.FuncMap{"quote": quote}).Parse(text)
	if err != nil {
		return "", err
	}
	var manifest strings.Builder
	err = layout.Execute(&manifest, b)
	return manifest.String(), err
}

var notInKey = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// nameCaptures gives each export a key of its own that needs no quotes.
func nameCaptures(paths []string) []namedCapture {
	var captures []namedCapture
	for _, path := range paths {
		file := filepath.Base(path)
		stem, _, _ := strings.Cut(file, ".")
		key := cmp.Or(strings.Trim(notInKey.ReplaceAllString(stem, "_"), "_"), "capture")
		for slices.ContainsFunc(captures, func(c namedCapture) bool { return c.Key == key }) {
			key += "_"
		}
		captures = append(captures, namedCapture{key, file})
	}
	return captures
}

// quote writes text as a TOML string.
func quote(text string) string {
	line, _ := toml.Marshal(map[string]string{"k": strings.ToValidUTF8(text, "?")}) // a string always encodes
	return strings.TrimSpace(strings.TrimPrefix(string(line), "k = "))
}
