package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/internal/report"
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
	out := cmd.Flags().String("out", "", "write a page with the score distributions to `FILE`, ending in .html")
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		if len(args) < 2 || len(args) > maxCompared {
			return usagef("compare takes 2 to %d agents, and got %d: name run folders, model files, builtin or random", maxCompared, len(args))
		}
		if *out != "" && !strings.HasPrefix(strings.ToLower(filepath.Ext(*out)), ".htm") {
			return usagef("--out %s would be a page: end the name with .html, or use --json for the figures", *out)
		}
		l, err := play.resolve(cmd, args)
		if err != nil {
			return err
		}
		var comparison *report.Comparison
		if *out == "" {
			comparison, err = compare(cmd, l)
		} else if err = l.checkOutput("--out", *out); err == nil {
			// The file is opened first, so that no games are lost over it.
			err = folder.WriteFile(*out, func(w io.Writer) (err error) {
				if comparison, err = compare(cmd, l); err != nil {
					return err
				}
				return comparison.Page().Encode(w)
			})
		}
		if err != nil {
			return err
		}
		text := comparison.String()
		if *out != "" {
			text += "\nWrote " + *out
		}
		return emit(cmd, comparison, text)
	})
	return cmd
}

func compare(cmd *cobra.Command, l lineup) (*report.Comparison, error) {
	var entrants []report.Entrant
	for _, a := range l.agents {
		result, err := l.matchOf(a).Run(cmd.Context())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", a.name, err)
		}
		entrants = append(entrants, report.Entrant{Name: a.name, Result: result})
	}
	return report.Compare(entrants), nil
}
