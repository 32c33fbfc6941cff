package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/breakout/breakout/internal/report/chart"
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

// AddSweep adds a table of the settings that vary, then a score plot and learning curves for each.
func (d *Document) AddSweep(rows []ledger.Row) { d.addComparisons(rows, panelsOf(rows)) }

func (d *Document) addComparisons(rows []ledger.Row, panels []panel) {
	summary := Summarize(rows)
	if len(summary) == 0 {
		return
	}
	d.Sections = append(d.Sections, Section{Heading: "Scores by setting", Table: summary.Table(), Text: []string{
		"A run's test score is the mean of its test games. The interval is Student's, for the mean over seeds. " +
			"In the plots, dots are single runs and bars are one standard deviation. " + CurvesNote,
	}})
	for _, p := range panels {
		for _, c := range p.comparisons() {
			section := c.section(p)
			d.Sections = append(d.Sections, section)
			d.addExtraImage(strings.Join(strings.Fields(strings.ToLower(c.heading(c.axis)+" "+p.name)), "-"), section.Charts)
		}
	}
}

// A comparison sets methods against each other along one axis. Unlike runs are never pooled, so each
// combination of the other settings is a line of its own.
type comparison struct {
	axis    string   // empty where the methods differ in several settings at once
	keys    []string // that change along it
	values  []string
	place   map[ledger.Identity]int
	lines   [][]method
	theRest bool // other comparisons have the panel's other methods
}

func (p panel) comparisons() (all []comparison) {
	shown := map[ledger.Identity]bool{}
	for _, keys := range axes(p.configs()) {
		if c := along(keys, p.methods); len(c.lines) > 0 {
			all = append(all, c)
			for id := range c.place {
				shown[id] = true
			}
		}
	}
	rest := comparison{place: map[ledger.Identity]int{}, lines: make([][]method, 1), theRest: len(shown) > 0}
	for _, m := range p.methods {
		if !shown[m.Identity] {
			rest.place[m.Identity] = len(rest.values)
			rest.values = append(rest.values, fmt.Sprint(len(rest.values)+1))
			if m.label != "" {
				m.label = fmt.Sprintf("%d: %s", len(rest.values), m.label)
			}
			rest.lines[0] = append(rest.lines[0], m)
		}
	}
	if len(rest.values) > 0 {
		all = append(all, rest)
	}
	return all
}

// axes lists the settings that vary. Those that only ever change together, such as a grid's paired
// lists, make one axis.
func axes(configs []config.Config) (all [][]string) {
	values := make([]config.Values, len(configs))
	for i, c := range configs {
		values[i] = c.Values()
	}
	var patterns [][]int
	for _, key := range config.Varied(configs) {
		pattern := make([]int, len(configs)) // each one's value, numbered by first occurrence
		numbers := map[string]int{}
		for i := range configs {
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

func along(keys []string, methods []method) comparison {
	c := comparison{axis: keys[0], keys: keys, place: map[ledger.Identity]int{}}
	lineOf := map[ledger.Identity]int{}
	for _, m := range methods {
		others := m.Identity
		others.Config = m.Config.With(methods[0].Config, keys)
		if _, known := lineOf[others]; !known {
			lineOf[others] = len(c.lines)
			c.lines = append(c.lines, nil)
		}
		c.lines[lineOf[others]] = append(c.lines[lineOf[others]], m)
	}
	c.lines = slices.DeleteFunc(c.lines, func(line []method) bool { return len(line) < 2 })

	onAxis := func(m method) config.Config { return methods[0].Config.With(m.Config, keys) }
	compared := slices.Concat(c.lines...)
	slices.SortFunc(compared, func(a, b method) int { return onAxis(a).Compare(onAxis(b)) })
	for _, m := range compared {
		if value := m.Config.Values()[c.axis]; !slices.Contains(c.values, value) {
			c.values = append(c.values, value)
		}
		c.place[m.Identity] = len(c.values) - 1
	}
	return c
}

func (c comparison) heading(keys ...string) string {
	switch {
	case c.axis != "":
		return "By " + strings.Join(keys, ", ")
	case c.theRest:
		return "The other runs"
	}
	return "All runs"
}

func (c comparison) section(p panel) Section {
	scores := chart.Chart{Title: p.titled("Test score"), X: cmp.Or(c.axis, "set of settings"), Y: "mean of the test games", Categories: c.values}
	curves := chart.Chart{Title: p.titled("Learning curves"), X: "steps", Y: "training score"}
	for i, line := range c.lines {
		const linesSpan = 0.4 // of the gap between two values
		offset := linesSpan * ((float64(i)+0.5)/float64(len(c.lines)) - 0.5)
		for _, m := range line {
			if known := m.Known(TestScore); len(known) > 0 {
				scores.AddRuns(m.label, m.color, stats.Samples{float64(c.place[m.Identity]) + offset: known})
			}
			if curve := m.LearningCurve(); len(curve) > 0 {
				curves.Series = append(curves.Series, chart.Series{Label: m.label, Color: m.color, Points: curve})
			}
		}
	}
	section := Section{Heading: p.titled(c.heading(c.keys...)), Charts: []chart.Chart{scores}}
	if len(curves.Series) > 0 {
		section.Charts = append(section.Charts, curves)
	}
	return section
}
