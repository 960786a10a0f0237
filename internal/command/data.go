package command

import (
	"os"
	"slices"
	"strings"

	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/files/textfile"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
	"github.com/nsysq/nsysq/queries"
)

// This file has the commands that ask: how do I get at the data?

var sqlCommand = &Command{
	Name:  "sql",
	Args:  "[FILE] QUERY",
	Short: "Read-only SQL on the export, and on its ops, calls, ranges and gaps",
	Long: "QUERY is SQL, or the name of a query in --list. It can read the export's own tables, " +
		"and the derived ones below, to which the selection flags apply. REGEXP takes the same expressions as --name. " +
		"Unlike every other command, it shows the environment stored in an export if a query asks for it.",
	Example: "nsysq sql report.sqlite 'SELECT \"range\", sum(duration_ns) FROM ops GROUP BY 1'\n" +
		"nsysq sql report.sqlite gap-sizes\nnsysq sql report.sqlite -f mine.sql",
	Tables:  answer.SQLTables,
	Declare: declareSQL,
}

func declareSQL(flags *Flags) Runner {
	file := flags.StringP("file", "f", "", "read the query from this `FILE`")
	list := flags.Bool("list", false, "list the named queries")
	show := flags.String("show", "", "print the query with this `NAME`")

	flags.unusedWhen(func() bool { return *list }, "--list only lists the named queries", "show", "file")
	flags.unusedWhen(func() bool { return !*list && *show != "" }, "--show only prints a named query", "file")
	return func(s *session.Session, args []string) (*table.Result, error) {
		switch {
		case *list:
			return answer.ListQueries(), nil
		case *show != "":
			return answer.ShowQuery(*show)
		case *file != "":
			return runQueryFile(s, args, s.Path(*file))
		case len(args) == 0 || len(args) > 2:
			return nil, diag.Usagef("give one query, in quotes: nsysq sql FILE 'SELECT count(*) FROM ops'")
		}
		last := len(args) - 1
		return runQueryArgument(s, args[:last], args[last])
	}
}

// lineFeeds is needed because SQLite ends a comment only at one, and would drop the lines after a lone return.
var lineFeeds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func runQueryFile(s *session.Session, exports []string, path string) (*table.Result, error) {
	text, err := textfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if err := s.Uses(path); err != nil {
		return nil, err
	}
	return runQuery(s, exports, answer.SQL{Text: lineFeeds.Replace(text)})
}

func runQueryArgument(s *session.Session, exports []string, text string) (*table.Result, error) {
	if named, found := queries.Find(text); found {
		return runQuery(s, exports, answer.SQL{Text: named.SQL, Named: true})
	}
	if _, err := os.Stat(s.Path(text)); err == nil {
		return nil, diag.Usagef("%s is a file; give a query after the export, or a file of SQL with -f", text)
	}
	if oneWord := !strings.ContainsAny(text, " \t\n("); oneWord && !strings.EqualFold(text, "vacuum") {
		return answer.ShowQuery(text) // which fails, and suggests the name that was meant
	}
	return runQuery(s, exports, answer.SQL{Text: text})
}

func runQuery(s *session.Session, exports []string, q answer.SQL) (*table.Result, error) {
	name, err := s.One(exports)
	if err != nil {
		return nil, err
	}
	return q.Of(s, name)
}

var statsCommand = &Command{
	Name:  "stats",
	Args:  "[FILE] --report NAME",
	Short: "The reports of nsys stats, with the same CSV, where there is no nsys",
	Long: "These follow Nsight Systems' definitions, not nsysq's: totals are plain sums, names are not folded, " +
		"and a range sees only its own thread. Giving --fold or --scope changes that. " +
		"A report on kernels may end in :base or :mangled, for their short or their mangled names.",
	Example: "nsysq stats report.sqlite --report cuda_gpu_kern_sum --format csv",
	Tables:  answer.StatsTables,
	Declare: declareStats,
}

func declareStats(flags *Flags) Runner {
	wanted := flags.StringSliceP("report", "r", nil,
		"the report's `NAME`, from the tables above; CSV and TSV print the first of several")
	flagtype.OfferChoices(flags.FlagSet, "report", answer.NsysReportNames())

	var q answer.Stats
	flags.rangesUnusedWhen(func() bool { return !slices.ContainsFunc(q.Reports, (*answer.NsysReport).AboutRanges) },
		"only the nvtx reports are about ranges")
	flags.countsNoWaits()
	return ofOne(func(*session.Session) (answer.Question, error) {
		if len(*wanted) == 0 {
			return nil, diag.Usagef("name a report with --report: %s", strings.Join(answer.NsysReportNames(), ", "))
		}
		for _, name := range *wanted {
			report, err := answer.FindNsysReport(name)
			if err != nil {
				return nil, diag.AsUsage(err)
			}
			q.Reports = append(q.Reports, report)
		}
		return q, nil
	})
}
