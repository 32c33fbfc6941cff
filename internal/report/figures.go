package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/report/page"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/stats"
)

const (
	// perfectScore clears both of Breakout's walls.
	perfectScore = 864
	// The ends of the rate axis in the paper's Figure 5.
	paperRateLow, paperRateHigh = 0.976, 0.988
)

// A figure is one of Appendix F's, with what it says of the paper's claims.
type figure struct {
	name     string
	section  page.Section
	findings stats.Findings
}

// A series is the rows that differ only in their seed and in what a figure varies.
type series struct {
	label  string // empty for a figure's only series
	shared config.Config
	rows   []ledger.Row
}

// findSeries groups rows by what is left of their settings after forget. It keeps the groups that
// vary, and those from the grid of the figure's name. There is always at least one.
func findSeries(rows []ledger.Row, grid string, forget func(*config.Config)) []series {
	var all []series
	for _, row := range rows {
		shared := row.Config
		shared.Seed = 0
		forget(&shared)
		at := slices.IndexFunc(all, func(s series) bool { return s.shared == shared })
		if at < 0 {
			at, all = len(all), append(all, series{shared: shared})
		}
		all[at].rows = append(all[at].rows, row)
	}
	all = slices.DeleteFunc(all, func(s series) bool {
		return !slices.ContainsFunc(s.rows, func(row ledger.Row) bool {
			row.Config.Seed = s.rows[0].Config.Seed
			return row.Grid == grid || row.Config != s.rows[0].Config
		})
	})
	if len(all) == 0 {
		return []series{{shared: config.Default()}}
	}
	configs := make([]config.Config, len(all))
	for i, s := range all {
		configs[i] = s.shared
	}
	for i, label := range differences(configs) {
		all[i].label = label
	}
	return all
}

func (s series) samples(x, y func(ledger.Row) float64) stats.Samples {
	samples := stats.Samples{}
	for _, row := range s.rows {
		samples.Add(x(row), y(row))
	}
	return samples
}

func (s series) claim(text string) string {
	if s.label == "" {
		return text
	}
	return text + " (" + s.label + ")"
}

func steps(row ledger.Row) float64     { return row.Steps }
func testScore(row ledger.Row) float64 { return row.TestScore }

func meanAndSpread(values []float64, digits int) string {
	switch mean := chart.Mean(0, values); len(values) {
	case 0:
		return "–"
	case 1:
		return fmt.Sprintf("%.*f", digits, mean.Y)
	default:
		return fmt.Sprintf("%.*f ± %.*f", digits, mean.Y, digits, mean.Spread)
	}
}

func figure4(rows []ledger.Row) figure {
	f := figure{name: "figure4"}
	c := chart.Chart{Title: "Figure 4: test error against buffer size", X: "1/√N", Y: "864 − test score (mean ± standard deviation)", LegendLeft: true}
	table := [][]string{{"Buffer N", "Runs", "Test score", "Mean steps"}}
	root := func(row ledger.Row) float64 { return 1 / math.Sqrt(float64(row.Config.BufferSize)) }
	buffer := func(row ledger.Row) float64 { return float64(row.Config.BufferSize) }
	for color, s := range findSeries(rows, f.name, func(c *config.Config) { c.BufferSize = 0 }) {
		errors := s.samples(root, func(row ledger.Row) float64 { return perfectScore - row.TestScore })
		c.AddTrend(s.label, color, errors)
		line, spread := stats.FitLine(errors), stats.FitLine(errors.Spreads())
		evidence := spread.String()
		if !spread.Defined {
			evidence = "no fit: it takes three seeds at each of three buffer sizes"
		}
		f.findings = append(f.findings,
			stats.Finding{Claim: s.claim("Test error rises linearly with 1/√N"), Verdict: line.RisesLinearly(), Evidence: line.String()},
			stats.Finding{Claim: s.claim("The spread between seeds is smaller at large N"), Verdict: spread.Rises(), Evidence: evidence})

		scores, lengths := s.samples(buffer, testScore), s.samples(buffer, steps)
		for _, n := range scores.Xs() {
			length := stat.Mean(lengths[n], nil)
			table = append(table, []string{s.claim(fmt.Sprintf("%.0f", n)), strconv.Itoa(len(scores[n])), meanAndSpread(scores[n], 1), fmt.Sprintf("%.0f", length)})
			if color == 0 {
				c.Notes = append(c.Notes, chart.Note{X: 1 / math.Sqrt(n), Text: fmt.Sprintf("N %.0f\n%.0fk steps", n, length/1000)})
			}
		}
	}
	f.section = page.Section{Heading: "Figure 4", Charts: []chart.Chart{c}, Table: table, Text: []string{
		"Dots are single runs, and the dashed line is their least-squares fit. The early stop can end a run before its episode cap, so each point gives its mean steps.",
	}}
	return f
}

