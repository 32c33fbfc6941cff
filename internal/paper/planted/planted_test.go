package planted

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/breakout/breakout/internal/stats"
)

func TestTheGradientMatchesFiniteDifferences(t *testing.T) {
	p := plant(0.5, rand.New(rand.NewPCG(1, 1)))
	var gradient weights
	p.addGradient(&gradient, &p.best, 3, 1, 1)
	for i, slope := range gradient {
		const step = 1e-7
		moved := p.best
		moved[i] += step
		if want := (p.q(&moved, 3, 1) - p.q(&p.best, 3, 1)) / step; math.Abs(slope-want) > 1e-6 {
			t.Errorf("weight %d has slope %g, want %g", i, slope, want)
		}
	}
}

func TestAlgorithm1NearsThePlantedWeightsWithMoreSamples(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	p := plant(base.gamma, rng)
	remaining := func(samples int) float64 {
		trial := base
		trial.samples = samples
		path := trial.run(p, rng)
		return distance(&path[trial.loops], &p.best) / distance(&path[0], &p.best)
	}
	if few, many := remaining(1000), remaining(64_000); many > 0.1 || many > few/3 {
		t.Errorf("%.3f of the distance remains with few samples, and %.3f with many", few, many)
	}
}

func TestTheFittedRatesFindASlowDecayThatTheLastDistanceMisses(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	p := plant(base.gamma, rng)
	trial := slowTrial(0.03)
	trial.samples = 2000
	o := outcome{p, trial.run(p, rng)}
	truth, got := stats.FitRatio(o.errors()), o.measures()
	if math.Abs(got[0]-truth) > 0.003 || math.Abs(got[1]-truth) > 0.003 || truth-got[2] < 0.01 {
		t.Errorf("the true rate is %.4f, and %v give %.4f", truth, measureNames, got)
	}
}
