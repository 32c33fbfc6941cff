package stats

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

const confidence = 0.95

// Interval is an estimate with its 95% interval. The ends are NaN when it is undefined.
type Interval struct{ Mean, Low, High float64 }

// criticalT is how many standard errors an interval reaches to either side.
func criticalT(freedom float64) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile((1 + confidence) / 2)
}

// Mean gives the mean of some values with Student's interval, which takes two.
func Mean(values []float64) Interval {
	mean := stat.Mean(values, nil)
	margin := math.NaN()
	if n := float64(len(values)); n > 1 {
		margin = criticalT(n-1) * stat.StdErr(stat.StdDev(values, nil), n)
	}
	return Interval{mean, mean - margin, mean + margin}
}

// Compare gives the mean of a less that of b, with Welch's interval. A single value is taken as exact.
func Compare(a, b []float64) Interval {
	var variances, counts []float64
	for _, values := range [][]float64{a, b} {
		if n := float64(len(values)); n > 1 {
			variances = append(variances, stat.Variance(values, nil)/n)
			counts = append(counts, n)
		}
	}
	return welch(stat.Mean(a, nil)-stat.Mean(b, nil), variances, counts)
}

// welch gives the interval of a sum of independent terms, from each one's variance and the number
// of values that this was estimated from.
func welch(sum float64, variances, counts []float64) Interval {
	var variance, perFreedom float64
	for i, v := range variances {
		variance += v
		perFreedom += v * v / (counts[i] - 1)
	}
	margin := math.NaN()
	if freedom := variance * variance / perFreedom; freedom > 0 && !math.IsInf(freedom, 0) {
		margin = criticalT(freedom) * math.Sqrt(variance)
	}
	return Interval{sum, sum - margin, sum + margin}
}

// Positive judges the claim that the true value is above zero.
func (i Interval) Positive() Verdict {
	switch {
	case i.Low > 0:
		return Supported
	case i.High < 0:
		return Contradicted
	}
	return TooNoisy
}

// Ends are Low and High, or nil where there is no interval.
func (i Interval) Ends() *[2]float64 {
	if math.IsNaN(i.Low) {
		return nil
	}
	return &[2]float64{i.Low, i.High}
}

// Range writes the interval's ends.
func (i Interval) Range() string {
	if math.IsNaN(i.Low) {
		return "undefined"
	}
	return i.format(i.Low) + " to " + i.format(i.High)
}

func (i Interval) String() string {
	if math.IsNaN(i.Mean) {
		return "undefined"
	}
	return fmt.Sprintf("%s (95%% interval %s)", i.format(i.Mean), i.Range())
}

// format keeps the decimals that show the interval's width to three digits.
func (i Interval) format(value float64) string {
	width := i.High - i.Low
	if !(width > 0) {
		return fmt.Sprintf("%.4g", value)
	}
	return fmt.Sprintf("%.*f", max(0, 2-int(math.Floor(math.Log10(width)))), value)
}
