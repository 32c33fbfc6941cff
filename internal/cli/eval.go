package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/run/contest"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/lineup"
	"github.com/breakout/breakout/internal/run/scoring"
	"github.com/breakout/breakout/internal/sys/folder"
)

func evalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval [AGENT|SWEEP...]",
		Short: "Score agents over whole games, with no display",
		Long: `Score an agent over whole games, with no display. With no AGENT, the built-in one plays.
Several agents, a sweep's folder or --snapshots give a table, with a row for each model.
` + agentHelp,
		Example: `  breakout eval
  breakout eval runs/first
  breakout eval dqn.zip --game pong --protocol dopamine --json
  breakout eval ppo.onnx --game breakout --temperature 1
  breakout eval runs/appendix-f --protocol dopamine --out scores.csv
  breakout eval random --games 100 --trace random.jsonl`,
	}
	f := &evalFlags{manyFlags: addManyFlags(cmd, "out"), trace: output{flag: "--trace", formats: []format{traceFormat}}}
	cmd.Flags().StringVar(&f.trace.path, "trace", "", "write every step of one agent to `FILE` as JSON Lines")
	cmd.RunE = action(f.run)
	return cmd
}

type evalFlags struct {
	*manyFlags
	trace output
}

func (f *evalFlags) run(cmd *cobra.Command, args []string) error {
	entries, err := contest.Read(args, false, f.snapshots)
	if err != nil {
		return err
	}
	warn(cmd, entries.Warnings...)
	f.Many = len(args) > 1 || entries.HasMethods()
	if f.trace.path != "" && (f.Many || f.board.path != "") {
		return usagef("--trace follows the games of one agent as they are played: name one, and drop --out and --snapshots")
	}
	l, match, err := f.resolve(cmd, entries.Names())
	if err != nil {
		return err
	}
	announce(cmd, args)
	if !f.Many {
		return f.scoreOne(cmd, args, l, match)
	}
	results, err := f.play(cmd, l, match, func(row ledger.Scored) error { return emit(cmd, row, "") })
	if err != nil || wantsJSON(cmd) {
		return err
	}
	return emit(cmd, nil, report.Scores(results))
}

func (f *evalFlags) playOne(cmd *cobra.Command, l *lineup.Lineup, match scoring.Match) (result *eval.Result, err error) {
	if f.board.path != "" {
		results, err := f.play(cmd, l, match, nil)
		if err != nil {
			return nil, err
		}
		return results[0].Result, nil
	}
	run := func(trace io.Writer) (err error) {
		match.Trace = trace
		if result, err = l.Agents[0].Join(match).Run(cmd.Context()); err == nil {
			result = l.Agents[0].Annotate(*result)
		}
		return err
	}
	if f.trace.path == "" {
		err = run(nil)
	} else if err = f.trace.check(l); err == nil {
		err = folder.WriteFile(f.trace.path, run)
	}
	return result, err
}

func (f *evalFlags) scoreOne(cmd *cobra.Command, args []string, l *lineup.Lineup, match scoring.Match) error {
	result, err := f.playOne(cmd, l, match)
	if err != nil {
		return err
	}
	text := result.String()
	if best, worst := slices.Max(result.Scores), slices.Min(result.Scores); len(result.Scores) > 1 {
		text += fmt.Sprintf("\nBest:     %d, shown by `%s`", best, watchCommandFor(cmd, args, result.Protocol.Name, slices.Index(result.Scores, best)))
		text += fmt.Sprintf("\nWorst:    %d, shown by `%s`", worst, watchCommandFor(cmd, args, result.Protocol.Name, slices.Index(result.Scores, worst)))
	}
	return emit(cmd, result, text)
}
