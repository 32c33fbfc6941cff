package stats

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Samples holds the runs' results at each x. The runs at one x are a point.
type Samples map[float64][]float64

// Add records a run, unless its result is undefined.
func (s Samples) Add(x, y float64) {
	if !math.IsNaN(y) {
		s[x] = append(s[x], y)
	}
}

// Xs lists the x values in order.
func (s Samples) Xs() []float64 { return slices.Sorted(maps.Keys(s)) }

// Against returns the same results with each x replaced by a function of it.
func (s Samples) Against(f func(x float64) float64) Samples {
	moved := Samples{}
	for _, x := range s.Xs() {
		moved[f(x)] = append(moved[f(x)], s[x]...)
	}
	return moved
}

func (s Samples) without(x float64) Samples {
	rest := maps.Clone(s)
	delete(rest, x)
	return rest
}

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

// points describes each point of some Samples, in the order of x.
type points struct {
	xs, means, runs []float64
	variances       []float64 // of the means; NaN for a single run, or if the runs agree at every point
}

func (s Samples) points() (p points) {
	p.xs = s.Xs()
	largest := math.NaN()
	for _, x := range p.xs {
		mean, variance := stat.MeanVariance(s[x], nil)
		if len(s[x]) > 1 && slices.Min(s[x]) == slices.Max(s[x]) {
			variance = 0 // and not a rounding error
		}
		p.means = append(p.means, mean)
		p.runs = append(p.runs, float64(len(s[x])))
		p.variances = append(p.variances, variance)
		if variance > 0 && !(variance < largest) {
			largest = variance
		}
	}
	for i := range p.variances {
		// A few runs that happen to agree, as at a measure's bound, do not make their mean exact.
		if p.variances[i] == 0 {
			p.variances[i] = largest
		}
		p.variances[i] /= p.runs[i]
	}
	return p
}
