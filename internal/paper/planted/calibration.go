package planted

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/stats"
)

// measureNames are the measures of a run on Breakout. None of them knows W*.
var measureNames = [...]string{"q_rate", "weight_rate", "plain rate"}

type reading struct {
	truth    float64
	measures [len(measureNames)]float64
}

func (o outcome) measures() [len(measureNames)]float64 {
	var qValues, weights stats.Vectors
	for _, w := range o.path {
		var q []float64
		for s := range states {
			for a := range actions {
				q = append(q, o.q(&w, s, a))
			}
		}
		qValues = append(qValues, q)
		weights = append(weights, w[:])
	}
	last := len(o.path) - 1
	return [...]float64{fittedRate(qValues), fittedRate(weights), stats.PlainRate(o.distancesFrom(&o.path[last])[:last])}
}

func fittedRate(series stats.Series) float64 {
	if decay, ok := stats.FitDecay(series); ok {
		return decay.Rate
	}
	return math.NaN()
}

// A calibrationCase sets the true rate by one setting.
type calibrationCase struct {
	title, setting string
	values         []float64
	trial          func(value float64) trial
	truth          func(errors []float64) float64
}

var calibrationCases = []calibrationCase{
	{"Slow decay, 200 loops", "η", []float64{0.03, 0.1, 0.3, 1, 3}, slowTrial, stats.FitRatio},
	{"Quick decay, 6 loops", "γ", []float64{0.3, 0.5, 0.7, 0.9}, quickTrial, earlyRate},
}

func slowTrial(eta float64) trial {
	t := base
	t.loops = 200
	t.samples = 16_000
	t.updates = 1
	t.momentum = 0
	t.rate = eta
	return t
}

func quickTrial(gamma float64) trial {
	t := base
	t.loops = 6
	t.gamma = gamma
	t.cEpsilon = (1 - gamma) * (1 - gamma) / 2
	return t
}

func (s *study) calibration() report.Section {
	section := report.Section{
		Heading: "The three measures of the rate",
		Table:   [][]string{append([]string{"Case", "Setting", "True rate"}, measureNames[:]...)},
		Text: []string{"On Breakout W* is unknown, so the rate is measured without it. Here each measure stands beside the true rate, " +
			"the geometric decay fitted to the distance from W*. The slow case is like Figure 5's: one plain step a loop at N = 16000."},
	}
	for _, c := range calibrationCases {
		figure, rows := s.calibrate(c)
		section.Charts = append(section.Charts, figure)
		section.Table = append(section.Table, rows...)
	}
	return section
}

func (s *study) calibrate(c calibrationCase) (figure chart.Chart, rows [][]string) {
	figure = chart.Chart{Title: c.title, X: "true rate", Y: "measured rate"}
	for color, name := range measureNames {
		figure.Series = append(figure.Series, chart.Series{Label: name, Style: chart.Marks, Color: color})
	}
	exact := chart.Series{Label: "exact", Style: chart.Dashed, Color: chart.Grey}
	for _, value := range c.values {
		readings := repeat(s, c.trial(value), s.Seeds, func(o outcome) reading { return reading{c.truth(o.errors()), o.measures()} })
		column := func(of func(reading) float64) (values []float64) {
			for _, r := range readings {
				values = append(values, of(r))
			}
			return values
		}
		truth := stat.Mean(column(func(r reading) float64 { return r.truth }), nil)
		exact.Points = append(exact.Points, chart.Point{X: truth, Y: truth})
		row := []string{c.title, fmt.Sprint(c.setting, " = ", value), fmt.Sprintf("%.4f", truth)}
		for i := range measureNames {
			point := chart.Mean(truth, column(func(r reading) float64 { return r.measures[i] }))
			figure.Series[i].Points = append(figure.Series[i].Points, point)
			row = append(row, fmt.Sprintf("%.4f ± %.4f (%+.4f)", point.Y, point.Spread, point.Y-truth))
		}
		rows = append(rows, row)
	}
	figure.Series = append(figure.Series, exact)
	return figure, rows
}
