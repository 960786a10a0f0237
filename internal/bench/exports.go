//go:build linux

package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
)

// generated makes an export once, and keeps it for later runs.
func generated(name string, write func(path string) error) (string, error) {
	path := filepath.Join(folder, name+".sqlite")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	log.Println("generating", path)
	unfinished := path + ".part"
	_ = os.Remove(unfinished) // left by an interrupted run, if at all
	if err := write(unfinished); err != nil {
		return "", err
	}
	return path, os.Rename(unfinished, path)
}

// copies fills a folder with real copies: nsysq counts links to one file once.
func copies(path string, n int) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	into := filepath.Join(folder, "copies")
	if err := os.RemoveAll(into); err != nil {
		return "", err
	}
	if err := os.Mkdir(into, 0o777); err != nil {
		return "", err
	}
	for i := range n {
		if err := os.WriteFile(filepath.Join(into, fmt.Sprint(i, ".sqlite")), content, 0o666); err != nil {
			return "", err
		}
	}
	return into, nil
}
