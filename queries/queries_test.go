package queries_test

import (
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/queries"
)

func TestEveryQueryBeginsWithASentence(t *testing.T) {
	all := queries.All()
	if len(all) == 0 {
		t.Fatal("there are no queries")
	}
	for _, query := range all {
		if !strings.HasPrefix(query.SQL, "-- "+query.Summary) || !strings.HasSuffix(query.Summary, ".") {
			t.Errorf("%s has the summary %q", query.Name, query.Summary)
		}
	}
}

func TestFindTakesOnlyBareNames(t *testing.T) {
	for _, name := range []string{"", "stream", "streams.sql"} {
		if query, found := queries.Find(name); found {
			t.Errorf("%q finds %s", name, query.Name)
		}
	}
}

// The range is nested in itself and launches only the first kernel, which runs after it has ended.
func TestRawRangeKernelsCountsAKernelOnce(t *testing.T) {
	db, err := sqlite.OpenImmutable(testkit.Export(t, `
		range step 0 10
		range step 1 9
		call cudaLaunchKernel 2 3 id=1
		call cudaLaunchKernel 10 11 id=2
		kernel 20 25 id=1
		kernel 30 37 id=2`))
	testkit.Must(t, err)
	defer db.Close()
	query, _ := queries.Find("raw-range-kernels")
	var name string
	var total int64
	testkit.Must(t, db.QueryRow(query.SQL).Scan(&name, &total))
	if name != "step" || total != 5000 {
		t.Errorf("%s has %d ns, want step with 5000", name, total)
	}
}
