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
		Example: `  breakout eval --protocol nature
  breakout eval runs/first
  breakout eval dqn.zip --game pong --protocol dopamine --json
  breakout eval random --games 100 --trace random.jsonl`,
		Args: cobra.MaximumNArgs(1),
	}
	play := addPlayFlags(cmd)
	play.addPolicyFlag(cmd)
	play.addGamesFlag(cmd)
	trace := cmd.Flags().String("trace", "", "write every step to `FILE` as JSON Lines")
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		l, err := play.resolve(cmd, args)
		if err != nil {
			return err
		}
		l.announce()
		var result *eval.Result
		run := func(trace io.Writer) (err error) {
			match := l.matchOf(l.agents[0])
			match.Trace = trace
			result, err = match.Run(cmd.Context())
			return err
		}
		if *trace == "" {
			err = run(nil)
		} else if err = l.checkOutput("--trace", *trace); err == nil {
			err = folder.WriteFile(*trace, run)
		}
		if err != nil {
			return err
		}
		text := result.String()
		if best, worst := slices.Max(result.Scores), slices.Min(result.Scores); len(result.Scores) > 1 {
			text += fmt.Sprintf("\nBest:     %d, shown by `%s`", best, watchCommandFor(cmd, args, slices.Index(result.Scores, best)))
			text += fmt.Sprintf("\nWorst:    %d, shown by `%s`", worst, watchCommandFor(cmd, args, slices.Index(result.Scores, worst)))
		}
		return emit(cmd, result, text)
	})
	return cmd
}
