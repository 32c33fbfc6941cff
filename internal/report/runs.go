// Package report turns runs, and the table of a sweep, into pages and figures.
package report

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/report/page"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/sys/install"
)

// Breakout's random and human scores, as in the usual table for human-normalised results.
const (
	randomScore = 1.7
	humanScore  = 30.5
)

const (
	recentGames = 100
	recentScore = "recent_score"
	maxPoints   = 1000
)

type run struct {
	*rundir.Dir
	result   *rundir.Result // nil if unfinished
	episodes map[string][]float64
	evals    map[string][]float64
}

// A group is runs that differ only in their seed.
type group struct {
	config config.Config
	runs   []run
}

func readGroups(paths []string) (groups []group, err error) {
	for _, path := range paths {
		r, err := readRun(path)
		if err != nil {
			return nil, err
		}
		c := r.Config
		c.Seed = 0
		at := slices.IndexFunc(groups, func(g group) bool { return g.config == c })
		if at < 0 {
			at, groups = len(groups), append(groups, group{config: c})
		}
		groups[at].runs = append(groups[at].runs, r)
	}
	return groups, nil
}

// ScoreCharts writes the runs' score against steps and against minutes, as images in dir.
func ScoreCharts(dir string, paths ...string) error {
	groups, err := readGroups(paths)
	if err != nil {
		return err
	}
	charts := trainingCharts(groups)
	return errors.Join(writeImages(filepath.Join(dir, "score-steps"), charts[0]), writeImages(filepath.Join(dir, "score-minutes"), charts[1]))
}

// Runs writes one page on the runs in the given folders.
func Runs(out string, paths ...string) error {
	groups, err := readGroups(paths)
	if err != nil {
		return err
	}
	p := page.Page{Title: fmt.Sprintf("%d runs", len(paths)), Lead: "Runs that differ only in their seed are drawn as their mean, with a band of one standard deviation."}
	training := page.Section{Heading: "Training", Charts: trainingCharts(groups)}
	if slices.ContainsFunc(groups, func(g group) bool { return g.config.EvalPeriodEpisodes > 0 }) {
		training.Text = []string{"Large marks are the evaluations during training, under the test's protocol."}
	}
	if len(paths) == 1 {
		p.Title, p.Lead = groups[0].runs[0].name(), groups[0].runs[0].summary()
	} else {
		training.Legend = labels(groups)
	}
	p.Sections = []page.Section{training, testSection(groups), settingsSection(groups)}
	return p.Write(out)
}

func readRun(path string) (r run, err error) {
	if r.Dir, err = rundir.Open(path); err != nil {
		return r, err
	}
	if r.result, err = r.Result(); err != nil {
		return r, err
	}
	if r.episodes, err = r.Columns(rundir.EpisodesFile, "steps", "epsilon", "score", "loss", "mean_q", "live_features", "seconds"); err != nil {
		return r, err
	}
	if r.Config.EvalPeriodEpisodes > 0 {
		if r.evals, err = r.Columns(rundir.EvalsFile, "steps", "seconds", "score"); err != nil {
			return r, err
		}
	}
	for _, log := range []map[string][]float64{r.episodes, r.evals} {
		for _, seconds := range log["seconds"] {
			log["minutes"] = append(log["minutes"], seconds/60)
		}
	}
	games, err := r.Columns(rundir.GamesFile, "steps", "score")
	ended := 0
	for _, steps := range r.episodes["steps"] {
		for ended < len(games["steps"]) && games["steps"][ended] <= steps {
			ended++
		}
		r.episodes[recentScore] = append(r.episodes[recentScore], stat.Mean(games["score"][max(0, ended-recentGames):ended], nil))
	}
	return r, err
}

func (r run) name() string {
	path, err := filepath.Abs(r.Path)
	if err != nil {
		path = r.Path
	}
	return filepath.Base(path)
}

func (r run) summary() string {
	if r.result == nil {
		return fmt.Sprintf("An unfinished run on %s: %d of at most %d episodes.", r.Config.Game, len(r.episodes["steps"]), r.Config.Episodes)
	}
	return fmt.Sprintf("Test score %.1f on %s, after %d steps in %s.", r.result.Test.Mean, r.Config.Game, r.result.Steps, duration(r.result.Seconds))
}

func duration(seconds float64) string { return (time.Duration(seconds) * time.Second).String() }

func labels(groups []group) []string {
	configs := make([]config.Config, len(groups))
	for i, g := range groups {
		configs[i] = g.config
	}
	all := differences(configs)
	for i, g := range groups {
		var names []string
		for _, r := range g.runs {
			names = append(names, r.name())
		}
		all[i] = strings.TrimPrefix(all[i]+": "+strings.Join(names, ", "), ": ")
	}
	return all
}

// differences describes each config by the settings on which the configs do not all agree.
func differences(configs []config.Config) (described []string) {
	for _, parts := range config.Differences(configs) {
		described = append(described, strings.ReplaceAll(strings.Join(parts, ", "), "=", " = "))
	}
	return described
}

