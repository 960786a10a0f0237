package session

import (
	"os"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestAnExportTooLargeForTheMachineIsAnnounced(t *testing.T) {
	var said []string
	s := &Session{Context: t.Context(), Settings: Defaults, Notice: func(text string) { said = append(said, text) }}
	path := testkit.Export(t, "kernel 0 10")
	export, err := s.Open(path)
	testkit.Must(t, err)
	defer export.Close()
	stat, err := os.Stat(path)
	testkit.Must(t, err)
	half := uint64(stat.Size() / 2)
	for _, machine := range []uint64{0, half, half - 1} {
		s.noticeIfTooLarge(export, path, machine)
	}
	testkit.Equal(t, 1, len(said))
	testkit.Equal(t, true, strings.Contains(said[0], "With --from and --to"))
}
