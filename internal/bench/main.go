//go:build linux

// Command bench times nsysq beside C SQLite scanning the same columns. Run it from the repository's root.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/nsysq/nsysq/fixtures"
)

const (
	folder = "build/bench"
	binary = folder + "/nsysq"
	// stepsPerMB is how many steps of fixtures.Training with operators make a megabyte.
	stepsPerMB = 128
)

// scan only adds up the columns that ranges must read.
const scan = `
SELECT sum(start), sum("end"), sum(correlationId), sum(deviceId), sum(streamId), sum(shortName), max(globalPid) FROM CUPTI_ACTIVITY_KIND_KERNEL;
SELECT sum(start), sum("end"), sum(correlationId), sum(deviceId), sum(bytes), sum(copyKind), max(globalPid) FROM CUPTI_ACTIVITY_KIND_MEMCPY;
SELECT sum(start), sum("end"), sum(correlationId), sum(nameId), max(globalTid) FROM CUPTI_ACTIVITY_KIND_RUNTIME;
SELECT sum(start), sum("end"), sum(eventType), sum(length(text)), sum(textId), sum(domainId), max(globalTid) FROM NVTX_EVENTS;`

var (
	file     = flag.String("file", "", "time this export in place of a generated one")
	size     = flag.Int("mb", 1000, "megabytes of the generated export")
	rounds   = flag.Int("rounds", 5, "how often to run each command")
	commands = flag.String("commands", "ranges,idle", "commands with their flags, with commas between them")
	hard     = flag.Bool("shapes", false, "time the shapes that turn such tools quadratic")
	many     = flag.Int("exports", 0, "time this many copies of the export together")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	if said, err := exec.Command("go", "build", "-o", binary, "./cmd/nsysq").CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, said)
	}
	if *hard {
		return timeShapes()
	}
	path, err := *file, error(nil)
	if path == "" {
		path, err = generated(fmt.Sprint("training-", *size), fixtures.Training{Steps: *size * stepsPerMB, Operators: true}.Write)
	}
	stat, statErr := os.Stat(path)
	if err = errors.Join(err, statErr); err != nil {
		return err
	}
	lines := [][]string{{"sqlite3", "-readonly", path, scan}}
	if *many > 0 {
		if path, err = copies(path, *many); err != nil {
			return err
		}
		defer os.RemoveAll(path)
		lines = nil
	}
	for command := range strings.SplitSeq(*commands, ",") {
		lines = append(lines, slices.Concat([]string{binary}, strings.Fields(command), []string{path}))
	}
	fmt.Printf("%s, %d MB, median of %d\n", path, stat.Size()/1e6, *rounds)
	return compare(lines, stat.Size())
}

// generated makes an export once, and keeps it for later runs.
func generated(name string, write func(path string) error) (string, error) {
	path := filepath.Join(folder, name+".sqlite")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	log.Println("generating", path)
	_ = os.Remove(path + ".part") // left by an interrupted run, if at all
	if err := write(path + ".part"); err != nil {
		return "", err
	}
	return path, os.Rename(path+".part", path)
}

// copies makes real copies: nsysq counts links to one file once.
func copies(path string, n int) (string, error) {
	content, err := os.ReadFile(path)
	into := filepath.Join(folder, "copies")
	err = errors.Join(err, os.RemoveAll(into), os.Mkdir(into, 0o777))
	for i := 0; i < n && err == nil; i++ {
		err = os.WriteFile(filepath.Join(into, fmt.Sprint(i, ".sqlite")), content, 0o666)
	}
	return into, err
}

// compare runs the lines in turn, round after round, so that a machine's changing speed hits all alike.
func compare(lines [][]string, fileBytes int64) error {
	times, peaks := make([][]float64, len(lines)), make([]int64, len(lines))
	for round := -1; round < *rounds; round++ { // the first round only fills the page cache
		for i, line := range lines {
			seconds, peak, err := measure(line)
			if err != nil {
				return err
			}
			if round >= 0 {
				times[i], peaks[i] = append(times[i], seconds), max(peaks[i], peak)
			}
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[len(times[i])/2] }
	for i, line := range lines {
		name := "sqlite3 scan"
		if line[0] == binary {
			name = strings.Join(line[1:len(line)-1], " ")
		}
		fmt.Printf("%-38s %6.2f s (%.2f to %.2f)  %5.2f × the first  %6d MB  %.2f × the file\n", name, median(i), slices.Min(times[i]), slices.Max(times[i]),
			median(i)/median(0), peaks[i]/1e6, float64(peaks[i])/float64(fileBytes))
	}
	return nil
}

func measure(line []string) (seconds float64, peakBytes int64, err error) {
	// A child's peak starts from its parent's at the fork, which generating an export has raised.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // without it, the peak may read too high
	cmd := exec.Command(line[0], line[1:]...)
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return 0, 0, fmt.Errorf("%s %s: %w", line[0], line[1], err)
	}
	usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	return time.Since(start).Seconds(), usage.Maxrss * 1024, nil
}
