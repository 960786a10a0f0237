package main

import (
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"github.com/nsysq/nsysq/fixtures"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/command/plots"
	"github.com/nsysq/nsysq/internal/render"
	"github.com/nsysq/nsysq/internal/testkit"
	"github.com/nsysq/nsysq/queries"
)

const sweepParam = `--param n=(\d+)`

// invocations has a line for every command, in each of the formats. A new command is run on the
// export by itself, and fails the tests until it either works so or has its arguments in viewsOf.
func invocations(export string, formats ...string) [][]string {
	var lines [][]string
	for _, cmd := range newRoot(newConsole()).Commands() {
		switch name := cmd.Name(); name {
		case "demo", "explain", "help", "completion", "man": // they read no export
		case "paper":
			lines = append(lines, []string{"paper", "--init"}, []string{"paper"})
		case "plot":
			lines = append(lines, plotInvocations(export)...)
		default:
			lines = append(lines, viewInvocations(name, export, formats)...)
		}
	}
	return lines
}

// viewsOf gives the arguments, after the export, of each view of a command.
func viewsOf(name, export string) []string {
	var views []string
	switch name {
	case "ranges":
		return []string{"", "--each", "--tree", "--link-backward", "--columns all", "--by payload"}
	case "idle":
		return []string{"--by range,function --min 0"}
	case "kernels":
		return []string{"", "--each", "--by class"}
	case "calls":
		return []string{"", "--os"}
	case "compare":
		return []string{export}
	case "sweep":
		return []string{sweepParam}
	case "summary":
		return []string{"", "--table capture"}
	case "report":
		return []string{"-o out/r.html"}
	case "export":
		return []string{"-o out/t.json", "-o out/p.pb.gz", "-o out --format parquet --source-name s"}
	case "stats":
		for _, schema := range command.Find("stats").Tables {
			views = append(views, "-r "+schema.Name)
		}
		return views
	case "sql":
		for _, q := range queries.All() {
			views = append(views, q.Name)
		}
		return views
	}
	return []string{""}
}

func viewInvocations(name, export string, formats []string) [][]string {
	var lines [][]string
	for _, view := range viewsOf(name, export) {
		line := strings.Fields(name + " " + export + " " + view)
		if command.Find(name) == nil { // it writes a file, and no tables
			lines = append(lines, line)
			continue
		}
		for _, format := range formats {
			lines = append(lines, append(slices.Clone(line), "--format", format))
		}
		formats = formats[:1] // the formats do not differ between a command's views
	}
	return lines
}

// plotInvocations draws each kind of figure once, taking the formats in turn.
func plotInvocations(export string) [][]string {
	extra := map[string]string{"compare": export, "sweep": sweepParam, "ranks": "peer/peer.sqlite"}
	extensions := []string{".svg", ".pdf", ".png"}
	var lines [][]string
	for i, kind := range plots.Names() {
		line := fmt.Sprintf("plot %s %s %s -o out/%s", kind, export, extra[kind], kind+extensions[i%len(extensions)])
		lines = append(lines, strings.Fields(line))
	}
	return lines
}

// withTwoRanks is a new folder with run8.sqlite, its peer, and a folder for output.
func withTwoRanks(t *testing.T) string {
	folder := t.TempDir()
	for _, sub := range []string{"out", "peer"} {
		testkit.Must(t, os.Mkdir(filepath.Join(folder, sub), 0o777))
	}
	for rank, name := range []string{"run8.sqlite", "peer/peer.sqlite"} {
		training := fixtures.Training{Steps: 8, Operators: true, Ranks: 2, Rank: rank}
		testkit.Must(t, training.Write(filepath.Join(folder, name)))
	}
	return folder
}

// everything runs all invocations on a training run, and returns what they print and write.
func everything(t *testing.T, cores string, formats []string, edits ...string) map[string]string {
	folder := withTwoRanks(t)
	testkit.Edit(t, filepath.Join(folder, "run8.sqlite"), edits...)
	before := readFile(t, folder, "run8.sqlite")
	outputs := map[string]string{}
	for _, line := range invocations("run8.sqlite", formats...) {
		cmd := in(folder, "nsysq", line...)
		cmd.Env = append(cmd.Env, "GOMAXPROCS="+cores)
		got := execute(t, cmd)
		if got.code != 0 {
			t.Errorf("%q exits %d: %s", line, got.code, got.stderr)
		}
		outputs[strings.Join(line, " ")] = got.stdout + got.stderr
	}
	testkit.Must(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && filepath.Ext(path) != ".sqlite" {
			outputs[strings.TrimPrefix(path, folder)] = unpacked(t, path)
		}
		return err
	}))
	if readFile(t, folder, "run8.sqlite") != before {
		t.Error("the export changed")
	}
	return outputs
}

// unpacked is a file's bytes, followed by what it holds compressed.
func unpacked(t *testing.T, path string) string {
	content := readFile(t, path)
	switch filepath.Ext(path) {
	case ".gz":
		reader, err := gzip.NewReader(strings.NewReader(content))
		testkit.Must(t, err)
		plain, err := io.ReadAll(reader)
		testkit.Must(t, err)
		content += string(plain)
	case ".parquet":
		rows, err := parquet.ReadFile[any](path)
		testkit.Must(t, err)
		content += fmt.Sprint(rows)
	}
	return content
}

