package answer

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/nsysq/nsysq/fixtures"
	"github.com/nsysq/nsysq/internal/analysis/ranks"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/testkit"
)

// BenchmarkRanks reads and joins a job of 100 steps with one straggler, an export for each rank.
func BenchmarkRanks(b *testing.B) {
	for _, count := range []int{26, 256} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			folder := b.TempDir()
			var names []string
			for rank := range count {
				training := fixtures.Training{Steps: 100, Ranks: count, Rank: rank, ExtraLoad: map[int]int64{3: 3e6}}
				names = append(names, filepath.Join(folder, fmt.Sprintf("rank%d.sqlite", rank)))
				testkit.Must(b, training.Write(names[rank]))
			}
			for b.Loop() {
				s := &session.Session{Context: b.Context(), Settings: session.Defaults}
				result, err := Ranks{Options: ranks.Defaults}.Of(s, names, session.DefaultBatch)
				testkit.Must(b, err)
				testkit.Equal(b, 1, result.Table("stragglers").Len)
			}
		})
	}
}
