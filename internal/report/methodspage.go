package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/stats"
)

func (c *Comparison) methodsPage() Page {
	page := Page{Title: "A comparison of methods", Lead: playedLead(c.Agents)}
	page.Sections = append(page.Sections, Section{
		Heading: "Scores on each game", Table: c.gameTable(), Small: []string{"A score is the mean over a method's seeds, with Student's 95% interval. " + normalisedNote},
	})
	if len(c.aggregated) > 0 {
		page.Sections = append(page.Sections, Section{
			Heading: "Across the games", Charts: []chart.Chart{c.iqmChart(), c.profileChart()}, Table: c.iqmTable(),
			Small: []string{"The interquartile mean, IQM, is the mean of the middle half of all of a method's runs, by their human-normalised scores. " +
				"The bars and bands are 95% intervals, by a bootstrap over the seeds within each game. These measures are those of Agarwal et al. (2021)."},
		})
	}
	if charts := c.curveCharts(); len(charts) > 0 {
		page.Sections = append(page.Sections, Section{Heading: "Evaluation curves", Charts: charts, Small: []string{
			"Each point is the snapshots of that step, for the steps that every seed has. The bands are 95% intervals, as above.",
		}})
	}
	page.Sections = append(page.Sections,
		Section{Heading: "Differences", Table: c.methodPairTable(), Text: slices.Concat(c.verdicts(), remarks(c.Agents), c.Notes), Small: []string{
			"The probability of improvement is that a run of the first method beats a run of the second, on a game that is picked at random; a tie counts half. " +
				"The p-value is of a test that swaps the runs between the two methods within each game.",
		}},
		protocolSection(c.Agents, "Each model's score is raw, and the mean of %d games"),
	)
	return page
}

func withInterval(format string, value float64, ends *[2]float64) string {
	text := fmt.Sprintf(format, value)
	if ends != nil {
		text += fmt.Sprintf(" ("+format+" to "+format+")", ends[0], ends[1])
	}
	return text
}

func (m *Methods) gameTable() [][]string {
	table := [][]string{{"Game", "Method", "Seeds", "Score (95% interval)", "Human-normalised"}}
	for _, game := range m.games {
		for _, method := range m.All {
			for _, g := range method.Games {
				normalised := "–"
				if g.HumanNormalised != nil {
					normalised = fmt.Sprintf("%.1f%%", 100**g.HumanNormalised)
				}
				if g.Game == game {
					table = append(table, []string{game, method.Name, strconv.Itoa(g.Seeds), withInterval("%.1f", g.Mean, g.CI95), normalised})
				}
			}
		}
	}
	return table
}

func (m *Methods) iqmTable() [][]string {
	table := [][]string{{"Method", "Games", "Seeds", "Human-normalised IQM (95% interval)"}}
	for _, method := range m.All {
		table = append(table, []string{method.Name, strconv.Itoa(len(m.aggregated)), strconv.Itoa(method.Seeds), withInterval("%.3f", *method.IQM, method.IQMCI95)})
	}
	return table
}

func (m *Methods) methodPairTable() (table [][]string) {
	if len(m.Pairs) > 0 {
		table = [][]string{{"First", "Second", "Probability of improvement", "Difference in IQM", "p"}}
	}
	for _, p := range m.Pairs {
		difference := "–"
		if p.IQMDifference != nil {
			difference = withInterval("%.3f", *p.IQMDifference, p.IQMDifferenceCI95)
		}
		table = append(table, []string{m.All[p.First].Name, m.All[p.Second].Name, withInterval("%.2f", p.ProbabilityOfImprovement, p.CI95), difference, fmt.Sprintf("%.2g", p.PValue)})
	}
	return table
}

func (m *Methods) verdicts() (all []string) {
	for _, p := range m.Pairs {
		first, second := m.All[p.First].Name, m.All[p.Second].Name
		switch {
		case p.TooFewSeeds:
			all = append(all, fmt.Sprintf("There are too few seeds to tell %s and %s apart, whatever they score. On one game that takes four of each.", first, second))
		case !p.Distinguishable:
			all = append(all, fmt.Sprintf("These seeds cannot tell %s and %s apart; more seeds might.", first, second))
		case p.ProbabilityOfImprovement > 0.5:
			all = append(all, fmt.Sprintf("%s scores higher than %s.", first, second))
		default:
			all = append(all, fmt.Sprintf("%s scores higher than %s.", second, first))
		}
	}
	return all
}

func (e Estimate) point() chart.Point {
	i := stats.Interval{Mean: e.Value, Low: math.NaN()}
	if e.CI95 != nil {
		i.Low, i.High = e.CI95[0], e.CI95[1]
	}
	return chart.Between(e.At, i)
}

func (m *Methods) iqmChart() chart.Chart {
	c := chart.Chart{Title: "Interquartile mean", X: "method", Y: "human-normalised score"}
	for i, method := range m.All {
		c.Categories = append(c.Categories, strconv.Itoa(i+1))
		point := Estimate{float64(i), *method.IQM, method.IQMCI95}.point()
		c.Series = append(c.Series, chart.Series{Label: fmt.Sprintf("%d: %s", i+1, method.Name), Style: chart.Marks, Color: i, Points: []chart.Point{point}})
	}
	return c
}

// addCurves draws a line with its band for each method that has one.
func (m *Methods) addCurves(c chart.Chart, of func(Method) []Estimate) chart.Chart {
	for i, method := range m.All {
		series := chart.Series{Label: method.Name, Color: i}
		for _, e := range of(method) {
			series.Points = append(series.Points, e.point())
		}
		if series.Points != nil {
			c.Series = append(c.Series, series)
		}
	}
	return c
}

func (m *Methods) profileChart() chart.Chart {
	c := chart.Chart{Title: "Performance profile", X: "human-normalised score", Y: "share of runs that score more"}
	return m.addCurves(c, func(method Method) []Estimate { return method.Profile })
}

func (m *Methods) curveCharts() (charts []chart.Chart) {
	if len(m.aggregated) > 1 {
		c := chart.Chart{Title: "All games", X: "steps", Y: "human-normalised IQM"}
		charts = append(charts, m.addCurves(c, func(method Method) []Estimate { return method.Curve }))
	}
	for _, game := range m.games {
		charts = append(charts, m.addCurves(chart.Chart{Title: strings.ReplaceAll(game, "_", " "), X: "steps", Y: "score"}, func(method Method) []Estimate {
			if at := slices.IndexFunc(method.Games, func(g GameScore) bool { return g.Game == game }); at >= 0 {
				return method.Games[at].Curve
			}
			return nil
		}))
	}
	return slices.DeleteFunc(charts, func(c chart.Chart) bool { return len(c.Series) == 0 })
}
