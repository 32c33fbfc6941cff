package stats

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"

	"github.com/breakout/breakout/internal/sys/random"
)

// A Score is a game's, or a mean of several.
type Score interface{ int | float64 }

// MinGames is the fewest games that give an interval. With fewer, none holds the mean often enough.
const MinGames = 4

// MeanScore gives the mean of some games' scores with its 95% interval, which takes MinGames and
// scores that differ.
//
// Scores are skewed: a good agent has a rare bad game, which a few games will often miss. So each
// end is the further of Student's and the bootstrap-t's, whose tails are drawn wider for few games.
// The draws are fixed, so equal scores give equal ends.
func MeanScore(scores []int) Interval {
	values := make([]float64, len(scores))
	for i, score := range scores {
		values[i] = float64(score)
	}
	interval := Mean(values)
	if len(scores) < MinGames || slices.Min(scores) == slices.Max(scores) {
		return Interval{interval.Mean, math.NaN(), math.NaN()}
	}
	n := float64(len(scores))
	pivots := bootstrapPivots(values, interval.Mean)
	tail := (1 - confidence) / 2 * n / (n + 5)
	standardError := stat.StdErr(stat.StdDev(values, nil), n)
	interval.Low = min(interval.Low, interval.Mean-standardError*stat.Quantile(1-tail, stat.Empirical, pivots, nil))
	interval.High = max(interval.High, interval.Mean-standardError*stat.Quantile(tail, stat.Empirical, pivots, nil))
	return interval
}

// bootstrapPivots returns, in order, how many of its own standard errors each resample's mean lies
// from the sample's.
func bootstrapPivots(values []float64, mean float64) (pivots []float64) {
	const resamples = 2000
	rng := random.New(0, "bootstrap", 0)
	n := float64(len(values))
	for len(pivots) < resamples {
		first := values[rng.IntN(len(values))]
		var sum, squares float64 // of the distances from first, which are exact
		for range len(values) - 1 {
			distance := values[rng.IntN(len(values))] - first
			sum += distance
			squares += distance * distance
		}
		if squares > 0 {
			pivots = append(pivots, (first+sum/n-mean)/math.Sqrt((squares-sum*sum/n)/(n-1)/n))
		}
	}
	slices.Sort(pivots)
	return pivots
}

// Median is the middle score, or the mean of the middle two.
func Median(scores []int) float64 {
	sorted := slices.Sorted(slices.Values(scores))
	return float64(sorted[(len(sorted)-1)/2]+sorted[len(sorted)/2]) / 2
}

// InterquartileMean leaves out the lowest and the highest quarter of the scores, each rounded down
// to whole scores, as in Agarwal et al. (2021).
func InterquartileMean[T Score](scores []T) float64 {
	quarter := len(scores) / 4
	middle := slices.Sorted(slices.Values(scores))[quarter : len(scores)-quarter]
	var sum T
	for _, score := range middle {
		sum += score
	}
	return float64(sum) / float64(len(middle))
}

// PairedDifference gives the mean of a less that of b, where a[i] and b[i] come from one seed. Its
// interval holds however much a shared seed ties two scores together.
func PairedDifference(a, b []int) Interval {
	differences := make([]int, len(a))
	for i := range a {
		differences[i] = a[i] - b[i]
	}
	return MeanScore(differences)
}

// ProbabilityOfImprovement is the probability that any one of a beats any one of b. A tie counts half.
func ProbabilityOfImprovement[T Score](a, b []T) float64 {
	sorted := slices.Sorted(slices.Values(b))
	halfWins := 0
	for _, score := range a {
		below, _ := slices.BinarySearch(sorted, score)
		halfWins += below + sort.Search(len(sorted), func(i int) bool { return sorted[i] > score })
	}
	return float64(halfWins) / 2 / float64(len(a)) / float64(len(b))
}
