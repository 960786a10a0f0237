package paper

import (
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestSharedEndsDoNotOverlap(t *testing.T) {
	prefix, suffix := sharedEnds([]string{"job-1.sqlite", "job-11.sqlite"})
	testkit.Equal(t, []string{"job-1", ".sqlite"}, []string{prefix, suffix})
	prefix, suffix = sharedEnds([]string{"é.sqlite", "è.sqlite"})
	testkit.Equal(t, []string{"", ".sqlite"}, []string{prefix, suffix})
}

func TestKeysAreDistinctAndTheBaselineIsFirst(t *testing.T) {
	captures := []foundCapture{{Key: "a b"}, {Key: "A?B"}, {Key: "bold"}, {Key: "run_old"}, {Key: "日本"}}
	giveKeys(captures)
	var keys []string
	for _, c := range captures {
		keys = append(keys, c.Key)
	}
	testkit.Equal(t, []string{"run_old", "a_b", "A_B_", "bold", "capture"}, keys)
}
