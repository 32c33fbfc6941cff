package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/run/lineup"
	"github.com/breakout/breakout/internal/run/scoring"
	"github.com/breakout/breakout/internal/sys/folder"
)

// maxCompared keeps the pairs few enough to read.
const maxCompared = 20

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare AGENT AGENT...",
		Short: "Score two or more agents on the same seeds, and say which differ",
		Long:  "Score two or more agents on the same seeds, and say which differ.\n" + agentHelp,
		Example: `  breakout compare runs/first builtin random
  breakout compare dqn.zip runs/first --protocol dqn-2015 --games 100 --out compare.html`,
	}
	play := addPlayFlags(cmd)
	play.addGamesFlag(cmd)
	out := output{flag: "--out", formats: []format{pageFormat}}
	cmd.Flags().StringVar(&out.path, "out", "", "write a page with the score distributions to `FILE`, ending in .html")
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		if len(args) < 2 || len(args) > maxCompared {
			return usagef("compare takes 2 to %d agents, and got %d: name run folders, model files, builtin or random", maxCompared, len(args))
		}
		l, match, err := play.resolve(cmd, args)
		if err != nil {
			return err
		}
		var comparison *report.Comparison
		if out.path == "" {
			comparison, err = compare(cmd, l, match)
		} else if err = out.check(l); err == nil {
			// The file is opened first, so that no games are lost over it.
			err = folder.WriteFile(out.path, func(w io.Writer) (err error) {
				if comparison, err = compare(cmd, l, match); err != nil {
					return err
				}
				return comparison.Page().Encode(w)
			})
		}
		if err != nil {
			return err
		}
		text := comparison.String()
		if out.path != "" {
			text += "\nWrote " + out.path
		}
		return emit(cmd, comparison, text)
	})
	return cmd
}

func compare(cmd *cobra.Command, l *lineup.Lineup, match scoring.Match) (*report.Comparison, error) {
	var entrants []report.Entrant
	for _, a := range l.Agents {
		result, err := a.Play(cmd.Context(), match)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", a.Name, err)
		}
		entrants = append(entrants, report.Entrant{Name: a.Name, Result: result})
	}
	return report.Compare(entrants), nil
}
