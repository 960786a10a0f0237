package transfers

import (
	"testing"

	"github.com/nsysq/nsysq/internal/model/modeltest"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/trace"
)

const us = modeltest.Micro

func TestCopiesAreSummedByRoute(t *testing.T) {
	m := modeltest.Of(t, `
		memcpy 0 40 bytes=1000
		memcpy 50 70 bytes=2000
		kernel 30 55
		graph 65 110
		memcpy 100 200 bytes=500 kind=2 src=2 dst=0
		kernel 100 200 device=1
		memset 150 160
		memcpy 300 360 bytes=-5 src=0`)
	pageable := trace.Pageable.String()
	pinned := trace.Pinned.String()
	testkit.Equal(t, []Transfer{
		// Only the graph's last 10 hide this one: not a memset, nor another GPU's kernel.
		{Route: Route{trace.DeviceToHost, pageable}, Count: 1, Bytes: 500, Time: 100 * us, Hidden: 10 * us},
		{Route: Route{trace.HostToDevice, pageable}, Count: 1, Time: 60 * us, Unsized: 1},
		// The kernel hides 10 + 5, and the graph 5.
		{Route: Route{trace.HostToDevice, pinned}, Count: 2, Bytes: 3000, Time: 60 * us, Hidden: 20 * us},
	}, Summarise(m))
}

func TestABatchCountsEachOfItsCopies(t *testing.T) {
	m := modeltest.Of(t, "memcpy 0 10 bytes=8000\nmemcpy 10 20 bytes=500",
		"ALTER TABLE CUPTI_ACTIVITY_KIND_MEMCPY ADD COLUMN copyCount",
		"UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET copyCount = 8 WHERE bytes = 8000")
	if got := Summarise(m); len(got) != 1 || got[0].Count != 9 || got[0].Bytes != 8500 {
		t.Errorf("%+v", got)
	}
}

func TestAddKeepsEveryTerm(t *testing.T) {
	sum := Transfer{Count: 1, Bytes: 2, Time: 3, Unsized: 4, Hidden: 5}
	sum.Add(&Transfer{Count: 10, Bytes: 20, Time: 30, Unsized: 40, Hidden: 50})
	testkit.Equal(t, Transfer{Count: 11, Bytes: 22, Time: 33, Unsized: 44, Hidden: 55}, sum)
}

func TestBandwidthIsPerSecond(t *testing.T) {
	testkit.Equal(t, 250e6, (&Transfer{Bytes: 1000, Time: 4 * us}).Bandwidth())
}

func TestRoutes(t *testing.T) {
	const unknown = trace.UnknownMemory
	for _, c := range []struct {
		direction        trace.Direction
		from, to, memory trace.MemoryKind
		crossesBus       bool
	}{
		{trace.HostToDevice, trace.Pinned, trace.Device, trace.Pinned, true},
		{trace.HostToDevice, trace.Managed, trace.Device, trace.Managed, true},
		{trace.HostToDevice, unknown, trace.Device, unknown, true},
		{trace.HostToDevice, trace.DeviceStatic, trace.Device, trace.Device, true},
		{trace.DeviceToHost, trace.Managed, trace.Pinned, trace.Pinned, true},
		{trace.HostToArray, trace.Pageable, trace.Array, trace.Pageable, true},
		{trace.ArrayToHost, trace.Array, trace.Pageable, trace.Pageable, true},
		{trace.HostToHost, trace.Pinned, trace.Pageable, trace.Pageable, false},
		{trace.DeviceToDevice, unknown, unknown, trace.Device, false},
		{trace.PeerToPeer, trace.Device, trace.Device, trace.Device, false},
		{trace.UnifiedHostToDevice, unknown, unknown, trace.Managed, true},
		{trace.UnifiedDeviceToHost, unknown, unknown, trace.Managed, true},
		{trace.UnifiedDeviceToDevice, unknown, unknown, trace.Managed, false},
	} {
		route := RouteOf(&trace.Shape{Direction: c.direction, Source: c.from, Destination: c.to})
		if route != (Route{c.direction, c.memory.String()}) || route.CrossesBus() != c.crossesBus {
			t.Errorf("%v gave %v, crossing the bus: %t", c, route, route.CrossesBus())
		}
	}
}
