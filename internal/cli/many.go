package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/internal/run/contest"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/lineup"
	"github.com/breakout/breakout/internal/run/scoring"
)

// manyFlags are the flags with which eval and compare score many models.
type manyFlags struct {
	*playFlags
	snapshots bool
	board     output
}

func addManyFlags(cmd *cobra.Command, boardFlag string) *manyFlags {
	f := &manyFlags{playFlags: addPlayFlags(cmd), board: output{flag: "--" + boardFlag, formats: []format{scoresFormat}}}
	f.addGamesFlag(cmd)
	cmd.Flags().BoolVar(&f.snapshots, "snapshots", false, "also score each run's snapshots")
	cmd.Flags().StringVar(&f.board.path, boardFlag, "", "keep a row for each model in this CSV `FILE`, and play only those that it lacks")
	return f
}

// play scores the lineup. finished may be nil.
func (f *manyFlags) play(cmd *cobra.Command, l *lineup.Lineup, match scoring.Match, finished func(ledger.Scored) error) (_ []ledger.Scored, err error) {
	c := &contest.Contest{Match: match, Finished: finished}
	if f.board.path != "" {
		if err := f.board.check(l); err != nil {
			return nil, err
		}
		if c.Board, err = ledger.OpenScoreboard(f.board.path); err != nil {
			return nil, err
		}
		defer c.Board.Close()
	}
	results, err := c.Play(cmd.Context(), l.Agents)
	if c.Board != nil && errors.Is(err, cmd.Context().Err()) && err != nil {
		err = kept{fmt.Errorf("interrupted; %s has the models that had finished, and the same command plays the rest", f.board.path)}
	}
	return results, err
}
