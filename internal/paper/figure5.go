package paper

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/report/page"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/stats"
)

// The ends of the axes in the paper's Figure 5. We do not have its points, so its slope is the ratio
// of those ranges.
const (
	paperRateLow, paperRateHigh       = 0.976, 0.988
	paperEpsilonLow, paperEpsilonHigh = 0.01, 0.05

	paperSlope = (paperRateHigh - paperRateLow) / (paperEpsilonHigh - paperEpsilonLow)
)

func epsilonStart(c config.Config) float64 { return c.EpsilonStart }

func epsilonName(c config.Config) string { return fmt.Sprint("ε₀ = ", c.EpsilonStart) }

// forgetEpsilonStart keeps only the ratio by which ε falls, to six digits.
func forgetEpsilonStart(c *config.Config) {
	ratio, _ := strconv.ParseFloat(fmt.Sprintf("%.6g", c.EpsilonEnd/c.EpsilonStart), 64) // it was just formatted
	c.EpsilonStart, c.EpsilonEnd = 1, ratio
}

func qRate(row ledger.Row) float64        { return row.QRate }
func qRateR2(row ledger.Row) float64      { return row.QRateR2 }
func weightRate(row ledger.Row) float64   { return row.WeightRate }
func weightRateR2(row ledger.Row) float64 { return row.WeightRateR2 }
func lastRate(row ledger.Row) float64     { return row.Rate }

func figure5(all []series) (f figure) {
	table := [][]string{{"ε₀", "Runs", "q_rate", "its R²", "weight_rate", "its R²", "rate", "Test score"}}
	for _, s := range all {
		f.findings = append(f.findings, rateFindings(s)...)
		for _, point := range s.points {
			const rateDigits = 4
			table = append(table, []string{
				s.named(fmt.Sprint(point.Config.EpsilonStart)), strconv.Itoa(len(point.Rows)),
				meanAndSpread(point.Known(qRate), rateDigits), meanAndSpread(point.Known(qRateR2), 2),
				meanAndSpread(point.Known(weightRate), rateDigits), meanAndSpread(point.Known(weightRateR2), 2),
				meanAndSpread(point.Known(lastRate), rateDigits), meanAndSpread(point.Known(report.TestScore), 1),
			})
		}
	}
	f.section = page.Section{Heading: "Figure 5", Charts: []chart.Chart{ratesChart(all)}, Table: table, Text: rateNotes(all)}
	if len(all[0].Known(qRate)) > 0 {
		f.section.Charts = append(f.section.Charts,
			distanceChart("Q-values of the fixed states", all, func(e ledger.Episode) float64 { return e.QDistance }),
			distanceChart("Weights", all, func(e ledger.Episode) float64 { return e.WeightDistance }))
	}
	f.curves = learningCurves("Learning by first ε", all, epsilonName)
	return f
}

func rateFindings(s series) stats.Findings {
	rates := s.samples(epsilonStart, qRate)
	linear := stats.RisesLinearly(s.named("The rate rises linearly with ε₀"), rates)
	steep := stats.RisesAt(s.named(fmt.Sprintf("The rate rises as steeply as in Figure 5, about %g", paperSlope)), rates, paperSlope)
	if line := stats.FitLine(rates); line.Defined {
		theorem := 1 - s.Config.Gamma
		holds := "excludes"
		if line.Holds(theorem) {
			holds = "holds"
		}
		steep.Evidence += fmt.Sprintf("; the interval %s the theorem's slope, 1 − γ = %.2g", holds, theorem)
	}
	if lacking := len(s.Rows) - len(s.Known(qRate)); lacking > 0 {
		linear.Evidence += fmt.Sprintf("; q_rate is missing from %d of %d runs", lacking, len(s.Rows))
	}
	return stats.Findings{linear, steep}
}

