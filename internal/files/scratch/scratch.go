// Package scratch tracks temporary files, so that an interrupted program can remove them all.
package scratch

import (
	"errors"
	"os"
	"sync"
)

var (
	lock   sync.Mutex
	live   = map[string]bool{}
	open   []*os.File
	closed bool
)

// Dir makes a folder that only this user can read.
func Dir() (string, error) {
	return Track(func() (string, error) { return os.MkdirTemp("", "nsysq-") })
}

// Track records the path that create makes.
func Track(create func() (string, error)) (string, error) {
	lock.Lock()
	defer lock.Unlock()
	if closed {
		return "", errors.New("interrupted")
	}
	path, err := create()
	if err == nil {
		live[path] = true
	}
	return path, err
}

// Create makes a file that stays open until Close, in a folder from Dir.
func Create(path string) (*os.File, error) {
	file, err := os.Create(path)
	lock.Lock()
	defer lock.Unlock()
	if err == nil {
		open = append(open, file)
	}
	return file, err
}

// Remove deletes a tracked path, if it is still there.
func Remove(path string) {
	lock.Lock()
	defer lock.Unlock()
	if live[path] {
		_ = os.RemoveAll(path) // nothing more can be done about it
		delete(live, path)
	}
}

// Close deletes every tracked path and refuses new ones: the program is ending.
func Close() {
	lock.Lock()
	defer lock.Unlock()
	closed = true
	for _, file := range open {
		_ = file.Close() // Windows cannot delete an open file
	}
	for path := range live {
		_ = os.RemoveAll(path)
	}
	clear(live)
}
