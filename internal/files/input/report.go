package input

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/internal/files/scratch"
)

// isReport recognises Nsight Systems' own format. Its content is undocumented, so the extension counts too.
func isReport(name string, head []byte) bool {
	known := len(head) == 0 || bytes.HasPrefix(head, []byte(sqlite.Magic)) || bytes.HasPrefix(head, []byte("version https://git-lfs"))
	return !known && (hasReportExtension(name) || bytes.HasPrefix(head, []byte(reportMagic)))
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
	beside, why := exportBeside(name), "has no export beside it"
	if export, err := os.Stat(beside); err == nil && !os.SameFile(report, export) {
		if !export.ModTime().Before(report.ModTime()) {
			o.Notice(fmt.Sprintf("reading %s, the export of %s", beside, name))
			e.Read = beside
			return e.locate(ctx, beside, o)
		}
		why = "is newer than the export beside it"
	}
	program, err := exec.LookPath(cmp.Or(o.Nsys, "nsys"))
	switch {
	case err != nil && o.Nsys != "":
		return "", fmt.Errorf("cannot run %s; give --nsys the path of the nsys program", o.Nsys)
	case err != nil:
		return "", fmt.Errorf("this report %s, and nsys is not on PATH; where nsys is, run: nsys export --type sqlite --force-overwrite true --output %s %s",
			why, ShellQuote(beside), ShellQuote(name))
	}
	if e.private, err = scratch.Dir(); err != nil {
		return "", fmt.Errorf("cannot make a temporary folder (%w); set TMPDIR to one with room", err)
	}
	absolute, err := filepath.Abs(name) // and so not mistaken for a flag
	if err != nil {
		return "", err
	}
	path := filepath.Join(e.private, "export.sqlite")
	said, err := exec.CommandContext(ctx, program, "export", "--type", "sqlite", "--force-overwrite", "true", "--quiet", "true", "--output", path, absolute).CombinedOutput()
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		lines := strings.Split(strings.TrimSpace(string(said)), "\n")
		return "", fmt.Errorf("nsys export failed (%s); use an nsys at least as new as the one that made the report", cmp.Or(lines[len(lines)-1], err.Error()))
	}
	o.Notice(fmt.Sprintf("exported %s into a temporary folder; an export beside it would save that time", name))
	return path, nil
}

var plainWord = regexp.MustCompile(`^[\w./:=@%+,-]+$`)

// ShellQuote makes a path one word of a POSIX shell command.
func ShellQuote(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	if plainWord.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
