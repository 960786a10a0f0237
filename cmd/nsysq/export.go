package main

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/spf13/cobra"

	"github.com/nsysq/nsysq/internal/command"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/export"
	"github.com/nsysq/nsysq/internal/files/input"
	"github.com/nsysq/nsysq/internal/table"
)

func exportCommand(console *console) *cobra.Command {
	cmd := &cobra.Command{Use: "export [FILE...] -o OUTPUT", Short: "Events for Perfetto, a pprof profile, or Parquet tables",
		Long: "chrome (.json, .json.gz) opens in Perfetto. pprof (.pb.gz) gives flame graphs of GPU time by range path. " +
			"parquet writes ops, calls, ranges, range_totals and gaps into a folder each, with a file per export; many processes can write into one folder at once.",
		Example: "nsysq export report.sqlite -o trace.json.gz\nnsysq export report.sqlite -o gpu.pb.gz\nnsysq export captures/ -o tables --format parquet"}
	path := cmd.Flags().StringP("output", "o", "", "the `OUTPUT` file or, for parquet, folder")
	format := flagtype.Choice(cmd.Flags(), "format", "", "the format, if the extension does not say", "chrome", "pprof", "parquet")
	source := cmd.Flags().String("source-name", "", "for parquet: this `NAME` stands for the one export in place of its path")
	batch, reading := command.NewBatch(cmd.Flags()), command.NewReading(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := needOutput(*path, "trace.json"); err != nil {
			return err
		}
		stem, zipped := strings.CutSuffix(strings.ToLower(*path), ".gz")
		s := newSession(cmd, console, reading, *path)
		chosen := format.Or(map[string]string{".json": "chrome", ".pb": "pprof", ".pprof": "pprof", ".parquet": "parquet"}[filepath.Ext(stem)])
		switch chosen {
		case "":
			return command.Usagef("the extension of %s names no format; use .json, .json.gz or .pb.gz, or --format parquet for a folder", *path)
		case "parquet":
			s.Output = "" // a folder, which may be that of the inputs
			return exportParquet(console, s, batch, args, *path, *source)
		}
		name, err := s.One(args)
		if err != nil {
			return err
		}
		needs, write := command.Needs{}, export.Pprof
		if chosen == "chrome" {
			needs, write = command.Needs{Parts: export.ChromeParts}, export.Chrome
		}
		c, err := s.Load(name, needs)
		if err != nil {
			return err
		}
		if err := writeDocument(console, *path, func(w io.Writer) error {
			if !zipped || chosen == "pprof" {
				return write(w, c.Model)
			}
			compressor := gzip.NewWriter(w)
			return errors.Join(write(compressor, c.Model), compressor.Close())
		}); err != nil {
			return err
		}
		notes := command.NoEffect(cmd.Flags(), "only parquet takes many exports, and names them",
			"source-name", "keep-going", "memory")
		if chosen == "pprof" {
			notes = append(notes, command.NoEffect(cmd.Flags(), "a profile holds no waits", "blocked-after")...)
		}
		return conclude(console, &table.Result{Notes: notes, Warnings: c.AllWarnings()}, true)
	}
	return cmd
}

func exportParquet(console *console, s *command.Session, batch *command.Batch, args []string, folder, source string) error {
	names, err := s.Resolve(args)
	switch {
	case err != nil:
		return err
	case folder == "-":
		return command.Usagef("parquet writes a folder; name one with -o")
	case source != "" && len(names) > 1:
		return command.Usagef("--source-name names one export, and there are %d; export them one at a time", len(names))
	}
	result := &table.Result{}
	dataset := export.NewDataset(folder, s.Reading.Canonical())
	failures, err := command.ForEach(s, batch, names, command.Needs{Parts: command.EventParts}, func(c *command.Capture) ([]diag.Remark, error) {
		identity := source
		if source == "" {
			// However its path is spelled, a rerun must replace the export's files and not add to them.
			real, err := filepath.Abs(c.Name)
			if err == nil {
				real, err = filepath.EvalSymlinks(real)
			}
			if identity = real; err != nil || c.Name == input.Stdin {
				return nil, command.Usagef("%s has no lasting path; give it a name with --source-name", c.Name)
			}
		}
		return dataset.Add(cmp.Or(source, c.Name), export.FileName(identity), c)
	}, func(name string, warnings []diag.Remark) {
		result.Warnings = append(result.Warnings, command.From(name, warnings)...)
	})
	if err != nil {
		// The exports before the bad one have replaced their files.
		return errors.Join(err, conclude(console, &table.Result{Warnings: dataset.Warnings()}, true))
	}
	result.Warnings = append(result.Warnings, dataset.Warnings()...)
	failures.Report(result)
	return conclude(console, result, true)
}
