package diag_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/model/modeltest"
)

const healthy = `range step 0 10
	call cudaLaunchKernel 1 2 id=1
	kernel 3 4 id=1
	call cudaMemcpyBatchAsync 5 6 id=2
	memcpy 7 8 id=2`

func messages(m *model.Model) map[string]string {
	byCode := map[string]string{}
	for _, w := range slices.Concat(diag.Warnings(m), diag.RangeWarnings(m)) {
		byCode[string(w.Code)] = w.Message
	}
	return byCode
}

func TestNoWarningBlamesTheProgramForAnUnreadTable(t *testing.T) {
	for table, code := range map[string]string{
		"NVTX_EVENTS":                 "no-ranges",
		"CUPTI_ACTIVITY_KIND_KERNEL":  "lost-ops",
		"CUPTI_ACTIVITY_KIND_RUNTIME": "no-launch",
	} {
		got := messages(modeltest.Of(t, healthy, "ALTER TABLE "+table+" RENAME TO "+table+"_V2"))
		if len(got) != 2 || !strings.Contains(got[code], "may be in table "+table+"_V2") {
			t.Errorf("%s: %q", table, got)
		}
		for _, advice := range []string{"nvtxRangePush", "Synchronise", "start the capture"} {
			if strings.Contains(got[code], advice) {
				t.Errorf("%s: %q", table, got[code])
			}
		}
	}
}

func TestRecordsThatAreNotUsedAreNamed(t *testing.T) {
	const callbacks = "CUPTI_ACTIVITY_KIND_GRAPH_HOST_NODE_AND_HOST_LAUNCH"
	for edit, want := range map[string]string{
		"CREATE TABLE CUPTI_ACTIVITY_KIND_JIT AS SELECT 1 AS start":             "jit",
		"CREATE TABLE CUPTI_ACTIVITY_KIND_JIT (start)":                          "",
		"CREATE TABLE " + callbacks + " AS SELECT 1 AS start":                   "host-callbacks",
		"ALTER TABLE CUPTI_ACTIVITY_KIND_MEMCPY ADD COLUMN copyCount DEFAULT 8": "batched-copies",
		"ALTER TABLE CUPTI_ACTIVITY_KIND_MEMCPY ADD COLUMN copyCount DEFAULT 1": "",
	} {
		var codes []string
		for _, w := range diag.Warnings(modeltest.Of(t, healthy, edit)) {
			codes = append(codes, string(w.Code))
		}
		if got := strings.Join(codes, " "); got != want {
			t.Errorf("%s: %q, want %q", edit, got, want)
		}
	}
}
