package stats

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// A Series is a vector over time. A long one need not fit in memory.
type Series interface {
	Len() int
	// At returns the vector at time t, which is valid until the next call.
	At(t int) []float64
}

// Vectors is a Series in memory.
type Vectors [][]float64

// Len implements Series.
func (v Vectors) Len() int { return len(v) }

// At implements Series.
func (v Vectors) At(t int) []float64 { return v[t] }

// Decay is the least-squares fit of x(t) ≈ Limit + c·Rateᵗ, over the vectors Limit and c and a
// Rate from 0 to 1.
type Decay struct {
	Rate  float64   // 1 for a series that does not slow down
	R2    float64   // the share of the series' variance over time that the fit explains
	Limit []float64 // nil if Rate is 1
}

const (
	// minDecayPoints leaves the fit one point more than it can always match.
	minDecayPoints = 4

	// The search tries evenly spaced values, then again between the best one's neighbours.
	firstCandidates = 65
	laterCandidates = 17
	searchRounds    = 7
)

// FitDecay fits a limit and a rate together. For a series that is too short, does not move or is
// not finite, ok is false.
func FitDecay(series Series) (decay Decay, ok bool) {
	if series.Len() < minDecayPoints {
		return Decay{}, false
	}
	mean, variation := meanAndVariation(series)
	if !(variation > 0) || math.IsInf(variation, 0) {
		return Decay{}, false
	}

	// The search runs over ∛(1 − rate), which puts most candidates near 1, where long runs lie.
	var best *trial
	low := 0.0
	high := 1.0
	candidates := firstCandidates
	for range searchRounds {
		roots := floats.Span(make([]float64, candidates), low, high)
		trials := make([]*trial, candidates)
		for i, root := range roots {
			trials[i] = newTrial(1-root*root*root, series.Len(), len(mean))
		}
		winner := bestTrial(trials, series, mean)
		best = trials[winner]
		low = roots[max(winner-1, 0)]
		high = roots[min(winner+1, candidates-1)]
		candidates = laterCandidates
	}
	return best.decay(mean, variation), true
}

// meanAndVariation returns the mean vector, and the sum of squared distances from it.
func meanAndVariation(series Series) (mean []float64, variation float64) {
	mean = make([]float64, len(series.At(0)))
	for t := range series.Len() {
		// Welford's update, which leaves a constant series no rounding error to fit.
		for i, x := range series.At(t) {
			step := x - mean[i]
			mean[i] += step / float64(t+1)
			variation += step * (x - mean[i])
		}
	}
	return mean, variation
}

// A trial regresses the series on the progress 1 + r + … + rᵗ⁻¹ for one rate r. That spans the same
// fits as rᵗ, and stays well conditioned at r = 1, where it is a straight line.
type trial struct {
	rate         float64
	meanProgress float64
	progress     float64   // at the next time
	sumSquares   float64   // of the centred progress
	sumProducts  []float64 // of the centred progress and the centred series
}

func newTrial(rate float64, times, size int) *trial {
	var progress, sum float64
	for range times {
		sum += progress
		progress = 1 + rate*progress
	}
	return &trial{rate: rate, meanProgress: sum / float64(times), sumProducts: make([]float64, size)}
}

func (t *trial) add(centred []float64) {
	weight := t.progress - t.meanProgress
	t.sumSquares += weight * weight
	floats.AddScaled(t.sumProducts, weight, centred)
	t.progress = 1 + t.rate*t.progress
}

func (t *trial) explained() float64 { return floats.Dot(t.sumProducts, t.sumProducts) / t.sumSquares }

func (t *trial) decay(mean []float64, variation float64) Decay {
	decay := Decay{Rate: t.rate, R2: min(t.explained()/variation, 1)}
	// Closer to 1 than this, the search is following rounding errors.
	const resolution = 1e-8
	if 1-t.rate < resolution {
		decay.Rate = 1
		return decay
	}
	finalProgress := 1 / (1 - t.rate)
	reach := (finalProgress - t.meanProgress) / t.sumSquares
	decay.Limit = floats.AddScaledTo(make([]float64, len(mean)), mean, reach, t.sumProducts)
	return decay
}

// bestTrial runs the trials in one pass over the series, and returns the index of the best.
func bestTrial(trials []*trial, series Series, mean []float64) int {
	centred := make([]float64, len(mean))
	for t := range series.Len() {
		floats.SubTo(centred, series.At(t), mean)
		for _, trial := range trials {
			trial.add(centred)
		}
	}
	explained := make([]float64, len(trials))
	for i, trial := range trials {
		explained[i] = trial.explained()
	}
	return floats.MaxIdx(explained)
}

// Distances returns the Euclidean distance of each vector from a point, or NaNs if the point is nil.
func Distances(series Series, from []float64) []float64 {
	distances := make([]float64, series.Len())
	for t := range distances {
		distances[t] = math.NaN()
		if from != nil {
			distances[t] = distance(series.At(t), from)
		}
	}
	return distances
}

func distance(a, b []float64) float64 {
	var sum float64
	for i := range a {
		d := a[i] - b[i]
		sum += d * d
	}
	return math.Sqrt(sum)
}

// WalkDecay is what FitDecay gives for a random walk in many dimensions, where the steps are at
// right angles to each other. It hardly depends on the walk's length.
var WalkDecay = sync.OnceValue(func() Decay {
	const steps = 200
	walk := make(Vectors, steps+1)
	for t := range walk {
		walk[t] = make([]float64, steps)
		floats.AddConst(1, walk[t][:t])
	}
	decay, _ := FitDecay(walk) // it is long enough, and moves
	return decay
})
