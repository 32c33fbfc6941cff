package paper

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/stats"
)

var (
	epsilonAxis = axis{
		name: "ε₀",
		of:   func(c config.Config) float64 { return c.EpsilonStart },
		// Only the ratio by which ε falls is kept, to six digits.
		forget: func(c *config.Config) {
			ratio, _ := strconv.ParseFloat(fmt.Sprintf("%.6g", c.EpsilonEnd/c.EpsilonStart), 64) // it was just formatted
			c.EpsilonStart, c.EpsilonEnd = 1, ratio
		},
	}
	// The ends of the axes in the paper's Figure 5.
	paperEpsilons = span{0.01, 0.05}
	paperRates    = span{0.976, 0.988}
)

func qRate(row ledger.Row) float64      { return row.QRate }
func weightRate(row ledger.Row) float64 { return row.WeightRate }

func plainRate(row ledger.Row) float64 {
	var distances []float64
	for _, episode := range row.Curve {
		distances = append(distances, episode.WeightDistance)
	}
	return stats.PlainRate(distances)
}

func figure5(rows, figure4Rows []ledger.Row) figure {
	f := figure{file: "figure5"}
	all := findSeries(withSharedPoints(rows, figure4Rows), epsilonAxis)
	for _, s := range all {
		section := report.Section{Heading: s.named("Figure 5: convergence rate against exploration"), Text: rateNotes(s)}
		for _, v := range s.views(paperEpsilons) {
			rates := v.samples(qRate)
			trend := stats.Trend{Samples: rates, Setting: epsilonAxis.name, Form: stats.Linear(epsilonAxis.name)}
			f.judge(v.runs, trend.Rises(s.named("The convergence rate rises with ε₀")), trend.IsLinear(s.named("The convergence rate is linear in ε₀")))
			c := chart.Chart{
				Title: s.named("Figure 5 " + v.title), X: "ε₀, the probability of a random action in the first episode",
				Y: "convergence rate of the Q-values (lower is faster)", Large: true,
				Levels: []chart.Level{{Label: "random walk", Y: stats.WalkDecay().Rate}},
			}
			c.AddTrend("mean ± standard deviation, and least-squares line", 0, rates)
			section.Charts = append(section.Charts, c)
		}
		f.sections = append(f.sections, section, measuresSection(s))
	}
	f.curves = learningCurves("Learning by first ε", all)
	return f
}

// withSharedPoints adds the points of Figure 4 that belong to Figure 5 as well. Those differ from its
// runs only in an early stop that never came.
func withSharedPoints(rows, figure4Rows []ledger.Row) []ledger.Row {
	own := report.GroupRows(rows, epsilonAxis.forget)
	for _, point := range report.GroupRows(figure4Rows, nil) {
		shared := point.Config
		shared.Patience = 0
		epsilonAxis.forget(&shared)
		if stoppedEarly(point) > 0 || !slices.ContainsFunc(own, func(g report.Group) bool { return g.Config == shared }) {
			continue
		}
		for _, row := range point.Rows {
			row.Config.Patience = 0
			rows = append(slices.Clip(rows), row)
		}
	}
	return ledger.Merge(rows)
}

func rateNotes(s series) []string {
	gamma := s.Config.Gamma
	notes := []string{
		"The rate r is the share of the distance to the limit that is left after an episode, so 1 means no convergence. The best Q-values are unknown on Breakout, " +
			"so a limit and a rate are fitted together, x(t) ≈ x∞ + c·rᵗ, where x is the Q-values of 256 fixed states. This is q_rate, which the verdicts judge. Faint dots are single runs.",
		fmt.Sprintf("We read the paper's c_ε as ε₀. The theorem's own rate, γ + c_ε(1−γ), is not drawn: it needs c_ε ≤ (1−γ)², which is %.2g at γ = %g.", (1-gamma)*(1-gamma), gamma),
	}
	rates := s.Known(qRate)
	if atOne := slices.DeleteFunc(slices.Clone(rates), func(r float64) bool { return r < 1 }); len(atOne) > 0 {
		notes = append(notes, fmt.Sprintf("In %d of %d runs q_rate is at its bound of 1.", len(atOne), len(rates)))
	}
	if lacking := len(s.Rows) - len(rates); lacking > 0 {
		notes = append(notes, fmt.Sprintf("%d of %d runs have no q_rate, and are left out.", lacking, len(s.Rows)))
	}
	if s.Config.Patience > 0 {
		notes = append(notes, "These runs may stop early, and the rates depend on a run's length.")
	}
	return notes
}

func measuresSection(s series) report.Section {
	const digits = 4
	fittedWalk := fmt.Sprintf("%.*f", digits, stats.WalkDecay().Rate)
	drift, walk := stats.PlainRateNulls(s.Config.Episodes)
	table := [][]string{{"ε₀", "Runs", "q_rate", "weight_rate", "plain rate", "Test score"}}
	for _, point := range s.points {
		table = append(table, []string{
			fmt.Sprint(point.Config.EpsilonStart), strconv.Itoa(len(point.Rows)), meanAndSpread(point.Known(qRate), digits),
			meanAndSpread(point.Known(weightRate), digits), meanAndSpread(point.Known(plainRate), digits), meanAndSpread(point.Known(report.TestScore), 1),
		})
	}
	return report.Section{
		Heading: s.named("Three measures of the rate, beside a random walk"),
		Lead: fmt.Sprintf("The paper does not state its measure. Its figure's axis runs from %g to %g. "+
			"A measure shows convergence only as far as it differs from what weights that merely wander would give.", paperRates.low, paperRates.high),
		Table: append(table, []string{"a random walk", "", fittedWalk, fittedWalk, fmt.Sprintf("%.*f", digits, walk), ""}),
		Text: []string{fmt.Sprintf("weight_rate is q_rate's fit, made to the weights. For these two the walk has many dimensions; in few, its rate scatters below 1. "+
			"The plain rate is the mean factor by which the distance from the run's final weights shrinks in an episode. That distance falls whatever the weights do: "+
			"a drift in a straight line gives %.*f.", digits, drift)},
	}
}
