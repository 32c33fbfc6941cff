package paper

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/stats"
)

// perfectScore clears both of Breakout's walls.
const perfectScore = 864

func testError(row ledger.Row) float64 { return perfectScore - row.TestScore }

var (
	bufferAxis = axis{
		name:   "N",
		of:     func(c config.Config) float64 { return float64(c.BufferSize) },
		forget: func(c *config.Config) { c.BufferSize = 0 },
	}
	paperBuffers = span{3000, 10_000}

	paperForm, rivalForms = stats.SampleForms[0], stats.SampleForms[1:]
)

func bufferTrend(samples stats.Samples) stats.Trend {
	return stats.Trend{Samples: samples, Setting: bufferAxis.name, Form: paperForm}
}

// errorFindings judges how the test error depends on N.
func errorFindings(s series) stats.Findings {
	trend := bufferTrend(s.samples(testError))
	return stats.Findings{trend.Rises(s.named("Test error falls as N grows")), trend.IsLinear(s.named("Test error is linear in 1/√N"), rivalForms...)}
}

const formsNote = "Test error is 864, the score for clearing both walls, less a run's test score. Faint dots are single runs, and bars are one standard deviation. " +
	"The x-axis is spaced by 1/√N, so the paper's form is a straight line, and an error that falls as N grows has a slope above zero."

func figure4(rows []ledger.Row) figure {
	f := figure{file: "figure4"}
	all := findSeries(rows, bufferAxis)
	for _, s := range all {
		section := report.Section{Heading: s.named("Figure 4: test error against the size of the replay buffer"), Text: []string{formsNote}}
		inside := s.within(paperBuffers)
		predicts := len(inside.points) >= 3 && len(inside.points) < len(s.points)
		for _, v := range s.views(paperBuffers) {
			f.judge(v.runs, errorFindings(v.series)...)
			f.judge(v.runs, bufferTrend(v.samples(testError).Spreads()).Rises(s.named("The spread between seeds is smaller at large N")))
			if v.runs == wideRuns && predicts {
				section.Charts = append(section.Charts, formsChart("Figure 4 "+v.title, v.series, inside, "predicted by"))
			} else {
				section.Charts = append(section.Charts, formsChart("Figure 4 "+v.title, v.series, v.series, "fit of"))
			}
		}
		section.Table = scoreTable(s)
		if predicts {
			section.Table = withPredictions(section.Table, s, inside)
			section.Text = append(section.Text, fmt.Sprintf("The predictions are each form's fit to the %d runs on the paper's grid alone, carried beyond it. "+
				"The verdicts on the wide grid fit each form again, to all the runs.", len(inside.Rows)))
		}
		f.sections = append(f.sections, section)
	}
	f.curves = learningCurves("Learning by buffer size", all)
	return f
}

func stoppedEarly(point report.Group) (runs int) {
	for _, row := range point.Rows {
		if row.StopReason == rundir.EarlyStop {
			runs++
		}
	}
	return runs
}

// scoreTable has a row for each point.
func scoreTable(s series) [][]string {
	table := [][]string{{s.axis.name, "Runs", "Test score", "Steps"}}
	for _, point := range s.points {
		steps := point.Known(report.Steps)
		if len(steps) > 0 && slices.Min(steps) == slices.Max(steps) {
			steps = steps[:1]
		}
		length := meanAndSpread(steps, 0)
		if early := stoppedEarly(point); early > 0 {
			length += fmt.Sprintf("; %d stopped early", early)
		}
		table = append(table, []string{fmt.Sprint(s.axis.of(point.Config)), strconv.Itoa(len(point.Rows)), meanAndSpread(point.Known(report.TestScore), 1), length})
	}
	return table
}

// withPredictions adds to a scoreTable what each form, fitted to some of the runs, says of the other points.
func withPredictions(table [][]string, s, fitted series) [][]string {
	scores := fitted.samples(report.TestScore)
	for _, form := range stats.SampleForms {
		line := form.Fit(scores)
		table[0] = append(table[0], "Predicted by "+form.Name)
		for i, point := range s.points {
			n := s.axis.of(point.Config)
			prediction := fmt.Sprintf("%.1f", line.At(form.Of(n)))
			if scores[n] != nil || !line.Defined {
				prediction = ""
			}
			table[i+1] = append(table[i+1], prediction)
		}
	}
	return table
}
