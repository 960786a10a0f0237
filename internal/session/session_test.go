package session

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/nsysq/nsysq/fixtures"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/framework"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/testkit"
)

// withExports is a session in a folder with a.sqlite, which has one range, b.sqlite with two, and a bad one.
func withExports(t *testing.T) *Session {
	folder := t.TempDir()
	testkit.Must(t, fixtures.Write(filepath.Join(folder, "a.sqlite"), `range "mm, op_id = 1" 0 1`))
	testkit.Must(t, fixtures.Write(filepath.Join(folder, "b.sqlite"), "range r 0 9\nrange r 1 2"))
	testkit.Must(t, os.WriteFile(filepath.Join(folder, "bad.txt"), []byte("no export"), 0o666))
	return &Session{Context: t.Context(), Settings: Defaults, Folder: folder}
}

func countRanges(s *Session, batch Batch, names ...string) (counts []int, passedOver diag.List, err error) {
	passedOver, err = ForEach(s, names, Work[int]{
		Batch:   batch,
		Compute: func(c *Capture) (int, error) { return c.Ranges.Len(), nil },
		Use:     func(_ string, count int) { counts = append(counts, count) },
	})
	return counts, passedOver, err
}

func TestResultsComeInTheOrderOfTheNames(t *testing.T) {
	s := withExports(t)
	for _, memory := range []int64{1, DefaultBatch.Memory} {
		counts, _, err := countRanges(s, Batch{Memory: memory}, "b.sqlite", "a.sqlite", "b.sqlite")
		testkit.Must(t, err)
		testkit.Equal(t, []int{2, 1, 2}, counts)
	}
}

func TestKeepGoingPassesOverBadExportsButNotAll(t *testing.T) {
	s := withExports(t)
	_, _, err := countRanges(s, DefaultBatch, "a.sqlite", "bad.txt")
	testkit.Fails(t, err, "bad.txt: ")

	going := Batch{KeepGoing: true, Memory: 1}
	counts, passedOver, err := countRanges(s, going, "bad.txt", "a.sqlite")
	testkit.Must(t, err)
	testkit.Equal(t, []int{1}, counts)
	testkit.Equal(t, "bad.txt", passedOver.Only(diag.BadInput)[0].Source)

	_, _, err = countRanges(s, going, "bad.txt", "gone.sqlite")
	testkit.Fails(t, err, "bad.txt: ")
}

func TestNamesDoNotDependOnTheFolder(t *testing.T) {
	s := withExports(t)
	names, err := s.Resolve([]string{"*.sqlite"})
	testkit.Must(t, err)
	testkit.Equal(t, []string{"a.sqlite", "b.sqlite"}, names)
	testkit.Equal(t, []string{s.Path("a.sqlite"), s.Path("b.sqlite")}, s.FilesRead())
	_, err = s.One([]string{"."})
	testkit.Equal(t, true, errors.As(err, new(diag.UsageError)))
}

func TestAnInputIsNoOutput(t *testing.T) {
	s := withExports(t)
	s.Output = s.Path("b.sqlite")
	_, err := s.Resolve([]string{"."})
	testkit.Fails(t, err, "which is an input")
}

func TestAsNsysYieldsToTheUsersChoice(t *testing.T) {
	s := withExports(t)
	c, err := s.Load("a.sqlite", Needs{AsNsys: true})
	testkit.Must(t, err)
	testkit.Equal(t, "mm, op_id = 1", c.Names[0].Name)
	testkit.Equal(t, model.Thread, c.Scope)

	s.Settings.FoldGiven = true
	s.Settings.ScopeGiven = true
	options := s.Settings.meeting(Needs{AsNsys: true})
	testkit.Equal(t, framework.FoldSuffixes, options.Fold)
	testkit.Equal(t, model.Auto, options.Scope)
}

func TestALimitNamesItsFlag(t *testing.T) {
	for flag, lower := range map[string]func(*Limits){
		"--max-events": func(l *Limits) { l.Events = 1 },
		"--max-depth":  func(l *Limits) { l.Depth = 1 },
	} {
		s := withExports(t)
		lower(&s.Settings.Limits)
		_, err := s.Load("b.sqlite", Needs{})
		testkit.Fails(t, err, "raise "+flag)
	}
}