func figure5(rows []ledger.Row) figure {
	f := figure{name: "figure5"}
	c := chart.Chart{
		Title: "Figure 5: convergence rate against exploration", X: "ε in the first episode (the paper's c_ε)", Y: "rate per episode (mean ± standard deviation)", LegendLeft: true,
		Levels: []chart.Level{{Label: "the paper's range", From: paperRateLow, To: paperRateHigh, LabelLeft: true}},
	}
	table := [][]string{{"ε₀", "Runs", "Rate", "Test score"}}
	text := []string{"The best weights are unknown on Breakout, so the rate is the fitted geometric decay of the distance from a run's last weights."}
	start := func(row ledger.Row) float64 { return row.Config.EpsilonStart }
	for color, s := range findSeries(rows, f.name, forgetEpsilonStart) {
		rates, scores := s.samples(start, func(row ledger.Row) float64 { return row.Rate }), s.samples(start, testScore)
		c.AddTrend(s.label, color, rates)
		line := stats.FitLine(rates)
		f.findings = append(f.findings, stats.Finding{Claim: s.claim("The convergence rate rises linearly with ε₀"), Verdict: line.RisesLinearly(), Evidence: line.String()})
		for _, x := range scores.Xs() {
			table = append(table, []string{s.claim(fmt.Sprint(x)), strconv.Itoa(len(scores[x])), meanAndSpread(rates[x], 5), meanAndSpread(scores[x], 1)})
		}
		episodes, gamma := s.shared.Episodes, s.shared.Gamma
		drift, walk, ok := stats.Nulls(episodes)
		if null := (chart.Level{Label: fmt.Sprintf("null: straight drift, %d episodes", episodes), From: drift}); ok && !slices.Contains(c.Levels, null) {
			c.Levels = append(c.Levels, null, chart.Level{Label: fmt.Sprintf("null: random walk, %d episodes", episodes), From: walk})
			text = append(text, fmt.Sprintf("Weights that never converge have a rate too. Over %d episodes, a straight drift gives %.4f and a random walk %.4f. "+
				"A rate near those is no sign of convergence.", episodes, drift, walk))
		}
		if s.shared.Patience > 0 && len(s.rows) > 0 {
			text = append(text, s.claim("These runs may stop early, and a shorter run has lower null rates")+".")
		}
		if color == 0 {
			text = append(text, fmt.Sprintf("At γ = %g the theorem's rate, γ + c_ε(1−γ), is %g or more, and moves by %.2g as c_ε goes from 0.01 to 0.05. "+
				"The paper's figure spans %g to %g.", gamma, gamma, 0.04*(1-gamma), paperRateLow, paperRateHigh))
		}
	}
	f.section = page.Section{Heading: "Figure 5", Charts: []chart.Chart{c}, Table: table, Text: text}
	return f
}

// forgetEpsilonStart keeps only the ratio by which ε falls, to six digits.
func forgetEpsilonStart(c *config.Config) {
	ratio, _ := strconv.ParseFloat(fmt.Sprintf("%.6g", c.EpsilonEnd/c.EpsilonStart), 64) // it was just formatted
	c.EpsilonStart, c.EpsilonEnd = 1, ratio
}
