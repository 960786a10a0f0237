package explain

import (
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestAColumnIsFoundHoweverItIsTyped(t *testing.T) {
	for word, want := range map[string]string{
		"cpu_only_ns": `cpu_only_ns ("CPU only") in`,
		"CPU-only":    `cpu_only_ns ("CPU only") in`,
		"Holm p":      `p_adjusted ("Holm p") in compare`,
		"lost_ops":    "lost-ops (a warning)",
	} {
		text, err := Topic(word)
		testkit.Must(t, err)
		if !strings.HasPrefix(text, want) {
			t.Errorf("%s: %s", word, text)
		}
	}
	_, err := Topic("elapsd_ns")
	testkit.Fails(t, err, `did you mean "elapsed_ns"?`)
}
