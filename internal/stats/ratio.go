package stats

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// FitRatio returns the ratio r of the least-squares fit of log distances[t] to a + t·log r. Zero
// distances are left out. It is NaN with fewer than three points.
func FitRatio(distances []float64) float64 {
	var ts, logs []float64
	for t, d := range distances {
		if d > 0 && !math.IsInf(d, 0) {
			ts = append(ts, float64(t))
			logs = append(logs, math.Log(d))
		}
	}
	if len(ts) < 3 {
		return math.NaN()
	}
	_, slope := stat.LinearRegression(ts, logs, nil, false)
	return math.Exp(slope)
}

// PlainRate is the mean factor by which some distances shrink from one to the next.
func PlainRate(distances []float64) float64 {
	last := len(distances) - 1
	if last < 1 || !(distances[0] > 0) {
		return math.NaN()
	}
	return math.Pow(distances[last]/distances[0], 1/float64(last))
}

// PlainRateNulls returns the PlainRate of the distances from the final weights at the start of each
// episode, for weights that do not converge at all: ones that drift in a straight line, and ones
// that walk at random.
func PlainRateNulls(episodes int) (drift, walk float64) {
	drift = math.Pow(1/float64(episodes), 1/float64(episodes-1))
	return drift, math.Sqrt(drift)
}
