package waits

import (
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
)

const script = `call cudaStreamSynchronize 0 5
	call cudaMemcpy 10 17 id=1
	memcpy 11 16 id=1
	call cudaMemcpy 20 22 id=2
	memcpy 21 22 id=2 kind=8 src=2 dst=2
	call cudaMemcpyAsync 30 33 id=3
	memcpy 31 32 id=3 src=0
	call cudaMemcpyAsync 40 41 id=4
	memcpy 150 190 id=4
	call cudaFree 100 200
	call cudaMalloc 300 400
	call cudaMalloc 400 499`

func TestKindsOfWait(t *testing.T) {
	calls := InCalls(modeltest.Of(t, script).Facts)
	var kinds, counted []Kind
	for i := range 8 {
		kinds = append(kinds, calls.Kind(i))
		counted = append(counted, calls.Counted(i))
	}
	testkit.Equal(t, []Kind{Sync, Copy, None, Copy, None, Blocked, Blocked, None}, kinds)
	testkit.Equal(t, []Kind{Sync, Copy, None, Copy, None, Blocked, None, None}, counted)
}

func TestABlockedCallCountsOnlyWhileAnOpRuns(t *testing.T) {
	const us = modeltest.Micro
	thread := ByThread(modeltest.Of(t, script).Facts)[0]
	got := []int64{thread.Sync.Len(), thread.Copy.Len(), thread.Blocked.Len()}
	testkit.Equal(t, []int64{5 * us, (7 + 3) * us, 40 * us}, got)
}
