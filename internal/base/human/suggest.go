package human

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Choose checks a word against the choices, and suggests one if it is not among them.
func Choose(what, word string, choices []string) error {
	if slices.Contains(choices, word) {
		return nil
	}
	return fmt.Errorf("no %s %q; did you mean %q? There are: %s",
		what, word, Nearest(word, choices), strings.Join(choices, ", "))
}

// Nearest is the candidate most like word, or "" if there is none. Of equally near ones, it is the least.
func Nearest(word string, candidates []string) string {
	word = strings.ToLower(Clip(word))
	best := ""
	least := math.MaxInt
	for _, candidate := range candidates {
		d := distance(word, strings.ToLower(Clip(candidate)))
		if d < least || (d == least && candidate < best) {
			best = candidate
			least = d
		}
	}
	return best
}

// slip is the distance of one wrong, missing or extra letter. It is more than 1 to leave room for fractions.
const slip = 4

// distance says how unlikely it is that someone who typed word meant candidate.
func distance(word, candidate string) int {
	d := slip * levenshtein.ComputeDistance(word, candidate)
	if isAnagram(word, candidate) {
		d /= 2 // swapped letters are one slip, not two
	}
	if strings.Contains(candidate, word) {
		// Typing only a part is one slip, and a little more for what was left out.
		const discount = 16
		d = min(d, slip+d/discount)
	}
	return d
}

func isAnagram(a, b string) bool {
	return len(a) == len(b) && slices.Equal(sortedBytes(a), sortedBytes(b))
}

func sortedBytes(word string) []byte {
	letters := []byte(word)
	slices.Sort(letters)
	return letters
}
