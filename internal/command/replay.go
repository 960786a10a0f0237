package command

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/nsysq/nsysq/internal/analysis/replay"
	"github.com/nsysq/nsysq/internal/answer"
	"github.com/nsysq/nsysq/internal/command/flagtype"
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/session"
	"github.com/nsysq/nsysq/internal/table"
)

// This file has the commands on what holds a run up.

var pathCommand = &Command{
	Name:  "path",
	Args:  "[FILE...]",
	Short: "The critical path: what held the run up, by kind, range and kernel",
	Long: "The critical path is the chain of work that decided how long the run took, from the first launch to the " +
		"end of the last op. Making anything else faster gains nothing. Several exports must be the ranks of one job.",
	Example:  "nsysq path report.sqlite\nnsysq path rank*.sqlite --skip auto",
	Tables:   answer.PathTables,
	UsesLoop: true,
	Declare:  declarePath,
}

func declarePath(flags *Flags) Runner {
	naming := NamesFlag(flags.FlagSet)
	replaying := replayingFlags(flags)
	return func(s *session.Session, args []string) (*table.Result, error) {
		names, err := s.Resolve(args)
		if err != nil {
			return nil, err
		}
		return answer.Path{Replaying: replaying(), Naming: naming.Or(s.Naming())}.Of(s, names)
	}
}

func replayingFlags(flags *Flags) func() answer.Replaying {
	comm := CommFlag(flags.FlagSet)
	as := oneJobFlag(flags)
	return func() answer.Replaying { return answer.Replaying{Comm: comm.Is, As: as.Is} }
}

var whatIfCommand = &Command{
	Name:  "whatif",
	Args:  "[FILE...]",
	Short: "What a change would gain, or which changes are worth trying",
	Long: `Replays the capture with some changes. With none, it ranks those that are worth trying. ` +
		`Several exports must be the ranks of one job.

WHAT is one of:
  kernel:REGEX   the kernels that match, as for --name; kernel alone is all of them
  class:NAME     the kernels of a class, such as gemm
  graph          the graphs that were traced whole
  copy           all copies, or with :h2d, :d2h, :d2d, :h2h or :p2p those in one direction
  host           the CPU's time between CUDA calls, or with :RANGE that inside a range
  launch         the calls that launch, or with :RANGE those inside a range
  api            the other CUDA calls, such as cudaMalloc, but not their waiting; it takes :RANGE too
  comm           the transfer between ranks, but not the waiting

A FACTOR under 1 slows, and inf removes. Where changes meet, their factors multiply.`,
	Example: "nsysq whatif report.sqlite\nnsysq whatif --faster class:gemm=3 --faster host:load=2\n" +
		"nsysq whatif --no-wait all",
	Tables:   answer.WhatIfTables,
	UsesLoop: true,
	Declare:  declareWhatIf,
}

// leastFactor keeps the times of a replay within an int64.
const leastFactor = 0.001

func declareWhatIf(flags *Flags) Runner {
	var q answer.WhatIf
	flagtype.Repeatable(flags.FlagSet, "faster", "WHAT=FACTOR", "make something so many times as fast; repeatable",
		&q.Faster, parseSpeedUp)
	flagtype.Repeatable(flags.FlagSet, "no-wait", "RANGE",
		"let the synchronising calls and blocking copies in a range, or with all everywhere, return at once; repeatable",
		&q.NoWait, parseNoWait)
	flags.BoolVar(&q.Curve, "curve", false, "also give the gain at factors from 1 to 16")
	overrides := ClassFlag(flags.FlagSet)
	replaying := replayingFlags(flags)
	return func(s *session.Session, args []string) (*table.Result, error) {
		slowing := 1.0
		for _, speedUp := range q.Faster {
			slowing *= min(speedUp.Factor, 1)
		}
		if slowing < leastFactor {
			return nil, diag.Usagef("--faster: the factors under 1 multiply to less than %g; slow less", leastFactor)
		}
		names, err := s.Resolve(args)
		if err != nil {
			return nil, err
		}
		q.Replaying = replaying()
		q.Classes = *overrides
		return q.Of(s, names)
	}
}

func parseSpeedUp(text string) ([]answer.SpeedUp, error) {
	at := strings.LastIndex(text, "=")
	if at < 0 {
		return nil, errors.New("write WHAT=FACTOR, as in kernel:gemm=2")
	}
	target, err := replay.ParseTarget(text[:at])
	if err != nil {
		return nil, err
	}
	typed := strings.TrimSpace(text[at+1:])
	factor, err := strconv.ParseFloat(strings.TrimRight(typed, "x×"), 64)
	if err != nil || math.IsNaN(factor) || factor <= 0 {
		return nil, fmt.Errorf("%q is no factor; write 2 for twice as fast, 0.5 for half as fast, or inf to remove it", typed)
	}
	return []answer.SpeedUp{{Target: target, Factor: factor}}, nil
}

func parseNoWait(text string) ([]string, error) {
	if text == "" {
		return nil, errors.New("name a range, or write all")
	}
	return []string{text}, nil
}
