package paper

import (
	"fmt"
	"math"
	"strconv"

	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/report/page"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/stats"
)

// perfectScore clears both of Breakout's walls.
const perfectScore = 864

func testError(row ledger.Row) float64 { return perfectScore - row.TestScore }

func inverseRootN(c config.Config) float64 { return 1 / math.Sqrt(float64(c.BufferSize)) }

func forgetBufferSize(c *config.Config) { c.BufferSize = 0 }

func stoppedEarly(point report.Group) (runs int) {
	for _, row := range point.Rows {
		if row.StopReason == rundir.EarlyStop {
			runs++
		}
	}
	return runs
}

func figure4(all []series) (f figure) {
	c := chart.Chart{
		Title: "Figure 4: test error against buffer size", X: "1/√N", Y: "864 − test score (runs, and mean ± standard deviation)",
		LegendLeft: true, Large: true, NotesTitle: "buffer size N, and how many of its runs stopped early",
	}
	table := [][]string{{"Buffer N", "Runs", "Stopped early", "Test score", "Steps"}}
	for color, s := range all {
		errors := s.samples(inverseRootN, testError)
		c.AddTrend(s.label, color, errors)
		f.findings = append(f.findings,
			stats.Rises(s.named("Test error falls as N grows"), errors),
			stats.RisesLinearlyThroughout(s.named("Test error is linear in 1/√N"), errors),
			spreadFinding(s.named("The spread between seeds is smaller at large N"), errors))

		for _, point := range s.points {
			n := point.Config.BufferSize
			runs := len(point.Rows)
			early := stoppedEarly(point)
			table = append(table, []string{
				s.named(strconv.Itoa(n)), strconv.Itoa(runs), strconv.Itoa(early),
				meanAndSpread(point.Known(report.TestScore), 1), meanAndSpread(point.Known(report.Steps), 0),
			})
			if color == 0 {
				c.Notes = append(c.Notes, chart.Note{X: inverseRootN(point.Config), Text: fmt.Sprintf("%d\n%d of %d", n, early, runs)})
			}
		}
	}
	f.section = page.Section{Heading: "Figure 4", Charts: []chart.Chart{c}, Table: table, Text: []string{
		"Dots are single runs, and the dashed line is their least-squares fit. Slopes are against 1/√N, so an error that falls as N grows has a slope above zero.",
	}}
	f.curves = learningCurves("Learning by buffer size", all, func(c config.Config) string { return fmt.Sprint("N = ", c.BufferSize) })
	return f
}

func spreadFinding(claim string, errors stats.Samples) stats.Finding {
	spreads := errors.Spreads()
	finding := stats.Rises(claim, spreads)
	if len(spreads) < 3 {
		finding.Evidence = "no fit: it takes three seeds at each of three buffer sizes"
	}
	return finding
}
