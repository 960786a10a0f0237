package transfers

import (
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
)

func TestABatchCountsEachOfItsCopies(t *testing.T) {
	m := modeltest.Of(t, "memcpy 0 10 bytes=8000\nmemcpy 10 20 bytes=500",
		"ALTER TABLE CUPTI_ACTIVITY_KIND_MEMCPY ADD COLUMN copyCount",
		"UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET copyCount = 8 WHERE bytes = 8000")
	if got := Summarise(m); len(got) != 1 || got[0].Count != 9 || got[0].Bytes != 8500 {
		t.Errorf("%+v", got)
	}
}
