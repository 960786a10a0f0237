package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// folderWithFile makes a tracked folder that holds an open file.
func folderWithFile(t *testing.T) (string, *os.File) {
	t.Helper()
	folder, err := Dir()
	if err != nil {
		t.Fatal(err)
	}
	file, err := Create(filepath.Join(folder, "rows"))
	if err != nil {
		t.Fatal(err)
	}
	return folder, file
}

func TestRemoveDeletesOnlyWhatIsTracked(t *testing.T) {
	tracked, file := folderWithFile(t)
	file.Close()
	Remove(tracked)
	if exists(tracked) {
		t.Error("a tracked folder is left")
	}

	// As when the name of a temporary file is taken already.
	foreign := t.TempDir()
	if _, err := Track(func() (string, error) { return foreign, os.ErrExist }); !errors.Is(err, os.ErrExist) {
		t.Errorf("Track gives %v", err)
	}
	Remove(foreign)
	if !exists(foreign) {
		t.Error("a folder that was never made here is gone")
	}
}

func TestCloseDeletesAllAndRefusesMore(t *testing.T) {
	t.Cleanup(func() { closed = false })
	folder, file := folderWithFile(t)
	Close()
	if exists(folder) {
		t.Error("the folder is left")
	}
	if _, err := file.WriteString("more"); !errors.Is(err, os.ErrClosed) {
		t.Errorf("writing to its file gives %v", err)
	}
	if late, err := Dir(); err == nil {
		t.Errorf("%s was made afterwards", late)
	}
}
