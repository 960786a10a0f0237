package trace

import (
	"fmt"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

// The rows fill two parts. Each says its name by its start, the later names repeat, and marks leave gaps to close.
func TestEveryRangeKeepsItsNameAmongMany(t *testing.T) {
	const rows, names = 120_000, manyKeys + 9000
	path := testkit.Export(t, "range first 0 1")
	testkit.Edit(t, path, "DELETE FROM NVTX_EVENTS", fmt.Sprintf(`
		WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < %d)
		INSERT INTO NVTX_EVENTS (start, "end", eventType, globalTid, domainId, text)
		SELECT i, i + 1, iif(i %% 100 = 0, %d, %d), 1 << 24, i %% 1000 = 1, 'operator ' || (i %% %d) FROM n`,
		rows, eventMark, eventPushPop, names))
	loaded, err := Read(t.Context(), path, Options{})
	testkit.Must(t, err)
	same(t, rows-rows/100, len(loaded.Ranges))
	distinct := map[Label]bool{}
	for _, r := range loaded.Ranges {
		want := Label{Name: fmt.Sprint("operator ", r.Start%names)}
		if r.Start%1000 == 1 {
			want.Domain = "domain 1"
		}
		if got := loaded.Labels[r.Label]; got != want {
			t.Fatalf("the range at %d is %v", r.Start, got)
		}
		distinct[want] = true
	}
	same(t, len(distinct), len(loaded.Labels))
}
