package flagtype

import (
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

func TestWidthsInPoints(t *testing.T) {
	for text, want := range map[string]float64{"5in": 360, "12.7 cm": 360, "127MM": 360, "200pt": 200} {
		got, err := parseWidth(text)
		testkit.Must(t, err)
		testkit.Near(t, want, got)
	}
	for _, text := range []string{"7cm", "2001pt", "300", "wide"} {
		_, err := parseWidth(text)
		testkit.Fails(t, err, "from 7.1cm to 70cm")
	}
}
