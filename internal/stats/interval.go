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
	var variance, perFreedom float64
	for _, values := range [][]float64{a, b} {
		if n := float64(len(values)); n > 1 {
			v := stat.Variance(values, nil) / n
			variance += v
			perFreedom += v * v / (n - 1)
		}
	}
	mean := stat.Mean(a, nil) - stat.Mean(b, nil)
	margin := math.NaN()
	if freedom := variance * variance / perFreedom; freedom > 0 && !math.IsInf(freedom, 0) {
		margin = criticalT(freedom) * math.Sqrt(variance)
	}
	return Interval{mean, mean - margin, mean + margin}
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

func (i Interval) String() string {
	if math.IsNaN(i.Mean) {
		return "undefined"
	}
	return fmt.Sprintf("%.4g (95%% interval %.4g to %.4g)", i.Mean, i.Low, i.High)
}
