// Package explain answers `nsysq explain`: columns from their declarations, the rest from topics.txt.
package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/idle"
	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/render"
)

// Names lists what can be explained.
func Names() []string { return append(sortedKeys(columnUses()), sortedKeys(Warnings())...) }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// Topic explains a column, by its name or its title, or a warning. With "", it answers the usual questions.
func Topic(word string) (string, error) {
	word = strings.TrimSpace(word)
	switch word {
	case "":
		return topics()["questions"], nil
	case "list":
		return "Columns:\n" + paragraph(strings.Join(sortedKeys(columnUses()), ", ")) +
			"\nWarnings:\n" + paragraph(strings.Join(sortedKeys(Warnings()), ", ")), nil
	}
	key := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(word))
	var parts []string
	code := strings.ReplaceAll(key, "_", "-")
	if text, found := Warnings()[code]; found {
		parts = append(parts, fmt.Sprintf("%s (a warning)\n\n%s", code, text))
	}
	for _, name := range columnsMeant(word, key) {
		parts = append(parts, explainColumn(name))
	}
	if len(parts) == 0 {
		return "", diag.Usagef("%q is no column or warning; did you mean %q? `nsysq explain list` lists them",
			word, human.Nearest(key, Names()))
	}
	return strings.Join(parts, "\n"), nil
}

// columnsMeant lists those that have the word as their name, with or without a unit. A title counts too,
// unless the word is plainly a name. The key is the word as a column's name would spell it.
func columnsMeant(word, key string) []string {
	all := columnUses()
	spellings := []string{word, key, key + "_ns", key + "_pct", key + "_bytes"}
	isName := all[key] != nil || all[key+"_ns"] != nil
	hasTitle := func(u use) bool { return strings.EqualFold(u.Title, word) }
	return slices.DeleteFunc(sortedKeys(all), func(name string) bool {
		return !slices.Contains(spellings, name) && (isName || !slices.ContainsFunc(all[name], hasTitle))
	})
}

// explainColumn gives each meaning that a name has, and after the first whatever topics.txt adds.
func explainColumn(name string) string {
	var parts []string
	for _, u := range columnUses()[name] {
		text := fmt.Sprintf("%s (%q) in %s\n%s", name, u.Title, human.List(u.places, 3), paragraph(u.Doc))
		if u.Unknown != "" {
			text += paragraph("Unknown (n/a, null) if " + u.Unknown + ".")
		}
		parts = append(parts, text)
	}
	if drawing := topics()[name]; drawing != "" {
		parts[0] += "\n" + drawing
	}
	if name == "cause" {
		parts[0] += listCauses()
	}
	return strings.Join(parts, "\n")
}

func paragraph(text string) string {
	const indent = "  "
	lines := render.Wrap(text, render.DefaultWidth-len(indent), "")
	return indent + strings.Join(lines, "\n"+indent) + "\n"
}

// listCauses defines the causes of idle time, a line or two each.
func listCauses() string {
	const docColumn = 14
	var list strings.Builder
	for _, cause := range idle.BlameOrder {
		lines := render.Wrap(answer.CauseDoc(cause), render.DefaultWidth-docColumn, strings.Repeat(" ", docColumn))
		fmt.Fprintf(&list, "%-*s%s\n", docColumn, "    "+cause.String(), strings.Join(lines, "\n"))
	}
	return list.String()
}
