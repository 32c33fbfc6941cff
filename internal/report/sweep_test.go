package report

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/testkit"
)

// seeds makes a run for each score, whose one episode scores the same.
func seeds(t *testing.T, values config.Values, scores ...float64) (rows []ledger.Row) {
	c := testkit.Must(config.Build(values))(t)
	for seed, score := range scores {
		c.Seed = seed
		rows = append(rows, ledger.Row{Config: c, TestScore: score, Curve: []ledger.Episode{{Number: 1, Steps: 10, Games: 2, Score: score}}})
	}
	return rows
}

func TestTheSummaryHasTheSettingsThatVary(t *testing.T) {
	rows := slices.Concat(seeds(t, config.Values{"gamma": "0.99"}, 7), seeds(t, config.Values{"gamma": "0.9"}, 1, 2, math.NaN(), 3))
	// The standard error is 1/√3, and t(2) is 4.303.
	const want = "gamma Test score 95% interval Seeds 0.9 2.0 -0.5 to 4.5 3 0.99 7.0 – 1"
	if got := strings.Join(strings.Fields(Summarize(rows).String()), " "); got != want {
		t.Errorf("got %q", got)
	}
}

func TestEachSettingThatVariesGetsItsPlots(t *testing.T) {
	var rows []ledger.Row
	for _, width := range []string{"128", "64", "1024"} {
		for _, loss := range []string{"huber", "squared"} {
			rows = append(rows, seeds(t, config.Values{"head_width": width, "loss": loss}, 1, 2)...)
		}
	}
	rows = slices.Concat(rows,
		seeds(t, config.Values{"epsilon_start": "0.1", "epsilon_end": "0.001"}, 3), seeds(t, config.Values{"gamma": "0.5", "batch_size": "2", "loss": "squared", "head_width": "3"}, 3))
	var got []string
	for _, s := range SweepSections(rows)[1:] {
		testkit.Must(chart.Figure(s.Charts).SVG())(t)
		got = append(got, s.Heading+": "+strings.Join(s.Charts[0].Categories, " ")+strings.Repeat(" ~", len(s.Charts[1].Series)))
	}
	want := []string{
		"By head_width: 64 128 1024 ~ ~ ~ ~ ~ ~", "By loss: huber squared ~ ~ ~ ~ ~ ~", "By epsilon_start, epsilon_end: 0.1 1 ~ ~", "The other runs: 1 ~",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestALearningCurveWeighsEpisodesByTheirGames(t *testing.T) {
	got := trailingScores([]ledger.Episode{{Games: 3, Score: 2}, {Games: 1, Score: 10}, {Games: 0, Score: math.NaN()}}, 2, 1)
	if got[0].Y != 2 || got[1].Y != 4 || got[2].Y != 10 {
		t.Errorf("got %v", got)
	}
}