func trainingCharts(groups []group) []chart.Chart {
	curves := func(title, y, x, column string) chart.Chart {
		c := chart.Chart{Title: title, X: x, Y: y}
		for i, g := range groups {
			c.Series = append(c.Series, chart.Series{Color: i, Points: g.curve(x, column)})
		}
		return c
	}
	const scoreAxis = "mean of the last 100 games"
	bySteps, byTime := curves("Score in training", scoreAxis, "steps", recentScore), curves("Score against time", scoreAxis, "minutes", recentScore)
	if len(groups) == 1 && len(groups[0].runs) == 1 {
		bySteps.Series = append(bySteps.Series, chart.Series{Label: "one episode's games", Style: chart.Dots, Points: groups[0].curve("steps", "score")})
		bySteps.LegendLeft = true
	}
	for color, g := range groups {
		for _, r := range g.runs {
			if len(r.evals) > 0 {
				bySteps.Series, byTime.Series = append(bySteps.Series, r.evalMarks(color, "steps")), append(byTime.Series, r.evalMarks(color, "minutes"))
			}
		}
	}
	bySteps.Levels, byTime.Levels = referenceScores(groups), referenceScores(groups)
	loss := curves("Loss", "mean over the episode's updates", "steps", "loss")
	loss.LogY = true
	return []chart.Chart{
		bySteps, byTime, curves("Exploration", "ε", "steps", "epsilon"), loss,
		curves("Q-value", "mean over the actions learnt from", "steps", "mean_q"),
		curves("Live features", "share not zero somewhere in a batch", "steps", "live_features"),
	}
}

func (r run) evalMarks(color int, x string) chart.Series {
	marks := chart.Series{Style: chart.Marks, Color: color}
	for i, score := range r.evals["score"] {
		marks.Points = append(marks.Points, chart.Point{X: r.evals[x][i], Y: score})
	}
	return marks
}

func referenceScores(groups []group) []chart.Level {
	if slices.ContainsFunc(groups, func(g group) bool { return g.config.Game != install.DefaultGame }) {
		return nil
	}
	return []chart.Level{
		{Label: fmt.Sprint("random ", randomScore), From: randomScore},
		{Label: fmt.Sprint("human ", humanScore), From: humanScore, LabelLeft: true},
	}
}

// curve averages a column, episode by episode, over the runs that got that far.
func (g group) curve(x, y string) (points []chart.Point) {
	longest := 0
	for _, r := range g.runs {
		longest = max(longest, len(r.episodes[x]))
	}
	for episode := 0; episode < longest; episode += 1 + longest/maxPoints {
		var xs, ys []float64
		for _, r := range g.runs {
			if episode < len(r.episodes[x]) && !math.IsNaN(r.episodes[y][episode]) {
				xs, ys = append(xs, r.episodes[x][episode]), append(ys, r.episodes[y][episode])
			}
		}
		points = append(points, chart.Mean(stat.Mean(xs, nil), ys))
	}
	return points
}

func testSection(groups []group) page.Section {
	s := page.Section{Heading: "Test", Table: [][]string{{"Run", "Seed", "Score", "95% interval", "Games", "Steps", "Time", "Stopped by"}}}
	scores := chart.Chart{Title: "Test games", X: "games, from worst to best", Y: "score", Levels: referenceScores(groups)}
	for color, g := range groups {
		var means []float64
		for _, r := range g.runs {
			row := []string{r.name(), strconv.Itoa(r.Config.Seed)}
			if r.result == nil {
				s.Table = append(s.Table, append(row, "unfinished", "", "", "", "", ""))
				continue
			}
			test := r.result.Test
			means = append(means, test.Mean)
			s.Table = append(s.Table, append(row, fmt.Sprintf("%.1f ± %.1f", test.Mean, test.Std), fmt.Sprintf("%.1f to %.1f", test.CI95[0], test.CI95[1]),
				strconv.Itoa(len(test.Scores)), strconv.Itoa(r.result.Steps), duration(r.result.Seconds), strings.ReplaceAll(r.result.StopReason, "_", " ")))
			games := chart.Series{Color: color}
			for rank, score := range slices.Sorted(slices.Values(test.Scores)) {
				games.Points = append(games.Points, chart.Point{X: float64(rank + 1), Y: float64(score)})
			}
			scores.Series = append(scores.Series, games)
			s.Text = append(s.Text, strings.Join(append([]string{fmt.Sprintf("%s: protocol %s", r.name(), test.Protocol)}, test.Warnings...), "; ")+".")
		}
		if mean := chart.Mean(0, means); len(means) > 1 {
			s.Table = append(s.Table, []string{fmt.Sprintf("Mean of the %d above", len(means)), "", fmt.Sprintf("%.1f ± %.1f", mean.Y, mean.Spread), "", "", "", "", ""})
		}
	}
	if len(scores.Series) > 0 {
		s.Charts = []chart.Chart{scores}
	}
	return s
}

func settingsSection(groups []group) page.Section {
	header := []string{"Setting"}
	for _, g := range groups {
		header = append(header, g.runs[0].name())
	}
	s := page.Section{Heading: "Settings", Table: [][]string{append(header, "Meaning")}}
	for _, f := range groups[0].config.Fields() {
		if f.Key == "seed" {
			continue
		}
		row := []string{f.Key}
		for _, g := range groups {
			row = append(row, g.config.Values()[f.Key])
		}
		s.Table = append(s.Table, append(row, f.Help))
	}
	for _, g := range groups {
		for _, r := range g.runs {
			m := r.Manifest
			made := fmt.Sprintf("Trained by breakout %s with %s, ROM %s, on %s (%s kernels).", m.Version, m.Emulator, m.ROM, m.CPU, m.Kernels)
			if !slices.Contains(s.Text, made) {
				s.Text = append(s.Text, made)
			}
		}
	}
	return s
}
