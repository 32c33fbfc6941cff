package paper

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/stats"
)

// assumptions tells a reader who has only the page what the verdicts rest on.
func assumptions(rows []ledger.Row) report.Section {
	var configs []config.Values
	for _, point := range report.GroupRows(rows, nil) {
		configs = append(configs, point.Config.Values())
	}
	ours := func(keys ...string) string {
		var settings []string
		for _, key := range keys {
			var values []string
			for _, c := range configs {
				if !slices.Contains(values, c[key]) {
					values = append(values, c[key])
				}
			}
			settings = append(settings, key+" = "+english.WordSeries(values, "or"))
		}
		return strings.Join(settings, "; ")
	}
	reference, _ := eval.ReferenceScores(install.DefaultGame) // it has them
	return report.Section{
		Heading: "What was assumed",
		Lead: "We worked from the paper's supplement, which leaves much open. The settings on the right are our choices, so a verdict against the paper " +
			"may be a verdict against one of them.",
		Table: [][]string{
			{"Part", "The supplement states", "These runs have"},
			{"Network", "ReLU layers on a feature of the state and the action, but no sizes", "DQN's three convolutions, then " + ours("head", "head_layers", "head_width", "whitening", "action_sharing")},
			{"Learning", "Double DQN in Appendix F, with no optimiser; heavy ball in Algorithm 1, with no values", ours("target", "loss", "optimizer", "learning_rate", "batch_size", "gamma")},
			{"Length", "at most 200 episodes, about 400,000 steps", ours("episodes", "episode_steps")},
			{"Test", "greedy play, but no absolute score", "the mean score of whole games: " + ours("test_protocol", "test_games") + fmt.Sprintf(". Random play scores %g, and a human %g", reference.Random, reference.Human)},
			{"Convergence rate", "no measure", "a fit to the Q-values of fixed states"},
		},
		Text: convergenceNotes(rows),
	}
}

// convergenceNotes says whether the runs were still improving when they ended.
func convergenceNotes(rows []ledger.Row) []string {
	gains := report.Group{Rows: rows}.Known(lateGain)
	if len(gains) < 2 {
		return []string{"Nothing here shows that the runs have converged: that takes the learning curves of several."}
	}
	gain := stats.Mean(gains)
	evidence := fmt.Sprintf("From the third quarter of a run to the last, the mean training score changes by %s", gain)
	if gain.Positive() == stats.Supported {
		return []string{"The runs have not converged. " + evidence + ". The scores and the rates describe agents that were still improving."}
	}
	return []string{evidence + ". That shows no late gain, but it does not show that the runs have converged."}
}

// lateGain is the mean score of the games in a run's last quarter, less that in the quarter before.
func lateGain(row ledger.Row) float64 {
	length := len(row.Curve)
	return report.MeanScore(row.Curve[length*3/4:]) - report.MeanScore(row.Curve[length/2:length*3/4])
}
