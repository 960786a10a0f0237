package trace

import "testing"

func TestDirectionsFollowCUPTI(t *testing.T) {
	for _, c := range []struct {
		direction      Direction
		number         uint8
		name           string
		betweenDevices bool
	}{
		{UnknownDirection, 0, "Unknown", false},
		{HostToDevice, 1, "Host-to-Device", false},
		{DeviceToHost, 2, "Device-to-Host", false},
		{HostToArray, 3, "Host-to-Array", false},
		{ArrayToHost, 4, "Array-to-Host", false},
		{ArrayToArray, 5, "Array-to-Array", true},
		{ArrayToDevice, 6, "Array-to-Device", true},
		{DeviceToArray, 7, "Device-to-Array", true},
		{DeviceToDevice, 8, "Device-to-Device", true},
		{HostToHost, 9, "Host-to-Host", false},
		{PeerToPeer, 10, "Peer-to-Peer", true},
		{UnifiedHostToDevice, 11, "Unified Host-to-Device", false},
		{UnifiedDeviceToHost, 12, "Unified Device-to-Host", false},
		{UnifiedDeviceToDevice, 13, "Unified Device-to-Device", false},
		{14, 14, "Unknown", false},
	} {
		d := c.direction
		if uint8(d) != c.number || d.String() != c.name || d.BetweenDevices() != c.betweenDevices {
			t.Errorf("%s is number %d, %q, between devices %t", c.name, d, d, d.BetweenDevices())
		}
	}
}
