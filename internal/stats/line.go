package stats

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Verdict is what the runs say of a claim.
type Verdict string

// The verdicts.
const (
	Supported    Verdict = "supported"
	Contradicted Verdict = "contradicted"
	TooNoisy     Verdict = "too noisy to tell"
)

const (
	confidence = 0.95
	// bentBelow is the p-value of the lack-of-fit test under which the means are not on a line.
	bentBelow = 0.01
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
	Runs             int
	Defined          bool // it takes three x values, and results that are not all equal
	Intercept, Slope float64
	Low, High        float64 // the slope's 95% interval
	R2               float64
	Bent             bool // the means stray from the line by more than the runs' scatter explains
}

// FitLine fits a line to the samples.
func FitLine(s Samples) Line {
	var xs, ys []float64
	scatter := 0.0
	for _, x := range s.Xs() {
		mean := stat.Mean(s[x], nil)
		for _, y := range s[x] {
			xs, ys, scatter = append(xs, x), append(ys, y), scatter+(y-mean)*(y-mean)
		}
	}
	l := Line{Runs: len(ys)}
	if len(s) < 3 || slices.Min(ys) == slices.Max(ys) {
		return l
	}
	l.Intercept, l.Slope = stat.LinearRegression(xs, ys, nil, false)
	l.R2 = stat.RSquared(xs, ys, nil, l.Intercept, l.Slope)
	n, levels, residual := float64(len(ys)), float64(len(s)), 0.0
	for i, y := range ys {
		residual += math.Pow(y-l.At(xs[i]), 2)
	}
	t := distuv.StudentsT{Sigma: 1, Nu: n - 2}.Quantile((1 + confidence) / 2)
	margin := t * math.Sqrt(residual/(n-2)/(stat.Variance(xs, nil)*(n-1)))
	l.Low, l.High = l.Slope-margin, l.Slope+margin
	if math.IsNaN(l.Low+l.High+l.R2) || math.IsInf(l.Low+l.High+l.R2, 0) {
		return Line{Runs: l.Runs}
	}
	l.Defined = true
	if f := (residual - scatter) / (levels - 2) / (scatter / (n - levels)); scatter > 1e-12*residual && f > 0 {
		l.Bent = distuv.F{D1: levels - 2, D2: n - levels}.Survival(f) < bentBelow
	}
	return l
}

// At is the line's value at x.
func (l Line) At(x float64) float64 { return l.Intercept + l.Slope*x }

// Rises judges the claim that y rises with x.
func (l Line) Rises() Verdict { return Gap{l.Slope, l.Low, l.High}.Positive() }

// RisesLinearly judges the claim that y rises with x along a straight line.
func (l Line) RisesLinearly() Verdict {
	if l.Bent {
		return Contradicted
	}
	return l.Rises()
}

func (l Line) String() string {
	if !l.Defined {
		return fmt.Sprintf("no fit from %d runs: it takes three settings, and results that differ", l.Runs)
	}
	text := fmt.Sprintf("slope %.4g (95%% interval %.4g to %.4g), R² %.2f, %d runs", l.Slope, l.Low, l.High, l.R2, l.Runs)
	if l.Bent {
		text += "; the means are not on a straight line"
	}
	return text
}

// Finding is a claim with its verdict and the evidence for that.
type Finding struct {
	Claim    string  `json:"claim"`
	Verdict  Verdict `json:"verdict"`
	Evidence string  `json:"evidence"`
}

// Findings are the findings of one report.
type Findings []Finding

// Table lays the findings out under a header.
func (all Findings) Table() [][]string {
	table := [][]string{{"Claim", "Verdict", "Evidence"}}
	for _, f := range all {
		table = append(table, []string{f.Claim, string(f.Verdict), f.Evidence})
	}
	return table
}

func (all Findings) String() (text string) {
	for _, f := range all {
		text += fmt.Sprintf("%s: %s\n    %s\n", f.Claim, f.Verdict, f.Evidence)
	}
	return text
}
