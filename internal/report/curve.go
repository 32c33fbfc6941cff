package report

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/run/ledger"
)

// maxPoints is about the most points in a curve.
const maxPoints = 1000

// meanCurve averages the runs' curves, point by point, over the runs that got that far.
func meanCurve(curves [][]chart.Point) (mean []chart.Point) {
	longest := 0
	for _, curve := range curves {
		longest = max(longest, len(curve))
	}
	for i := 0; i < longest; i += 1 + longest/maxPoints {
		var xs, ys []float64
		for _, curve := range curves {
			if i < len(curve) && !math.IsNaN(curve[i].Y) {
				xs, ys = append(xs, curve[i].X), append(ys, curve[i].Y)
			}
		}
		mean = append(mean, chart.Mean(stat.Mean(xs, nil), ys))
	}
	return mean
}

// CurvesNote says how a LearningCurve is made.
const CurvesNote = "A learning curve is the mean score of the training games in the latest twentieth of the episode cap. " +
	"It is averaged over the seeds that got that far, with a band of one standard deviation."

// LearningCurve is the group's training score against steps.
func (g Group) LearningCurve() []chart.Point {
	const windowsPerRun = 20
	window := max(g.Config.Episodes/windowsPerRun, 1)
	var curves [][]chart.Point
	for _, row := range g.Rows {
		curves = append(curves, trailingScores(row.Curve, window))
	}
	return meanCurve(curves)
}

// trailingScores gives, after each episode, the mean score of the games in the latest window episodes.
func trailingScores(episodes []ledger.Episode, window int) (curve []chart.Point) {
	games, points := make([]float64, len(episodes)+1), make([]float64, len(episodes)+1) // sums before each episode
	for i, e := range episodes {
		games[i+1], points[i+1] = games[i], points[i]
		if !math.IsNaN(e.Games * e.Score) {
			games[i+1] += e.Games
			points[i+1] += e.Games * e.Score
		}
		first := max(0, i+1-window)
		curve = append(curve, chart.Point{X: e.Steps, Y: (points[i+1] - points[first]) / (games[i+1] - games[first])})
	}
	return curve
}

// Curve is the mean of one column of the group's curves, against the episode's number.
func (g Group) Curve(column func(ledger.Episode) float64) []chart.Point {
	curves := make([][]chart.Point, len(g.Rows))
	for i, row := range g.Rows {
		for _, e := range row.Curve {
			curves[i] = append(curves[i], chart.Point{X: e.Number, Y: column(e)})
		}
	}
	return meanCurve(curves)
}
