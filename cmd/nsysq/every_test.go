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

// invocations has a line for every command, in each of the formats. A new command is run on the
// export by itself, and fails the tests until it either works so or has its arguments here.
func invocations(export string, formats ...string) (lines [][]string) {
	special := map[string][]string{
		"ranges": {"", "--each", "--tree", "--link-backward", "--columns all"}, "idle": {"--by range --min 0"}, "kernels": {"", "--each"}, "calls": {"", "--os"},
		"compare": {export}, "sweep": {`--param n=(\d+)`}, "summary": {"", "--table capture"},
		"report": {"-o out/r.html"}, "export": {"-o out/t.json", "-o out/p.pb.gz", "-o out --format parquet --source-name s"},
	}
	for _, schema := range command.Find("stats").Tables {
		special["stats"] = append(special["stats"], "-r "+schema.Name)
	}
	for _, q := range queries.All() {
		special["sql"] = append(special["sql"], q.Name)
	}
	for _, cmd := range newRoot(newConsole()).Commands() {
		switch name := cmd.Name(); {
		case slices.Contains([]string{"demo", "explain", "help", "completion", "man"}, name): // they read no export
		case name == "paper":
			lines = append(lines, []string{"paper", "--init"}, []string{"paper"})
		case name == "plot":
			for i, kind := range plots.Names() {
				extra := map[string]string{"compare": export, "sweep": special["sweep"][0], "ranks": "peer/peer.sqlite"}[kind]
				lines = append(lines, strings.Fields("plot "+kind+" "+export+" "+extra+" -o out/"+kind+[]string{".svg", ".pdf", ".png"}[i%3]))
			}
		default:
			if special[name] == nil {
				special[name] = []string{""}
			}
			for i, args := range special[name] {
				line := strings.Fields(name + " " + export + " " + args)
				for k, format := range formats {
					if command.Find(name) == nil {
						lines = append(lines, line)
						break
					} else if i == 0 || k == 0 { // the formats do not differ between a command's views
						lines = append(lines, append(slices.Clone(line), "--format", format))
					}
				}
			}
		}
	}
	return lines
}

// everything runs all invocations on a training run, and returns what they print and write.
func everything(t *testing.T, cores string, formats []string, edits ...string) map[string]string {
	folder := t.TempDir()
	for _, sub := range []string{"out", "peer"} {
		testkit.Must(t, os.Mkdir(filepath.Join(folder, sub), 0o777))
	}
	for rank, name := range []string{"run8.sqlite", "peer/peer.sqlite"} {
		testkit.Must(t, fixtures.Training{Steps: 8, Operators: true, Ranks: 2, Rank: rank}.Write(filepath.Join(folder, name)))
	}
	testkit.Edit(t, filepath.Join(folder, "run8.sqlite"), edits...)
	before, outputs := readFile(t, folder, "run8.sqlite"), map[string]string{}
	for _, line := range invocations("run8.sqlite", formats...) {
		cmd := in(folder, "nsysq", line...)
		cmd.Env = append(cmd.Env, "GOMAXPROCS="+cores)
		got := execute(t, cmd)
		if outputs[strings.Join(line, " ")] = got.stdout + got.stderr; got.code != 0 {
			t.Errorf("%q exits %d: %s", line, got.code, got.stderr)
		}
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
		`INSERT INTO TARGET_INFO_SYSTEM_ENV (name, nameEnum, value) VALUES ('DeviceEnvironment', 0, 'TOKEN=hunter2'), ('Hostname', 0, 'hunter2')`,
		`CREATE TABLE META_DATA_CAPTURE (name, value); INSERT INTO META_DATA_CAPTURE VALUES ('PROCESS_0:ENVIRONMENT_VARIABLE', 'TOKEN=hunter2'),
			('PROCESS_0:ARGUMENT_0', 'hunter2'), ('PROCESS_0:COMMAND', '/home/hunter2/a.out'), ('COLLECT_ENV', 'hunter2'), ('COLLECT_VSYNC', 'true')`,
		"CREATE TABLE META_DATA_EXPORT AS SELECT 'EXPORT_PARAM_INPUT_FILE' AS name, '/home/hunter2/r.nsys-rep' AS value",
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
	if diff := cmp.Diff(everything(t, "1", []string{"json"}), everything(t, "7", []string{"json"})); diff != "" {
		t.Errorf("%.3000s", diff)
	}
}

func TestHostileNamesStayText(t *testing.T) {
	t.Parallel()
	const name = "=1+1|<b>\x1b[31m\n日本語\u202e"
	outputs := everything(t, "2", []string{"table", "csv", "tsv", "markdown", "json"},
		"UPDATE NVTX_EVENTS SET text = '"+name+"' WHERE text IN ('backward', 'load')", "UPDATE StringIds SET value = '"+name+"' WHERE value IN ('gemm', 'python', 'read')")
	for line, output := range outputs {
		_, format, _ := strings.Cut(line, "--format ")
		faults := map[string][]string{"table": {"\x1b", "\u202e"}, "csv": {",=", ",\"=", "\n=", "\n\"="}, "tsv": {"\t=", "\t\"=", "\n=", "\n\"="}, "markdown": {"1|", "<b>", "\x1b"}, "json": {"\x1b"}}[format]
		for _, text := range strings.Split(output, "\n") {
			if strings.HasPrefix(text, "nsysq: ") {
				continue
			}
			if slices.ContainsFunc(faults, func(fault string) bool { return strings.Contains("\n"+text, fault) }) {
				t.Errorf("%s: %q", line, text)
			}
			if format == "table" && ansi.StringWidth(text) > render.DefaultWidth {
				t.Errorf("%s is too wide: %q", line, text)
			}
		}
	}
	if got := decode[reply](t, outputs["ranges run8.sqlite --format json"]).Tables["ranges"][1]["name"]; got != name {
		t.Errorf("JSON has %q", got)
	}
	rows := strings.Split(outputs["ranges run8.sqlite --format table"], "\n")[2:6]
	if slices.ContainsFunc(rows, func(row string) bool { return ansi.StringWidth(row) != ansi.StringWidth(rows[0]) }) {
		t.Errorf("columns are not aligned:\n%s", strings.Join(rows, "\n"))
	}
}

func TestEveryCommandAnswersWithoutItsData(t *testing.T) {
	t.Parallel()
	for _, script := range []string{"", "range step1 0 10\nrange step1 10 20", "kernel 0 10 id=1"} {
		folder := filepath.Dir(testkit.Export(t, script))
		testkit.Must(t, os.Mkdir(filepath.Join(folder, "out"), 0o777))
		for _, line := range invocations("t.sqlite", "table") {
			got := execute(t, in(folder, "nsysq", line...))
			mayRefuse := slices.Contains([]string{"steps", "sweep", "plot"}, line[0]) && got.code == 1 && !strings.Contains(got.stderr, "internal error") && !strings.Contains(got.stderr, "goroutine")
			if got.code != 0 && !mayRefuse {
				t.Errorf("on %q, %q exits %d: %s", script, line, got.code, got.stderr)
			}
		}
	}
}
