package stats

// This file has the measures of Agarwal et al. (2021), "Deep Reinforcement Learning at the Edge of the
// Statistical Precipice", for methods that were trained with a few seeds on each of several games.

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/breakout/breakout/internal/sys/random"
)

// Runs holds a method's scores: for each game, one for each seed.
type Runs [][]float64

// Seeds is the fewest that any game has.
func (r Runs) Seeds() int {
	return len(slices.MinFunc(r, func(a, b []float64) int { return len(a) - len(b) }))
}

// IQM is the interquartile mean of all the runs together.
func (r Runs) IQM() Interval {
	return bootstrap(func(runs []Runs) []float64 { return []float64{InterquartileMean(slices.Concat(runs[0]...))} }, r)[0]
}

// Profile is the performance profile: for each threshold, the share of a game's runs that score more, averaged over the games.
func (r Runs) Profile(thresholds []float64) []Interval {
	return bootstrap(func(runs []Runs) []float64 {
		shares := make([]float64, len(thresholds))
		for _, scores := range runs[0] {
			weight := 1 / float64(len(scores)*len(r))
			for _, score := range scores {
				below, _ := slices.BinarySearch(thresholds, score)
				for i := range below {
					shares[i] += weight
				}
			}
		}
		return shares
	}, r)
}

func improvement(a, b Runs) (mean float64) {
	for game := range a {
		mean += ProbabilityOfImprovement(a[game], b[game]) / float64(len(a))
	}
	return mean
}

// Improvement is the probability that a run of a beats one of b, on a game that is picked at random.
// Both have the same games, in one order.
func Improvement(a, b Runs) Interval {
	return bootstrap(func(runs []Runs) []float64 { return []float64{improvement(runs[0], runs[1])} }, a, b)[0]
}

// IQMDifference is a's interquartile mean less b's.
func IQMDifference(a, b Runs) Interval {
	return bootstrap(func(runs []Runs) []float64 {
		return []float64{InterquartileMean(slices.Concat(runs[0]...)) - InterquartileMean(slices.Concat(runs[1]...))}
	}, a, b)[0]
}

// Resamples is how many a bootstrap or a permutation test draws.
var Resamples = 5000

// bootstrap gives some measures their percentile intervals. It draws each method's seeds again within each
// game, which takes two. The draws are fixed, so equal scores give equal ends.
func bootstrap(measures func([]Runs) []float64, methods ...Runs) (intervals []Interval) {
	for _, value := range measures(methods) {
		intervals = append(intervals, Interval{value, math.NaN(), math.NaN()})
	}
	if slices.ContainsFunc(methods, func(r Runs) bool { return r.Seeds() < 2 }) {
		return intervals
	}
	rng := random.New(0, "seeds", 0)
	drawn := make([]Runs, len(methods))
	for m, runs := range methods {
		for _, scores := range runs {
			drawn[m] = append(drawn[m], slices.Clone(scores))
		}
	}
	values := make([][]float64, len(intervals))
	for range Resamples {
		for m, runs := range methods {
			for game, scores := range runs {
				for i := range scores {
					drawn[m][game][i] = scores[rng.IntN(len(scores))]
				}
			}
		}
		for i, value := range measures(drawn) {
			values[i] = append(values[i], value)
		}
	}
	for i, all := range values {
		slices.Sort(all)
		intervals[i].Low = stat.Quantile((1-confidence)/2, stat.Empirical, all, nil)
		intervals[i].High = stat.Quantile((1+confidence)/2, stat.Empirical, all, nil)
	}
	return intervals
}

// A Test asks whether two methods differ at all. With few seeds a bootstrap's interval is too narrow to say
// that, so this swaps the runs between the methods within each game, which is exact for any number.
type Test struct {
	P      float64 // how often that moves the probability of improvement as far from a half
	LeastP float64 // that these numbers of seeds could give
}

// Differs reports whether the methods can be told apart at 5%.
func (t Test) Differs() bool { return t.P <= 1-confidence && !t.TooFewSeeds() }

// TooFewSeeds reports whether no scores at all could have told them apart.
func (t Test) TooFewSeeds() bool { return t.LeastP > 1-confidence }

// Permute makes the test.
func Permute(a, b Runs) Test {
	const rounding = 1e-12
	t := Test{LeastP: 2}
	pooled, first, second := make(Runs, len(a)), make(Runs, len(a)), make(Runs, len(a))
	for game := range a {
		pooled[game] = slices.Concat(a[game], b[game])
		first[game], second[game] = pooled[game][:len(a[game])], pooled[game][len(a[game]):]
		t.LeastP /= combin.GeneralizedBinomial(float64(len(pooled[game])), float64(len(a[game])))
	}
	rng := random.New(0, "permutation", 0)
	seen, asFar := math.Abs(improvement(a, b)-0.5), 1
	for range Resamples {
		for _, scores := range pooled {
			rng.Shuffle(len(scores), func(i, j int) { scores[i], scores[j] = scores[j], scores[i] })
		}
		if math.Abs(improvement(first, second)-0.5) >= seen-rounding {
			asFar++
		}
	}
	t.P = max(float64(asFar)/float64(Resamples+1), min(t.LeastP, 1))
	return t
}
