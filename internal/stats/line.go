package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// minShapeRuns is how many runs each point needs for the lack-of-fit test. With fewer, their
// variances are so uncertain that it rejects a true line far too often.
const minShapeRuns = 5

// Line is a least-squares fit through single runs. Neither its interval nor its test assumes that
// the runs scatter equally at every point.
type Line struct {
	Defined   bool // it takes two points
	Intercept float64
	Slope     Interval // Welch's, which takes two runs at every point
	// LackOfFitP is small when the means stray from every straight line by more than the runs'
	// scatter explains. It is NaN without three points of minShapeRuns each.
	LackOfFitP float64

	slopeError float64
	lackOfFit  fStatistic
}

// FitLine fits a line to the samples.
func FitLine(s Samples) Line {
	nan := math.NaN()
	l := Line{Slope: Interval{nan, nan, nan}, LackOfFitP: nan}
	p := s.points()
	if len(p.xs) < 2 {
		return l
	}
	intercept, slope := stat.LinearRegression(p.xs, p.means, p.runs, false)
	if math.IsNaN(intercept) || math.IsInf(intercept, 0) {
		return l
	}
	l.Defined, l.Intercept = true, intercept

	// The slope is a weighted sum of the means, so its variance is a weighted sum of theirs.
	centre, spread := moments(p.xs, p.runs)
	shares := make([]float64, len(p.xs))
	for i, x := range p.xs {
		weight := p.runs[i] * (x - centre) / spread
		shares[i] = weight * weight * p.variances[i]
	}
	l.Slope = welch(slope, shares, p.runs)
	l.slopeError = math.Sqrt(floats.Sum(shares))

	if len(p.xs) >= 3 && slices.Min(p.runs) >= minShapeRuns && l.slopeError > 0 {
		l.lackOfFit = welchJames(p)
		l.LackOfFitP = l.lackOfFit.p()
	}
	return l
}

// moments returns the weighted mean of xs, and their weighted sum of squared distances from it.
func moments(xs, weights []float64) (centre, spread float64) {
	centre, variance := stat.PopMeanVariance(xs, weights)
	return centre, variance * floats.Sum(weights)
}

type fStatistic struct {
	value float64
	distuv.F
}

func (f fStatistic) p() float64 { return f.Survival(f.value) }

// welchJames tests whether the means lie on a line, with each point weighted by its own precision.
// It is Welch's analysis of variance, as Johansen (1980) extended it to any linear model.
func welchJames(p points) fStatistic {
	weights := make([]float64, len(p.xs))
	for i, variance := range p.variances {
		weights[i] = 1 / variance
	}
	intercept, slope := stat.LinearRegression(p.xs, p.means, weights, false)
	centre, spread := moments(p.xs, weights)
	total := floats.Sum(weights)
	var misfit, doubt float64 // doubt grows as the weights rest on fewer runs
	for i, x := range p.xs {
		residual := p.means[i] - intercept - slope*x
		misfit += weights[i] * residual * residual
		leverage := weights[i] * (1/total + (x-centre)*(x-centre)/spread)
		doubt += (1 - leverage) * (1 - leverage) / (p.runs[i] - 1)
	}
	freedom := float64(len(p.xs) - 2)
	scale := freedom + 2*doubt - 6*doubt/(freedom+2)
	return fStatistic{misfit / scale, distuv.F{D1: freedom, D2: freedom * (freedom + 2) / (3 * doubt)}}
}

// At is the line's value at x.
func (l Line) At(x float64) float64 { return l.Intercept + l.Slope.Mean*x }

// growthToSlope is how many times the runs it takes for the slope's interval to exclude zero, four
// times in five, if the slope is what it seems.
func (l Line) growthToSlope() float64 {
	const power = 0.8
	errors := distuv.UnitNormal.Quantile((1+confidence)/2) + distuv.UnitNormal.Quantile(power)
	shrinkage := errors * l.slopeError / l.Slope.Mean
	return shrinkage * shrinkage
}

// growthToBend is how many times the runs it takes to reject the line, if the means stray as they
// seem to. F's excess over 1 grows with the runs.
func (l Line) growthToBend() float64 {
	const step, most = 1.05, 1e4
	now := l.lackOfFit
	for growth := 1.0; growth < most && now.value > 1; growth *= step {
		if (fStatistic{1 + growth*(now.value-1), distuv.F{D1: now.D1, D2: growth * now.D2}}).p() < bentBelow {
			return growth
		}
	}
	return math.Inf(1)
}
