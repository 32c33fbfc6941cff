package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/gonum/stat"

	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/report/page"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/rundir"
)

const (
	recentGames = 100
	recentScore = "recent_score"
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
	init   string
	runs   []run
}

func readGroups(dirs []*rundir.Dir) (groups []group, err error) {
	for _, dir := range dirs {
		r, err := readRun(dir)
		if err != nil {
			return nil, err
		}
		c := r.Config
		c.Seed = 0
		at := slices.IndexFunc(groups, func(g group) bool { return g.config == c && g.init == r.Manifest.Init })
		if at < 0 {
			at = len(groups)
			groups = append(groups, group{config: c, init: r.Manifest.Init})
		}
		groups[at].runs = append(groups[at].runs, r)
	}
	return groups, nil
}

// Runs makes a page on the runs in the given folders, with their score curves as images. Several
// runs also get a summary by their settings, as a sweep does.
func Runs(dirs ...*rundir.Dir) (Document, Summary, error) {
	groups, err := readGroups(dirs)
	if err != nil {
		return Document{}, nil, err
	}
	training := page.Section{Heading: "Training", Charts: trainingCharts(groups)}
	if slices.ContainsFunc(groups, func(g group) bool { return g.config.EvalPeriodEpisodes > 0 }) {
		training.Text = []string{"Large marks are the evaluations during training, under the test's protocol."}
	}
	d := Document{Images: map[string]chart.Figure{"score-steps": training.Charts[:1], "score-minutes": training.Charts[1:2]}}
	var rows []ledger.Row
	if len(dirs) == 1 {
		d.Title = groups[0].runs[0].name()
		d.Lead = groups[0].runs[0].summary()
	} else {
		d.Title = fmt.Sprintf("%d runs", len(dirs))
		d.Lead = "Runs that differ only in their seed are drawn as their mean, with a band of one standard deviation."
		training.Legend = labels(groups)
		if rows, err = finishedRows(groups); err != nil {
			return Document{}, nil, err
		}
	}
	d.Sections = append(SweepSections(rows), training, testSection(groups), settingsSection(groups))
	return d, Summarize(rows), nil
}

// finishedRows counts copies of one run once.
func finishedRows(groups []group) (rows []ledger.Row, err error) {
	for _, g := range groups {
		for _, r := range g.runs {
			if r.result == nil {
				continue
			}
			row, err := ledger.FromRun(r.Dir, r.result)
			if err != nil {
				return nil, err
			}
			rows = append(rows, row)
		}
	}
	return ledger.Merge(rows), nil
}

func readRun(dir *rundir.Dir) (r run, err error) {
	r.Dir = dir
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
		return fmt.Sprintf("An unfinished run on %s: %d of at most %s.", r.Config.Game, len(r.episodes["steps"]), english.Plural(r.Config.Episodes, "episode", ""))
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
	startsVary := slices.ContainsFunc(groups, func(g group) bool { return g.init != groups[0].init })
	for i, g := range groups {
		if startsVary {
			all[i] = strings.TrimSpace(all[i] + " from " + startName(g.init))
		}
		var names []string
		for _, r := range g.runs {
			names = append(names, r.name())
		}
		all[i] = strings.TrimPrefix(all[i]+": "+strings.Join(names, ", "), ": ")
	}
	return all
}

func testSection(groups []group) page.Section {
	s := page.Section{Heading: "Test", Table: [][]string{{"Run", "Seed", "Score", "95% interval", "Games", "Steps", "Time", "Stopped by"}}}
	scores := chart.Chart{Title: "Test games", X: "games, from worst to best", Y: "score", Levels: referenceScores(groups)}
	for color, g := range groups {
		for _, r := range g.runs {
			row := []string{r.name(), strconv.Itoa(r.Config.Seed)}
			if r.result == nil {
				s.Table = append(s.Table, append(row, "unfinished", "", "", "", "", ""))
				continue
			}
			test := r.result.Test
			score, interval := fmt.Sprintf("%.1f", test.Mean), "–"
			if len(test.Scores) > 1 {
				score += fmt.Sprintf(" ± %.1f", test.Std)
				interval = fmt.Sprintf("%.1f to %.1f", test.CI95[0], test.CI95[1])
			}
			s.Table = append(s.Table, append(row, score, interval,
				strconv.Itoa(len(test.Scores)), strconv.Itoa(r.result.Steps), duration(r.result.Seconds), strings.ReplaceAll(r.result.StopReason, "_", " ")))
			games := chart.Series{Color: color}
			for rank, score := range slices.Sorted(slices.Values(test.Scores)) {
				games.Points = append(games.Points, chart.Point{X: float64(rank + 1), Y: float64(score)})
			}
			scores.Series = append(scores.Series, games)
			s.Text = append(s.Text, strings.Join(append([]string{fmt.Sprintf("%s: protocol %s", r.name(), test.Protocol)}, test.Warnings...), "; ")+".")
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
	starts := []string{"Began from"}
	for _, g := range groups {
		starts = append(starts, startName(g.init))
	}
	s.Table = append(s.Table, append(starts, "a model from --init is named by the start of its SHA-256"))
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
