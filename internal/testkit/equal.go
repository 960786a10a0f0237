package testkit

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Equal fails the test, and shows the difference, unless two values are deeply equal.
func Equal[T any](t testing.TB, want, got T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, options...); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// Near fails the test unless two numbers agree to six digits.
func Near(t testing.TB, want, got float64) {
	t.Helper()
	if math.IsNaN(got) || math.Abs(got-want) > 1e-6*math.Abs(want) {
		t.Errorf("got %g, want %g", got, want)
	}
}

// Fails fails the test unless there is an error that holds some words.
func Fails(t testing.TB, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got error %v, want one that says %q", err, words)
	}
}
