package answer

import (
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/testkit"
)

func TestAPoolsSizeStandsBesideThePeak(t *testing.T) {
	m := modeltest.Of(t, "alloc 1 100 bytes=1000\nalloc 2 200 bytes=500",
		"ALTER TABLE CUDA_GPU_MEMORY_USAGE_EVENTS ADD COLUMN localMemoryPoolSize",
		"UPDATE CUDA_GPU_MEMORY_USAGE_EVENTS SET localMemoryPoolSize = 32000000 WHERE address = 100")
	result, err := Ask(&session.Capture{Model: m}, Memory{})
	testkit.Must(t, err)
	peak := result.Table("peaks").Row(0)
	if peak.Get("peak_bytes").Int != 1500 || peak.Get("pool_bytes").Int != 32_000_000 {
		t.Errorf("%v", peak.Cells)
	}
	if len(result.Warnings) != 1 || result.Warnings[0].Code != "memory-pool" {
		t.Errorf("%v", result.Warnings)
	}
}
