package input

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/internal/files/scratch"
)

// lfsPointerMagic begins the stand-in that Git LFS leaves for a file that was not fetched.
const lfsPointerMagic = "version https://git-lfs"

// isReport recognises Nsight Systems' own format. Its content is undocumented, so the extension counts too.
func isReport(name string, head []byte) bool {
	begins := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	if len(head) == 0 || begins(sqlite.Magic) || begins(lfsPointerMagic) {
		return false // known to be something else, whatever its name
	}
	return hasReportExtension(name) || begins(reportMagic)
}

func hasReportExtension(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".nsys-rep" || extension == ".qdrep"
}

func exportBeside(report string) string {
	return strings.TrimSuffix(report, filepath.Ext(report)) + ".sqlite"
}

// fromReport uses the export beside a report, or has the user's nsys make one.
func (e *Export) fromReport(ctx context.Context, name string, o Options) (string, error) {
	report, err := os.Stat(name)
	if err != nil {
		return "", err
	}
	beside := exportBeside(name)
	export, err := os.Stat(beside)
	switch {
	case err != nil || os.SameFile(report, export):
		return e.exportAnew(ctx, name, "has no export beside it", o)
	case export.ModTime().Before(report.ModTime()):
		return e.exportAnew(ctx, name, "is newer than the export beside it", o)
	}
	o.Notice(fmt.Sprintf("reading %s, the export of %s", beside, name))
	e.Read = beside
	return e.locate(ctx, beside, o)
}

// exportAnew exports a report into a private folder. why completes "this report …", should there be no nsys.
func (e *Export) exportAnew(ctx context.Context, report, why string, o Options) (string, error) {
	nsys, err := exec.LookPath(cmp.Or(o.Nsys, "nsys"))
	switch {
	case err != nil && o.Nsys != "":
		return "", fmt.Errorf("cannot run %s; give --nsys the path of the nsys program", o.Nsys)
	case err != nil:
		return "", fmt.Errorf("this report %s, and nsys is not on PATH; where nsys is, run: "+
			"nsys export --type sqlite --force-overwrite true --output %s %s",
			why, ShellQuote(exportBeside(report)), ShellQuote(report))
	}
	e.private, err = scratch.Dir()
	if err != nil {
		return "", fmt.Errorf("cannot make a temporary folder (%w); set TMPDIR to one with room", err)
	}
	path := filepath.Join(e.private, privateName)
	if err := runExport(ctx, nsys, report, path); err != nil {
		return "", err
	}
	o.Notice(fmt.Sprintf("exported %s into a temporary folder; an export beside it would save that time", report))
	return path, nil
}

// runExport has nsys write a report's export. It does not take the exit code's word for it.
func runExport(ctx context.Context, nsys, report, export string) error {
	absolute, err := filepath.Abs(report) // and so not mistaken for a flag
	if err != nil {
		return err
	}
	command := exec.CommandContext(ctx, nsys, "export", "--type", "sqlite", "--force-overwrite", "true",
		"--quiet", "true", "--output", export, absolute)
	said, err := command.CombinedOutput()
	if err == nil {
		_, err = os.Stat(export)
	}
	if err != nil {
		return fmt.Errorf("nsys export failed (%s); use an nsys at least as new as the one that made the report",
			cmp.Or(lastLine(string(said)), err.Error()))
	}
	return nil
}

func lastLine(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return lines[len(lines)-1]
}
