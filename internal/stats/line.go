package stats

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Samples holds the runs' results at each x.
type Samples map[float64][]float64

// Add records a run, unless its result is undefined.
func (s Samples) Add(x, y float64) {
	if !math.IsNaN(y) {
		s[x] = append(s[x], y)
	}
}

// Xs lists the x values in order.
func (s Samples) Xs() []float64 { return slices.Sorted(maps.Keys(s)) }

// Spreads turns each result into its distance from the mean at its x, as in Levene's test. Two runs
// are always equally far from their mean, so an x needs three.
func (s Samples) Spreads() Samples {
	spreads := Samples{}
	for x, ys := range s {
		if n := float64(len(ys)); n >= 3 {
			mean := stat.Mean(ys, nil)
			for _, y := range ys {
				spreads.Add(x, math.Abs(y-mean)*math.Sqrt(n/(n-1)))
			}
		}
	}
	return spreads
}

// Line is a least-squares fit through single runs.
type Line struct {
	Runs, Points     int
	Defined          bool // it takes three x values, and results that are not all equal
	Intercept, Slope float64
	Low, High        float64 // the slope's 95% interval
	R2               float64
	// LackOfFitP is small when the means stray from the line by more than the runs' scatter
	// explains. It is NaN when there is no scatter to judge by.
	LackOfFitP float64

	slopeError, lackOfFitF float64
}

// FitLine fits a line to the samples.
func FitLine(s Samples) Line {
	l := fit(s, s.Xs())
	if len(s) < 3 {
		return Line{Runs: l.Runs, Points: l.Points}
	}
	return l
}

// fit fits a line to the samples at some of their x values.
func fit(s Samples, points []float64) Line {
	var xs, ys []float64
	scatter := 0.0 // squared distances from each point's mean
	for _, x := range points {
		mean := stat.Mean(s[x], nil)
		for _, y := range s[x] {
			xs, ys = append(xs, x), append(ys, y)
			scatter += (y - mean) * (y - mean)
		}
	}
	undefined := Line{Runs: len(ys), Points: len(points)}
	if len(ys) < 3 || slices.Min(ys) == slices.Max(ys) {
		return undefined
	}

	l := undefined
	l.Intercept, l.Slope = stat.LinearRegression(xs, ys, nil, false)
	l.R2 = stat.RSquared(xs, ys, nil, l.Intercept, l.Slope)
	residual := 0.0
	for i, y := range ys {
		residual += math.Pow(y-l.At(xs[i]), 2)
	}
	n := float64(len(ys))
	l.slopeError = math.Sqrt(residual / (n - 2) / (stat.Variance(xs, nil) * (n - 1)))
	l.Low = l.Slope - criticalT(n-2)*l.slopeError
	l.High = l.Slope + criticalT(n-2)*l.slopeError
	if sum := l.Low + l.High + l.R2; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return undefined
	}
	l.Defined = true
	l.testLackOfFit(residual, scatter)
	return l
}

func (l *Line) testLackOfFit(residual, scatter float64) {
	const roundingShare = 1e-12
	l.lackOfFitF, l.LackOfFitP = math.NaN(), math.NaN()
	if l.Points < 3 || scatter <= roundingShare*residual {
		return
	}
	f := distuv.F{D1: float64(l.Points - 2), D2: float64(l.Runs - l.Points)}
	l.lackOfFitF = max(residual-scatter, 0) / f.D1 / (scatter / f.D2)
	l.LackOfFitP = f.Survival(l.lackOfFitF)
}

// At is the line's value at x.
func (l Line) At(x float64) float64 { return l.Intercept + l.Slope*x }

// Holds reports whether the slope's interval holds a value.
func (l Line) Holds(slope float64) bool { return l.Low <= slope && slope <= l.High }

func (l Line) slope() Interval {
	if !l.Defined {
		return Interval{math.NaN(), math.NaN(), math.NaN()}
	}
	return Interval{l.Slope, l.Low, l.High}
}

func (l Line) seeds() float64 { return float64(l.Runs) / float64(l.Points) }

// growthToExclude is how many times the runs it takes for the slope's interval to exclude a value,
// four times in five, if the slope is what it seems.
func (l Line) growthToExclude(slope float64) float64 {
	if !l.Defined {
		return math.Inf(1)
	}
	const power = 0.8
	errors := distuv.UnitNormal.Quantile((1+confidence)/2) + distuv.UnitNormal.Quantile(power)
	shrinkage := errors * l.slopeError / (l.Slope - slope)
	return shrinkage * shrinkage
}

// growthToBend is how many times the runs it takes to reject the line, if the means stray as they
// seem to. F's excess over 1 grows with the runs.
func (l Line) growthToBend() float64 {
	if !(l.lackOfFitF > 1) {
		return math.Inf(1)
	}
	const step, most = 1.05, 1e4
	for growth := 1.0; growth < most; growth *= step {
		f := distuv.F{D1: float64(l.Points - 2), D2: growth*float64(l.Runs) - float64(l.Points)}
		if f.Survival(1+growth*(l.lackOfFitF-1)) < bentBelow {
			return growth
		}
	}
	return math.Inf(1)
}

func (l Line) String() string {
	if !l.Defined {
		return "no fit: it takes three settings, and results that differ"
	}
	return fmt.Sprintf("slope %s, R² %.2f, %d runs", l.slope(), l.R2, l.Runs)
}
