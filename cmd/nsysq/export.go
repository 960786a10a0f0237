package main

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/export"
	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// The formats of export.
const (
	formatChrome  = "chrome"
	formatPprof   = "pprof"
	formatParquet = "parquet"
)

var formatOfExtension = map[string]string{
	".json":    formatChrome,
	".pb":      formatPprof,
	".pprof":   formatPprof,
	".parquet": formatParquet,
}

// exporter holds the flags of export.
type exporter struct {
	console          *console
	flags            *pflag.FlagSet
	path, sourceName string
	format           *flagtype.Value[string]
	batch            func() session.Batch
	reading          *command.Reading
}

func exportCommand(console *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export [FILE...] -o OUTPUT",
		Short: "Events for Perfetto, a pprof profile, or Parquet tables",
		Long: "chrome (.json, .json.gz) opens in Perfetto. pprof (.pb.gz) gives flame graphs of GPU time by range " +
			"path. parquet writes ops, calls, mpi_calls, ranges, range_totals and gaps into a folder each, " +
			"with a file per export; many processes can write into one folder at once.",
		Example: "nsysq export report.sqlite -o trace.json.gz\nnsysq export report.sqlite -o gpu.pb.gz\n" +
			"nsysq export captures/ -o tables --format parquet",
	}
	flags := cmd.Flags()
	e := &exporter{console: console, flags: flags}
	flags.StringVarP(&e.path, "output", "o", "", "the `OUTPUT` file or, for parquet, folder")
	e.format = flagtype.Choice(flags, "format", "the format, if the extension does not say",
		formatChrome, formatPprof, formatParquet)
	flags.StringVar(&e.sourceName, "source-name", "",
		"for parquet: this `NAME` stands for the one export in place of its path")
	e.batch = command.BatchFlags(flags)
	e.reading = command.NewReading(flags)
	cmd.RunE = e.run
	return cmd
}

func (e *exporter) run(cmd *cobra.Command, args []string) error {
	s, err := documentSession(cmd, e.console, e.reading, e.path, "trace.json")
	if err != nil {
		return err
	}
	if err := command.RefuseIdleLoop(s.Settings.Steps); err != nil {
		return err
	}
	stem, zipped := strings.CutSuffix(strings.ToLower(e.path), ".gz")
	switch e.format.Or(formatOfExtension[filepath.Ext(stem)]) {
	case formatChrome:
		write := export.Chrome
		if zipped {
			write = withGzip(write)
		}
		return e.writeFile(s, args, session.Needs{Parts: export.ChromeParts}, write, nil)
	case formatPprof:
		unused := command.NoEffect(e.flags, "a profile holds no waits", "blocked-after")
		return e.writeFile(s, args, session.Needs{}, export.Pprof, unused)
	case formatParquet:
		s.Output = "" // a folder, which may be that of the inputs
		return e.writeParquet(s, args)
	}
	return diag.Usagef("the extension of %s names no format; "+
		"use .json, .json.gz or .pb.gz, or --format parquet for a folder", e.path)
}

type modelWriter = func(io.Writer, *model.Model) error

func withGzip(write modelWriter) modelWriter {
	return func(w io.Writer, m *model.Model) error {
		compressor := gzip.NewWriter(w)
		return errors.Join(write(compressor, m), compressor.Close())
	}
}

func (e *exporter) writeFile(
	s *session.Session, args []string, needs session.Needs, write modelWriter, unused diag.List,
) error {
	name, err := s.One(args)
	if err != nil {
		return err
	}
	c, err := s.Load(name, needs)
	if err != nil {
		return err
	}
	if err := e.console.emitDocument(e.path, func(w io.Writer) error { return write(w, c.Model) }); err != nil {
		return err
	}
	notes := command.NoEffect(e.flags, "only parquet takes many exports, and names them",
		"source-name", "keep-going", "memory")
	notes = slices.Concat(answer.SelectionNotes(c), notes, unused)
	return e.console.conclude(&table.Result{Notes: notes, Warnings: diag.AllWarnings(c.Model)})
}

func (e *exporter) writeParquet(s *session.Session, args []string) error {
	names, err := s.Resolve(args)
	switch {
	case err != nil:
		return err
	case e.path == stdoutPath:
		return diag.Usagef("parquet writes a folder; name one with -o")
	case e.sourceName != "" && len(names) > 1:
		return diag.Usagef("--source-name names one export, and there are %d; export them one at a time", len(names))
	}
	result := &table.Result{}
	dataset := export.NewDataset(e.path, e.reading.Canonical())
	passedOver, err := session.ForEach(s, names, session.Work[diag.List]{
		Batch:   e.batch(),
		Needs:   session.Needs{Parts: answer.EventParts},
		Compute: func(c *session.Capture) (diag.List, error) { return e.addTo(dataset, c) },
		Use:     func(name string, warnings diag.List) { result.Warnings.Add(warnings.From(name)...) },
	})
	if err != nil {
		// The exports before the bad one have replaced their files.
		return errors.Join(err, e.console.conclude(&table.Result{Warnings: dataset.Warnings()}))
	}
	result.Warnings.Add(dataset.Warnings()...)
	answer.ReportPassedOver(result, passedOver)
	return e.console.conclude(result)
}

func (e *exporter) addTo(dataset *export.Dataset, c *session.Capture) (diag.List, error) {
	identity := cmp.Or(e.sourceName, lastingPath(c.Name))
	if identity == "" {
		return nil, diag.Usagef("%s has no lasting path; give it a name with --source-name", c.Name)
	}
	return dataset.Add(cmp.Or(e.sourceName, c.Name), export.FileName(identity), c)
}

// lastingPath is the same however a path is spelled, so that a rerun replaces an export's files and does not
// add to them. It is "" for a pipe.
func lastingPath(name string) string {
	absolute, err := filepath.Abs(name)
	if err != nil || name == input.Stdin {
		return ""
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return ""
	}
	return resolved
}
