package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/sys/folder"
)

func evalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval [AGENT]",
		Short: "Score an agent over whole games, with no display",
		Long:  "Score an agent over whole games, with no display. With no AGENT, the built-in one plays.\n" + agentHelp,
		Example: `  breakout eval
  breakout eval runs/first
  breakout eval dqn.zip --game pong --protocol dopamine --json
  breakout eval random --games 100 --trace random.jsonl`,
		Args: cobra.MaximumNArgs(1),
	}
	play := addPlayFlags(cmd)
	play.addGamesFlag(cmd)
	trace := output{flag: "--trace", formats: []format{traceFormat}}
	cmd.Flags().StringVar(&trace.path, "trace", "", "write every step to `FILE` as JSON Lines")
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		l, match, err := play.resolve(cmd, args)
		if err == nil && trace.path != "" {
			err = trace.check(l)
		}
		if err != nil {
			return err
		}
		announce(cmd, args)
		var result *eval.Result
		run := func(trace io.Writer) (err error) {
			match.Trace = trace
			result, err = l.Agents[0].Play(cmd.Context(), match)
			return err
		}
		if trace.path == "" {
			err = run(nil)
		} else {
			err = folder.WriteFile(trace.path, run)
		}
		if err != nil {
			return err
		}
		text := result.String()
		if best, worst := slices.Max(result.Scores), slices.Min(result.Scores); len(result.Scores) > 1 {
			text += fmt.Sprintf("\nBest:     %d, shown by `%s`", best, watchCommandFor(cmd, args, result.Protocol.Name, slices.Index(result.Scores, best)))
			text += fmt.Sprintf("\nWorst:    %d, shown by `%s`", worst, watchCommandFor(cmd, args, result.Protocol.Name, slices.Index(result.Scores, worst)))
		}
		return emit(cmd, result, text)
	})
	return cmd
}