func TestNoOutputShowsTheEnvironment(t *testing.T) {
	t.Parallel()
	outputs := everything(t, "2", render.Names(),
		"INSERT INTO StringIds VALUES (9000, 'TOKEN=hunter2'), (9001, 'hunter2 was printed')",
		`INSERT INTO TARGET_INFO_SYSTEM_ENV (name, nameEnum, value) VALUES
			('DeviceEnvironment', 0, 'TOKEN=hunter2'), ('Hostname', 0, 'hunter2')`,
		"CREATE TABLE META_DATA_CAPTURE (name, value)",
		`INSERT INTO META_DATA_CAPTURE VALUES
			('PROCESS_0:ENVIRONMENT_VARIABLE', 'TOKEN=hunter2'), ('PROCESS_0:ARGUMENT_0', 'hunter2'),
			('PROCESS_0:COMMAND', '/home/hunter2/a.out'), ('COLLECT_ENV', 'hunter2'), ('COLLECT_VSYNC', 'true')`,
		`CREATE TABLE META_DATA_EXPORT AS
			SELECT 'EXPORT_PARAM_INPUT_FILE' AS name, '/home/hunter2/r.nsys-rep' AS value`,
		"CREATE TABLE DIAGNOSTIC_EVENT AS SELECT 'Launched /home/hunter2/a.out' AS text")
	for name, output := range outputs {
		if strings.Contains(strings.ToLower(output), "hunter2") {
			t.Errorf("%s shows the secret", name)
		}
	}
	if !strings.Contains(outputs["methods run8.sqlite --format json"], "collect_vsync") {
		t.Error("the allowed setting is not shown, so the secrets' table may not have been read")
	}
}

func TestSameBytesOnAnyNumberOfCores(t *testing.T) {
	t.Parallel()
	onOne := everything(t, "1", []string{"json"})
	onSeven := everything(t, "7", []string{"json"})
	if diff := cmp.Diff(onOne, onSeven); diff != "" {
		t.Errorf("%.3000s", diff)
	}
}

const hostileName = "=1+1|<b>\x1b[31m\n日本語\u202e"

// liveParts has, for each format, what shows that hostileName would act in it. A "\n" stands for a line's start.
var liveParts = map[string][]string{
	"table":    {"\x1b", "\u202e"},
	"csv":      {",=", ",\"=", "\n=", "\n\"="},
	"tsv":      {"\t=", "\t\"=", "\n=", "\n\"="},
	"markdown": {"1|", "<b>", "\x1b"},
	"json":     {"\x1b"},
}

func TestHostileNames(t *testing.T) {
	t.Parallel()
	outputs := everything(t, "2", []string{"table", "csv", "tsv", "markdown", "json"},
		"UPDATE NVTX_EVENTS SET text = '"+hostileName+"' WHERE text IN ('backward', 'load')",
		"UPDATE StringIds SET value = '"+hostileName+"' WHERE value IN ('gemm', 'python', 'read')")
	t.Run("stay text", func(t *testing.T) {
		for invocation, output := range outputs {
			checkInert(t, invocation, output)
		}
	})
	t.Run("stay whole in JSON", func(t *testing.T) {
		ranges := decode[reply](t, outputs["ranges run8.sqlite --format json"]).Tables["ranges"]
		if got := ranges[1]["name"]; got != hostileName {
			t.Errorf("JSON has %q", got)
		}
	})
	t.Run("keep columns aligned", func(t *testing.T) {
		lines := strings.Split(outputs["ranges run8.sqlite --format table"], "\n")[2:6]
		for _, line := range lines {
			if ansi.StringWidth(line) != ansi.StringWidth(lines[0]) {
				t.Fatalf("columns are not aligned:\n%s", strings.Join(lines, "\n"))
			}
		}
	})
}

// checkInert requires that no line of an output has a live part of hostileName, or is too wide for a terminal.
func checkInert(t *testing.T, invocation, output string) {
	t.Helper()
	_, format, _ := strings.Cut(invocation, "--format ")
	for line := range strings.SplitSeq(output, "\n") {
		if strings.HasPrefix(line, "nsysq: ") {
			continue
		}
		for _, part := range liveParts[format] {
			if strings.Contains("\n"+line, part) {
				t.Errorf("%s has %q in %q", invocation, part, line)
			}
		}
		if format == "table" && widthButForAName(line) > render.DefaultWidth {
			t.Errorf("%s is too wide: %q", invocation, line)
		}
	}
}

// widthButForAName leaves out the longest cell of a table's row, which a pipe keeps whole.
func widthButForAName(line string) int {
	longest := 0
	if cells := strings.Split(strings.TrimSpace(line), "  "); len(cells) > 1 {
		for _, cell := range cells {
			longest = max(longest, ansi.StringWidth(cell))
		}
	}
	return ansi.StringWidth(line) - longest
}

func TestEveryCommandAnswersWithoutItsData(t *testing.T) {
	t.Parallel()
	for _, script := range []string{"", "range step1 0 10\nrange step1 10 20", "kernel 0 10 id=1"} {
		folder := withExport(t, script)
		testkit.Must(t, os.Mkdir(filepath.Join(folder, "out"), 0o777))
		for _, line := range invocations("t.sqlite", "table") {
			got := nsysq(t, folder, line...)
			mayRefuse := slices.Contains([]string{"steps", "sweep", "plot"}, line[0])
			crashed := strings.Contains(got.stderr, "internal error") || strings.Contains(got.stderr, "goroutine")
			refusedCleanly := mayRefuse && got.code == 1 && !crashed
			if got.code != 0 && !refusedCleanly {
				t.Errorf("on %q, %q exits %d: %s", script, line, got.code, got.stderr)
			}
		}
	}
}
