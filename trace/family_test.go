package trace

import (
	"math"
	"reflect"
	"testing"

	"github.com/nsysq/nsysq/internal/testkit"
)

// These tests find a Trace's fields by reflection, so a new one joins them by itself.

// sliceFields returns a trace's slices, by name.
func sliceFields(loaded *Trace) map[string]reflect.Value {
	slices := map[string]reflect.Value{}
	for field, value := range reflect.ValueOf(loaded).Elem().Fields() {
		if value.Kind() == reflect.Slice && field.Name != "Unread" && field.Name != "OtherTables" {
			slices[field.Name] = value
		}
	}
	return slices
}

func TestEveryFieldIsFilled(t *testing.T) {
	for name, events := range sliceFields(readScript(t, twoOfEach)) {
		if events.Len() == 0 {
			t.Errorf("Trace.%s is empty; list its family in newFamilies, and add its rows to twoOfEach", name)
		}
	}
}

// An index is an int32, in any event.
func TestEveryIndexIsChecked(t *testing.T) {
	loaded := readScript(t, twoOfEach)
	for name, events := range sliceFields(loaded) {
		if events.Len() == 0 || events.Index(0).Kind() != reflect.Struct {
			continue
		}
		for field, index := range events.Index(0).Fields() {
			if index.Kind() != reflect.Int32 {
				continue
			}
			sound := index.Int()
			index.SetInt(math.MaxInt32)
			if loaded.Check() == nil {
				t.Errorf("Check accepts any %s in Trace.%s; see to it in the family's check", field.Name, name)
			}
			index.SetInt(sound)
		}
	}
}

func TestEachFamilyNeedsOnlyItsOwnPart(t *testing.T) {
	path := testkit.Export(t, twoOfEach)
	filled := func(parts Parts) (count int) {
		loaded, err := Read(t.Context(), path, Options{Parts: parts})
		testkit.Must(t, err)
		testkit.Must(t, loaded.Check())
		for _, events := range sliceFields(loaded) {
			if events.Len() > 0 {
				count++
			}
		}
		return count
	}
	plain := filled(always)
	for _, f := range newFamilies() {
		if f.part() != always && filled(f.part()) <= plain {
			t.Errorf("the part of %T fills no further field", f)
		}
	}
}
