package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/report/page"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/stats"
)

// SweepLead says how many runs a table has, and what made them.
func SweepLead(rows []ledger.Row) string {
	games, versions := map[string]bool{}, map[string]bool{}
	for _, row := range rows {
		games[row.Config.Game] = true
		versions[row.Version] = true
	}
	list := func(set map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(set)), ", ") }
	return fmt.Sprintf("%s on %s, by breakout %s.", english.Plural(len(rows), "finished run", ""), list(games), list(versions))
}

// SweepSections are a table of the settings that vary, then a score plot and learning curves for each.
func SweepSections(rows []ledger.Row) []page.Section {
	if len(rows) == 0 {
		return nil
	}
	sections := []page.Section{{Heading: "Scores by setting", Table: Summarize(rows).Table(), Text: []string{
		"A run's test score is the mean of its test games. The interval is Student's, for the mean over seeds. " +
			"In the plots, dots are single runs and bars are one standard deviation. " + CurvesNote,
	}}}
	byStart := map[string][]Group{}
	for _, g := range sortedGroups(rows) {
		byStart[g.Init] = append(byStart[g.Init], g)
	}
	for _, init := range slices.Sorted(maps.Keys(byStart)) {
		for _, section := range settingSections(byStart[init]) {
			if len(byStart) > 1 {
				section.Heading += ", from " + startName(init)
			}
			sections = append(sections, section)
		}
	}
	return sections
}

// settingSections plots groups that differ in their settings alone.
func settingSections(groups []Group) (sections []page.Section) {
	shown := map[config.Config]bool{}
	for _, keys := range axes(groups) {
		c := along(keys, groups)
		for _, line := range c.lines {
			for _, g := range line {
				shown[g.Config] = true
			}
		}
		if len(c.lines) > 0 {
			sections = append(sections, c.section())
		}
	}
	if rest := slices.DeleteFunc(groups, func(g Group) bool { return shown[g.Config] }); len(rest) > 0 {
		sections = append(sections, sideBySide(rest, len(shown) > 0))
	}
	return sections
}

// axes lists the settings that vary. Those that only ever change together, such as a grid's paired
// lists, make one axis.
func axes(groups []Group) (all [][]string) {
	values := make([]config.Values, len(groups))
	for i, g := range groups {
		values[i] = g.Config.Values()
	}
	var patterns [][]int
	for _, key := range config.Varied(configsOf(groups)) {
		pattern := make([]int, len(groups)) // each group's value, numbered by first occurrence
		numbers := map[string]int{}
		for i := range groups {
			if _, known := numbers[values[i][key]]; !known {
				numbers[values[i][key]] = len(numbers)
			}
			pattern[i] = numbers[values[i][key]]
		}
		at := slices.IndexFunc(patterns, func(other []int) bool { return slices.Equal(pattern, other) })
		if at < 0 {
			at = len(all)
			patterns = append(patterns, pattern)
			all = append(all, nil)
		}
		all[at] = append(all[at], key)
	}
	return all
}

// A comparison sets groups against each other along one axis. Unlike runs are never pooled, so each
// combination of the other settings is a line of its own.
type comparison struct {
	name      string
	values    []string // along the axis
	place     map[config.Config]int
	lines     [][]Group
	lineNames []string
}

func along(keys []string, groups []Group) comparison {
	c := comparison{name: strings.Join(keys, ", "), place: map[config.Config]int{}}
	var others []config.Config
	byOthers := map[config.Config][]Group{}
	for _, g := range groups {
		rest := g.Config.With(groups[0].Config, keys)
		if byOthers[rest] == nil {
			others = append(others, rest)
		}
		byOthers[rest] = append(byOthers[rest], g)
	}
	others = slices.DeleteFunc(others, func(rest config.Config) bool { return len(byOthers[rest]) < 2 })
	c.lineNames = differences(others)
	for _, rest := range others {
		c.lines = append(c.lines, byOthers[rest])
	}

	onAxis := func(g Group) config.Config { return groups[0].Config.With(g.Config, keys) }
	compared := slices.Concat(c.lines...)
	slices.SortFunc(compared, func(a, b Group) int { return onAxis(a).Compare(onAxis(b)) })
	for _, g := range compared {
		if value := g.Config.Values()[keys[0]]; !slices.Contains(c.values, value) {
			c.values = append(c.values, value)
		}
		c.place[g.Config] = len(c.values) - 1
	}
	return c
}

// sideBySide compares groups that differ in several settings at once, or shows a lone one.
func sideBySide(groups []Group, afterOthers bool) page.Section {
	c := comparison{name: "set of settings", place: map[config.Config]int{}, lines: [][]Group{groups}, lineNames: []string{""}}
	var key []string
	for i, label := range Labels(groups) {
		c.values = append(c.values, fmt.Sprint(i+1))
		c.place[groups[i].Config] = i
		if label != "" {
			key = append(key, fmt.Sprintf("%d: %s", i+1, label))
		}
	}
	section := c.section()
	section.Text = append(key, section.Text...)
	section.Heading = "All runs"
	if afterOthers {
		section.Heading = "The other runs"
	}
	return section
}

func (c comparison) section() page.Section {
	axis, _, _ := strings.Cut(c.name, ",")
	scores := chart.Chart{Title: "Test score", X: axis, Y: "mean of the test games", Categories: c.values}
	curves := chart.Chart{Title: "Learning curves", X: "steps", Y: "training score", Shades: len(c.values)}
	labelled := map[int]bool{}
	for i, line := range c.lines {
		const linesSpan = 0.4 // of the gap between two values
		offset := linesSpan * ((float64(i)+0.5)/float64(len(c.lines)) - 0.5)
		samples := stats.Samples{}
		for _, g := range line {
			place := c.place[g.Config]
			for _, score := range g.Known(TestScore) {
				samples.Add(float64(place)+offset, score)
			}
			curve := chart.Series{Color: place, Points: g.LearningCurve()}
			if !labelled[place] && len(curve.Points) > 0 {
				labelled[place] = true
				curve.Label = axis + " " + c.values[place]
			}
			curves.Series = append(curves.Series, curve)
		}
		scores.AddRuns("", i, samples)
	}

	section := page.Section{Heading: "By " + c.name, Charts: []chart.Chart{scores, curves}}
	if len(c.lines) > 1 {
		section.Legend = c.lineNames
		section.Text = append(section.Text, "The colours above the plots are those of the test scores. Each combination has a learning curve of its own.")
	}
	if len(labelled) == 0 {
		section.Charts = section.Charts[:1]
		section.Text = append(section.Text, "These runs are not in "+ledger.CurvesFile+", so they have no learning curves.")
	}
	return section
}
