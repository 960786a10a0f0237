//go:build linux

// Command bench times nsysq beside C SQLite scanning the same columns. Run it from the repository's root.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/fixtures"
)

const (
	folder = "build/bench"
	binary = folder + "/nsysq"
	// stepsPerMB is how many steps of fixtures.Training with operators make a megabyte.
	stepsPerMB = 128
	megabyte   = 1e6
)

// scan only adds up the columns that ranges must read.
const scan = `
SELECT sum(start), sum("end"), sum(correlationId), sum(deviceId), sum(streamId), sum(shortName), max(globalPid)
FROM CUPTI_ACTIVITY_KIND_KERNEL;
SELECT sum(start), sum("end"), sum(correlationId), sum(deviceId), sum(bytes), sum(copyKind), max(globalPid)
FROM CUPTI_ACTIVITY_KIND_MEMCPY;
SELECT sum(start), sum("end"), sum(correlationId), sum(nameId), max(globalTid)
FROM CUPTI_ACTIVITY_KIND_RUNTIME;
SELECT sum(start), sum("end"), sum(eventType), sum(length(text)), sum(textId), sum(domainId), max(globalTid)
FROM NVTX_EVENTS;`

var (
	file     = flag.String("file", "", "time this export in place of a generated one")
	size     = flag.Int("mb", 1000, "megabytes of the generated export")
	rounds   = flag.Int("rounds", 5, "how often to run each command")
	commands = flag.String("commands", "ranges,idle", "commands with their flags, with commas between them")
	hard     = flag.Bool("shapes", false, "time the shapes that turn such tools quadratic")
	growing  = flag.Bool("growth", false, "time each command at two sizes of what it could be quadratic in")
	many     = flag.Int("exports", 0, "time this many copies of the export together")
	guiding  = flag.Bool("pgo", false, "time nothing, but write "+guide+" anew")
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
	if *guiding {
		return writeGuide()
	}
	if said, err := exec.Command("go", "build", "-o", binary, "./cmd/nsysq").CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, said)
	}
	if *hard {
		return timeShapes()
	}
	if *growing {
		return timeGrowth()
	}
	return timeCommands()
}

// timeCommands times the commands on one export after the scan, or on many copies of it without the scan.
func timeCommands() error {
	path, err := chosenExport()
	if err != nil {
		return err
	}
	stat, err := os.Stat(path)
	if err != nil {
		return err
	}
	var jobs []job
	if *many > 0 {
		path, err = copies(path, *many)
		if err != nil {
			return err
		}
		defer os.RemoveAll(path)
	} else {
		jobs = append(jobs, job{name: "sqlite3 scan", program: "sqlite3", args: []string{"-readonly", path, scan}})
	}
	for command := range strings.SplitSeq(*commands, ",") {
		jobs = append(jobs, nsysqJob(command, path))
	}
	fmt.Printf("%s, %d MB, median of %d\n", path, stat.Size()/megabyte, *rounds)
	results, err := measureInTurn(jobs, *rounds)
	if err != nil {
		return err
	}
	for i, r := range results {
		fmt.Printf("%-38s %6.2f s (%.2f to %.2f)  %5.2f × the first  %6d MB  %.2f × the file\n",
			jobs[i].name, r.median(), slices.Min(r.seconds), slices.Max(r.seconds), r.median()/results[0].median(),
			r.peakBytes/megabyte, float64(r.peakBytes)/float64(stat.Size()))
	}
	return nil
}

func chosenExport() (string, error) {
	if *file != "" {
		return *file, nil
	}
	training := fixtures.Training{Steps: *size * stepsPerMB, Operators: true}
	return generated(fmt.Sprint("training-", *size), training.Write)
}