func ratesChart(all []series) chart.Chart {
	c := chart.Chart{
		Title: "Figure 5: convergence rate against exploration", X: "ε in the first episode (the paper's c_ε)",
		Y: "rate per episode (runs, and mean ± standard deviation)", Large: true, LegendBelow: true, RightRoom: 0.2,
		Levels: []chart.Level{
			{Label: "the paper's range", From: paperRateLow, To: paperRateHigh, LabelLeft: true},
			{Label: "random walk: q_rate and weight_rate", From: stats.WalkDecay().Rate},
		},
	}
	const measures = 3
	for i, s := range all {
		color := measures * i
		c.AddTrend(s.named("q_rate"), color, s.samples(epsilonStart, qRate))
		// To either side of q_rate, so that no bar hides another.
		const nudge = (paperEpsilonHigh - paperEpsilonLow) / 50
		left := s.samples(func(c config.Config) float64 { return c.EpsilonStart - nudge }, weightRate)
		right := s.samples(func(c config.Config) float64 { return c.EpsilonStart + nudge }, lastRate)
		c.Series = append(c.Series,
			chart.Series{Label: s.named("weight_rate"), Style: chart.Marks, Color: color + 1, Points: chart.Means(left)},
			chart.Series{Label: s.named("rate"), Style: chart.Marks, Color: color + 2, Points: chart.Means(right)})
	}
	first := all[0].Config
	theorem := chart.Series{Label: "the theorem: γ + c_ε(1−γ)", Color: chart.Grey}
	for _, x := range []float64{paperEpsilonLow, paperEpsilonHigh} {
		theorem.Points = append(theorem.Points, chart.Point{X: x, Y: first.Gamma + x*(1-first.Gamma)})
	}
	c.Series = append(c.Series, theorem)
	if drift, walk, ok := stats.Nulls(first.Episodes); ok {
		c.Levels = append(c.Levels, chart.Level{Label: "straight drift: rate", From: drift}, chart.Level{Label: "random walk: rate", From: walk, LabelBelow: true})
	}
	return c
}

func distanceChart(title string, all []series, column func(ledger.Episode) float64) chart.Chart {
	c := chart.Chart{Title: title, X: "episode", Y: "distance from the run's last values"}
	return curvesByPoint(c, all, epsilonName, func(point report.Group) []chart.Point { return point.Curve(column) })
}

func rateNotes(all []series) []string {
	walk := stats.WalkDecay()
	first := all[0].Config
	notes := []string{fmt.Sprintf("The best weights are unknown on Breakout, so a limit and a rate r are fitted together: x(t) ≈ x∞ + c·rᵗ. "+
		"For q_rate, which the verdicts judge, x is the Q-values of fixed states; for weight_rate it is a sketch of the weights. "+
		"A rate of 1 means no slowing down. A random walk in many dimensions gives %.4g, with R² %.2f; in few dimensions its rate scatters widely below that.",
		walk.Rate, walk.R2)}
	if drift, walk, ok := stats.Nulls(first.Episodes); ok {
		notes = append(notes, fmt.Sprintf("The third measure, rate, is the decay of the distance from a run's last weights, which falls to zero whatever they do. "+
			"Over %d episodes a straight drift gives %.4f and a random walk %.4f.", first.Episodes, drift, walk))
	}
	for _, s := range all {
		rates := s.Known(qRate)
		atOne := slices.DeleteFunc(slices.Clone(rates), func(r float64) bool { return r < 1 })
		if len(atOne) > 0 {
			notes = append(notes, s.named(fmt.Sprintf("In %d of %d runs q_rate is at its bound of 1", len(atOne), len(rates)))+".")
		}
		if s.Config.Patience > 0 && len(s.Rows) > 0 {
			notes = append(notes, s.named("These runs may stop early, and the rates depend on a run's length")+".")
		}
	}
	return append(notes, fmt.Sprintf("We do not have the points of the paper's figure. Its slope of %g is the ratio of its axes' ranges: %g to %g, over %g to %g.",
		paperSlope, paperRateLow, paperRateHigh, paperEpsilonLow, paperEpsilonHigh))
}
