package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const plantedTimes, plantedSize = 201, SketchSize

func normalVector(rng *rand.Rand) []float64 {
	vector := make([]float64, plantedSize)
	for i := range vector {
		vector[i] = rng.NormFloat64()
	}
	return vector
}

// plantedDecay is limit + c·rateᵗ, with noise that does not add up over time.
func plantedDecay(rng *rand.Rand, rate, noise float64) (series Vectors, limit []float64) {
	limit = normalVector(rng)
	c := normalVector(rng)
	for t := range plantedTimes {
		x := normalVector(rng)
		for i := range x {
			x[i] = limit[i] + c[i]*math.Pow(rate, float64(t)) + noise*x[i]
		}
		series = append(series, x)
	}
	return series, limit
}

func mustFit(t *testing.T, series Series) Decay {
	t.Helper()
	decay, ok := FitDecay(series)
	if !ok {
		t.Fatal("no fit")
	}
	return decay
}

func TestAPlantedDecayAndItsLimitAreRecovered(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, rate := range []float64{0.3, 0.9, 0.976, 0.988, 0.9955, 0.999} {
		series, limit := plantedDecay(rng, rate, 0)
		exact := mustFit(t, series)
		if math.Abs(exact.Rate-rate) > 1e-6 || exact.R2 < 0.999999 || distance(exact.Limit, limit) > 0.04 {
			t.Errorf("rate %v: got %v with R² %v, and a limit that is %v off", rate, exact.Rate, exact.R2, distance(exact.Limit, limit))
		}
		series, _ = plantedDecay(rng, rate, 0.02)
		if noisy := mustFit(t, series); math.Abs(noisy.Rate-rate) > 0.1*(1-rate) {
			t.Errorf("rate %v with noise: got %v", rate, noisy.Rate)
		}
	}
}

func TestADecayIsToldFromARandomWalk(t *testing.T) {
	for seed := range uint64(5) {
		rng := rand.New(rand.NewPCG(2, seed))
		walk := Vectors{normalVector(rng)}
		for len(walk) < plantedTimes {
			next := normalVector(rng)
			for i, x := range walk[len(walk)-1] {
				next[i] += x
			}
			walk = append(walk, next)
		}
		if got := mustFit(t, walk); got.Rate < WalkDecay().Rate-0.002 || math.Abs(got.R2-WalkDecay().R2) > 0.03 {
			t.Errorf("a walk has rate %v and R² %v, want about %+v", got.Rate, got.R2, WalkDecay())
		}
		// The distance from the last vector gives this decay about the rate of a walk.
		series, _ := plantedDecay(rng, 0.9955, 0.02)
		if got := mustFit(t, series); got.Rate > 0.996 || got.R2 < 0.9 {
			t.Errorf("a decay at 0.9955 has rate %v and R² %v", got.Rate, got.R2)
		}
	}
}

func TestASeriesWithNoLimitOrNoMovement(t *testing.T) {
	for name, series := range map[string]Vectors{"straight": {{0}, {1}, {2}, {3}, {4}}, "speeding up": {{0}, {1}, {4}, {9}, {16}}} {
		if got := mustFit(t, series); got.Rate != 1 || got.Limit != nil {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	for name, series := range map[string]Vectors{
		"short": {{4}, {2}, {1}}, "still": slices.Repeat(Vectors{{0.1, 7}}, 9), "not finite": {{1}, {2}, {math.Inf(1)}, {3}},
	} {
		if got, ok := FitDecay(series); ok {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
