package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/run/status"
)

// Runs makes a page on the runs in the given folders. Several also get a summary by their settings, as a sweep does.
func Runs(dirs ...*rundir.Dir) (Document, Summary, error) {
	var all []ledger.Row
	for _, dir := range dirs {
		row, err := ledger.FromRun(dir)
		if err != nil {
			return Document{}, nil, err
		}
		// Folders of one name are told apart by their paths.
		if slices.ContainsFunc(all, func(other ledger.Row) bool { return other.Name == row.Name }) {
			row.Name = dir.Path
		}
		all = append(all, row)
	}
	rows := ledger.Merge(all)
	panels := panelsOf(rows)

	d := Document{Title: all[0].Name, Lead: runLead(all[0]), Caveats: ledger.Caveats(rows)}
	var summary Summary
	if len(all) > 1 {
		d.Title = fmt.Sprintf("%d runs", len(all))
		d.Lead = "Runs that differ only in their seed are drawn as their mean, with a band of one standard deviation."
		d.addComparisons(rows, panels)
		summary = Summarize(rows)
	}
	for _, p := range panels {
		charts := p.trainingCharts()
		d.Sections = append(d.Sections, Section{Heading: p.titled("Training"), Charts: charts})
		d.addExtraImage("score-steps", charts[:1])
		d.addExtraImage("score-minutes", charts[1:2])
	}
	d.Sections = append(d.Sections, testSection(all, panels), settingsSection(sortedGroups(rows)))
	return d, summary, nil
}

func runLead(row ledger.Row) string {
	result := row.Folder.Result
	if result == nil {
		return fmt.Sprintf("An unfinished run on %s: %d of at most %s.", row.Config.Game, len(row.Curve), english.Plural(row.Config.Episodes, "episode", ""))
	}
	lead := fmt.Sprintf("Test score %.1f on %s, after %d steps in %s.", result.Test.Mean, row.Config.Game, result.Steps, status.Duration(result.Seconds))
	if result.InitTest != nil {
		lead += fmt.Sprintf(" The model that it began from scores %.1f.", result.InitTest.Mean)
	}
	return lead
}

func testSection(all []ledger.Row, panels []panel) Section {
	s := Section{Heading: "Test", Table: [][]string{{"Run", "Seed", "Score", "95% interval", "Games", "Steps", "Time", "Stopped by"}}}
	for _, row := range all {
		cells := []string{row.Name, strconv.Itoa(row.Config.Seed)}
		result := row.Folder.Result
		if result == nil {
			s.Table = append(s.Table, append(cells, "unfinished", "", "", "", "", ""))
			continue
		}
		test := result.Test
		score := fmt.Sprintf("%.1f", test.Mean)
		if len(test.Scores) > 1 {
			score += fmt.Sprintf(" ± %.1f", test.Std)
		}
		s.Table = append(s.Table, append(cells, score, intervalCell(test.CI95),
			strconv.Itoa(len(test.Scores)), strconv.Itoa(result.Steps), status.Duration(result.Seconds), strings.ReplaceAll(result.StopReason, "_", " ")))
		s.Text = append(s.Text, strings.Join(append([]string{fmt.Sprintf("%s: protocol %s", row.Name, test.Protocol)}, test.Warnings...), "; ")+".")
	}
	for _, p := range panels {
		if c := p.testChart(); len(c.Series) > 0 {
			s.Charts = append(s.Charts, c)
		}
	}
	return s
}

func (p panel) testChart() chart.Chart {
	c := chart.Chart{Title: p.titled("Test games"), X: "games, from worst to best", Y: "score", Levels: p.referenceScores()}
	for _, m := range p.methods {
		label := m.labelWithRuns()
		for _, row := range m.Rows {
			if row.Folder.Result == nil {
				continue
			}
			games := chart.Series{Label: label, Color: m.color}
			for rank, score := range slices.Sorted(slices.Values(row.Folder.Result.Test.Scores)) {
				games.Points = append(games.Points, chart.Point{X: float64(rank + 1), Y: float64(score)})
			}
			c.Series = append(c.Series, games)
			label = ""
		}
	}
	return c
}

func settingsSection(groups []Group) Section {
	row := func(name, meaning string, of func(Group) string) []string {
		cells := []string{name}
		for _, g := range groups {
			cells = append(cells, of(g))
		}
		return append(cells, meaning)
	}
	s := Section{Heading: "Settings", Table: [][]string{row("Setting", "Meaning", func(g Group) string { return g.Rows[0].Name })}}
	for i, f := range groups[0].Config.Fields() {
		if f.Key != "seed" {
			s.Table = append(s.Table, row(f.Key, f.Help, func(g Group) string { return g.Config.Fields()[i].String() }))
		}
	}
	s.Table = append(s.Table, row("Began from", "a model from --init is named by the start of its SHA-256", func(g Group) string { return startName(g.Init) }))
	for _, g := range groups {
		for _, r := range g.Rows {
			m := r.Folder.Manifest
			made := fmt.Sprintf("Trained by breakout %s with %s, ROM %s, on %s (%s kernels).", m.Version, m.Emulator, m.ROM, m.CPU, m.Kernels)
			if !slices.Contains(s.Text, made) {
				s.Text = append(s.Text, made)
			}
		}
	}
	return s
}
