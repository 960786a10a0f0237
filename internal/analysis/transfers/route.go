package transfers

import "github.com/nsysq/nsysq/trace"

// Route is a direction and the kind of host memory at its end.
type Route struct {
	Direction trace.Direction
	Memory    string
}

// RouteOf is the route of a copy.
func RouteOf(s *trace.Shape) Route {
	return Route{Direction: s.Direction, Memory: memoryOf(s).String()}
}

// CrossesBus reports whether the route joins the host and a device.
func (r Route) CrossesBus() bool {
	switch r.Direction {
	case trace.HostToDevice, trace.DeviceToHost,
		trace.HostToArray, trace.ArrayToHost,
		trace.UnifiedHostToDevice, trace.UnifiedDeviceToHost:
		return true
	}
	return false
}

// memoryOf names a copy by the end that does most to set its speed.
func memoryOf(s *trace.Shape) trace.MemoryKind {
	touches := func(kind trace.MemoryKind) bool { return s.Source == kind || s.Destination == kind }
	switch {
	case touches(trace.Pageable):
		return trace.Pageable
	case touches(trace.Pinned):
		return trace.Pinned
	case touches(trace.Managed) || isMigration(s.Direction):
		return trace.Managed
	case s.Direction.BetweenDevices() || !touches(trace.UnknownMemory):
		return trace.Device
	}
	return trace.UnknownMemory
}

func isMigration(d trace.Direction) bool {
	return d == trace.UnifiedHostToDevice || d == trace.UnifiedDeviceToHost || d == trace.UnifiedDeviceToDevice
}
