// Package explain answers `nsysq explain`: columns from their declarations, the rest from topics.txt.
package explain

import (
	_ "embed" // for topics.txt
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/table"
)

//go:embed topics.txt
var topics string

// sections maps each key of a "== key..." line to the text under it. A warning's key is "warning CODE".
func sections() map[string]string {
	all := map[string]string{}
	for _, section := range strings.Split("\n"+strings.ReplaceAll(topics, "\r\n", "\n"), "\n== ")[1:] {
		heading, body, _ := strings.Cut(section, "\n")
		keys := strings.Fields(heading)
		if keys[0] == "warning" {
			keys = []string{heading}
		}
		for _, key := range keys {
			all[key] = strings.TrimRight(body, "\n") + "\n"
		}
	}
	return all
}

// Warnings maps each warning's code to its description.
func Warnings() map[string]string {
	warnings := map[string]string{}
	for key, body := range sections() {
		if code, ok := strings.CutPrefix(key, "warning "); ok {
			warnings[code] = body
		}
	}
	return warnings
}

// use is a column and the tables that declare it alike.
type use struct {
	table.Column
	places []string
}

func columns() map[string][]use {
	uses := map[string][]use{}
	for _, c := range command.All() {
		for _, t := range c.Tables {
			for _, column := range t.Columns {
				list, place := uses[column.Name], c.Name
				if t.Name != c.Name {
					place += "/" + t.Name
				}
				if i := slices.IndexFunc(list, func(u use) bool { return u.Doc == column.Doc }); i < 0 {
					uses[column.Name] = append(list, use{column, []string{place}})
				} else if !slices.Contains(list[i].places, place) {
					list[i].places = append(list[i].places, place)
				}
			}
		}
	}
	uses[table.Source.Name] = append(uses[table.Source.Name], use{table.Source, []string{"any command, with several exports"}})
	return uses
}

// Names lists what can be explained.
func Names() []string {
	return append(slices.Sorted(maps.Keys(columns())), slices.Sorted(maps.Keys(Warnings()))...)
}

func wrapped(text string) string {
	return "  " + strings.Join(render.Wrap(text, render.DefaultWidth-2, ""), "\n  ") + "\n"
}

// Topic explains a column, by its name or its title, or a warning. With "", it answers the usual questions.
func Topic(word string) (string, error) {
	all, warnings := columns(), Warnings()
	word = strings.TrimSpace(word)
	if word == "" {
		return sections()["questions"], nil
	}
	if word == "list" {
		return "Columns:\n" + wrapped(strings.Join(slices.Sorted(maps.Keys(all)), ", ")) + "\nWarnings:\n" + wrapped(strings.Join(slices.Sorted(maps.Keys(warnings)), ", ")), nil
	}
	key := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(word))
	var names []string
	for name, uses := range all {
		if name == word || slices.Contains([]string{key, key + "_ns", key + "_pct", key + "_bytes"}, name) {
			names = append(names, name)
		} else if slices.ContainsFunc(uses, func(u use) bool { return strings.EqualFold(u.Title, word) }) && all[key] == nil && all[key+"_ns"] == nil {
			names = append(names, name)
		}
	}
	var parts []string
	if code := strings.ReplaceAll(key, "_", "-"); warnings[code] != "" {
		parts = append(parts, fmt.Sprintf("%s (a warning)\n\n%s", code, warnings[code]))
	}
	for _, name := range slices.Sorted(slices.Values(names)) {
		parts = append(parts, column(name, all[name]))
	}
	if len(parts) == 0 {
		return "", command.Usagef("%q is no column or warning; did you mean %q? `nsysq explain list` lists them", word, human.Nearest(key, Names()))
	}
	return strings.Join(parts, "\n"), nil
}

func column(name string, uses []use) string {
	var parts []string
	for i, u := range uses {
		text := fmt.Sprintf("%s (%q) in %s\n%s", name, u.Title, human.List(u.places, 3), wrapped(u.Doc))
		if u.Unknown != "" {
			text += wrapped("Unknown (n/a, null) if " + u.Unknown + ".")
		}
		if drawing := sections()[name]; drawing != "" && i == 0 {
			text += "\n" + drawing
			if name == "cause" {
				text += command.CauseList()
			}
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "\n")
}
