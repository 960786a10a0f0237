// Package scratch tracks temporary files, so that an interrupted program can remove them all.
package scratch

import (
	"errors"
	"os"
	"sync"
)

// The state is global, because the signal handler must reach all of it.
var (
	lock   sync.Mutex
	live   = map[string]bool{} // the paths to remove
	open   []*os.File          // the files to close first
	closed bool
)

// Dir makes a folder that only this user can read.
func Dir() (string, error) {
	return Track(func() (string, error) { return os.MkdirTemp("", "nsysq-") })
}

// Track records the path that create makes. It holds the lock meanwhile, so that Close cannot miss the path.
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
	if err != nil {
		return nil, err
	}
	lock.Lock()
	defer lock.Unlock()
	open = append(open, file)
	return file, nil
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
