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
		curves = append(curves, trailingScores(row.Curve, window, 1+g.Config.Episodes/maxPoints))
	}
	return meanCurve(curves)
}

// trailingScores gives, after every stride episodes, the mean score of the games in the latest window episodes.
func trailingScores(episodes []ledger.Episode, window, stride int) (curve []chart.Point) {
	for i := 0; i < len(episodes); i += stride {
		curve = append(curve, chart.Point{X: episodes[i].Steps, Y: MeanScore(episodes[max(0, i+1-window) : i+1])})
	}
	return curve
}

// MeanScore is the mean score of the games that ended in some episodes.
func MeanScore(episodes []ledger.Episode) float64 {
	var games, points float64
	for _, e := range episodes {
		if !math.IsNaN(e.Games * e.Score) {
			games += e.Games
			points += e.Games * e.Score
		}
	}
	return points / games
}
