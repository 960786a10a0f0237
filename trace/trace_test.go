package trace

import (
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nsysq/nsysq/internal/testkit"
)

var everything = Options{Parts: ^Parts(0)}

// read loads all of an export, with the page scanner if it can, and checks the result.
func read(t *testing.T, path string) *Trace {
	t.Helper()
	loaded, err := Read(t.Context(), path, everything)
	testkit.Must(t, err)
	testkit.Must(t, loaded.Check())
	return loaded
}

func readScript(t *testing.T, script string) *Trace {
	t.Helper()
	return read(t, testkit.Export(t, script))
}

func readByDriver(t *testing.T, path string) *Trace {
	t.Helper()
	f, err := Open(path)
	testkit.Must(t, err)
	defer f.Close()
	f.pages = nil
	loaded, err := f.Load(t.Context(), everything)
	testkit.Must(t, err)
	return loaded
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if !reflect.DeepEqual(want, got) { // much quicker than cmp on a large trace
		unexported := cmp.AllowUnexported(Call{}, Range{}, RangeList{}, packedRange{})
		t.Fatalf("(-want +got)\n%.3000s", cmp.Diff(want, got, unexported))
	}
}
