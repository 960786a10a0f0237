package main

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/files/input"
)

// normalise makes `nsysq FILE` a summary, and joins the two words of `--min 1 ms`.
func normalise(root *cobra.Command, args []string) []string {
	var words []string
	for i, arg := range args {
		if endsInFlagsNumber(args[:i]) && isUnit(arg) && !exists(arg) {
			words[len(words)-1] += arg
		} else {
			words = append(words, arg)
		}
	}
	if len(words) == 0 || slices.Contains(commandNames(root), words[0]) {
		return words
	}
	_, afterLabel, _ := strings.Cut(words[0], "=")
	labelled := exists(afterLabel) && !strings.HasPrefix(words[0], "-")
	if exists(words[0]) || labelled || words[0] == input.Stdin {
		return append([]string{"summary"}, words...)
	}
	return words
}

var (
	bareNumber     = regexp.MustCompile(`^[\d.]+$`)
	flagWithNumber = regexp.MustCompile(`^--[a-z-]+=[\d.]+$`)
)

// endsInFlagsNumber is true of words that end in `--min=1` or `--min 1`.
func endsInFlagsNumber(words []string) bool {
	last := len(words) - 1
	if last >= 0 && flagWithNumber.MatchString(words[last]) {
		return true
	}
	return last >= 1 && strings.HasPrefix(words[last-1], "--") && bareNumber.MatchString(words[last])
}

func isUnit(word string) bool {
	_, err := human.ParseDuration("1" + word)
	return err == nil && !strings.ContainsAny(word, "0123456789")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
