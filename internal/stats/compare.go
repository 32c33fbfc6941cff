package stats

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Gap is a difference of means, with its 95% interval. The interval is NaN when it is undefined.
type Gap struct{ Mean, Low, High float64 }

// Compare gives the mean of a less that of b, with Welch's interval. A single value is taken as exact.
func Compare(a, b []float64) Gap {
	var variance, perFreedom float64
	for _, values := range [][]float64{a, b} {
		if n := float64(len(values)); n > 1 {
			v := stat.Variance(values, nil) / n
			variance, perFreedom = variance+v, perFreedom+v*v/(n-1)
		}
	}
	mean, margin := stat.Mean(a, nil)-stat.Mean(b, nil), math.NaN()
	if freedom := variance * variance / perFreedom; freedom > 0 && !math.IsInf(freedom, 0) {
		margin = math.Sqrt(variance) * distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile((1+confidence)/2)
	}
	return Gap{mean, mean - margin, mean + margin}
}

// Positive judges the claim that the gap is above zero.
func (g Gap) Positive() Verdict {
	switch {
	case g.Low > 0:
		return Supported
	case g.High < 0:
		return Contradicted
	}
	return TooNoisy
}

func (g Gap) String() string {
	return fmt.Sprintf("%.3g (95%% interval %.3g to %.3g)", g.Mean, g.Low, g.High)
}
