package report

import (
	"cmp"
	"fmt"
	"maps"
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
	var d Document
	d.AddSweep(rows)
	for _, s := range d.Sections[1:] {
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

func TestAMethodHasOneColourAndAGameItsOwnAxes(t *testing.T) {
	var rows []ledger.Row
	for i, game := range []string{"boxing", "qbert"} {
		for width := 1 + i; width <= 9; width++ {
			rows = append(rows, seeds(t, config.Values{"game": game, "head_width": fmt.Sprint(width)}, 1, 2)...)
		}
	}
	var d Document
	d.AddSweep(rows)
	d.IncludeExtraImages()
	colorOf, labelOf := map[string]int{}, map[int]string{}
	for _, game := range []string{"boxing", "qbert"} {
		figure := d.Images["by-head_width-"+game]
		if len(figure) != 2 || !strings.HasSuffix(figure[0].Title, game) {
			t.Fatalf("the images are %v", slices.Collect(maps.Keys(d.Images)))
		}
		for _, s := range slices.Concat(figure[0].Series, figure[1].Series) {
			if s.Style == chart.Dots {
				continue
			}
			if color, seen := colorOf[s.Label]; s.Label == "" || seen && color != s.Color || cmp.Or(labelOf[s.Color], s.Label) != s.Label {
				t.Errorf("%s: %q has colour %d, after %v", game, s.Label, s.Color, colorOf)
			}
			colorOf[s.Label], labelOf[s.Color] = s.Color, s.Label
		}
	}
}

func TestRunsOnUnlikeROMsAreNotPooledAndTwinsAreNamed(t *testing.T) {
	rows := seeds(t, config.Values{"game": "amidar"}, 1, 2, 3)
	rows[0].Name, rows[1].Name, rows[2].Name = "a", "b", "c"
	rows[1].ROM = "acb7750b4d0c4bd34969802a7deb2990" // ALE's, where the others have the fetched one
	rows[2].Config.Seed = 0
	rows = ledger.Merge(rows)
	summary, caveats := Summarize(rows), strings.Join(ledger.Caveats(rows), "\n")
	if len(summary) != 2 || !strings.Contains(summary.String(), "acb7750b") || len(panelsOf(rows)) != 2 ||
		!strings.Contains(caveats, "a has the same settings and seed as c") || !strings.Contains(caveats, "not comparable") {
		t.Errorf("got:\n%s%s", summary, caveats)
	}
}

func TestALearningCurveWeighsEpisodesByTheirGames(t *testing.T) {
	got := trailingScores([]ledger.Episode{{Games: 3, Score: 2}, {Games: 1, Score: 10}, {Games: 0, Score: math.NaN()}}, 2, 1)
	if got[0].Y != 2 || got[1].Y != 4 || got[2].Y != 10 {
		t.Errorf("got %v", got)
	}
}
