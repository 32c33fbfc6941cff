package stats

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"
)

func TestTheAggregatesFollowTheirDefinitions(t *testing.T) {
	a := Runs{{0, 1, 2, 50}, {3, 4, 5, 6}, {-9, 0.5, 0.5, 7}}
	b := Runs{{1, 1}, {9, 10}, {-20, -30}}
	// Of -9, 0, 0.5, 0.5, 1, 2, 3, 4, 5, 6, 7 and 50, the middle six.
	if iqm := a.IQM(); iqm.Mean != 15.5/6 || !(iqm.Low < iqm.Mean && iqm.Mean < iqm.High) {
		t.Errorf("the IQM is %v", iqm)
	}
	if got, want := Improvement(a, b).Mean, (2.5/4+0+1)/3; math.Abs(got-want) > 1e-12 || math.Abs(Improvement(b, a).Mean+got-1) > 1e-12 {
		t.Errorf("the probability of improvement is %v, want %v", got, want)
	}
	for i, share := range (Runs{{0, 1, 2, 50}, {1, 6}}).Profile([]float64{-1, 1, 6, 50}) {
		if want := []float64{1, 0.5, 0.125, 0}[i]; share.Mean != want {
			t.Errorf("the profile's point %d is %v, want %v", i, share.Mean, want)
		}
	}
	// Seeds that agree within each game leave nothing to draw, however much the games differ.
	if iqm := (Runs{{1, 1}, {5, 5}, {90, 90}}).IQM(); iqm.Low != iqm.High {
		t.Errorf("the bootstrap mixes the games: %v", iqm)
	}
	if iqm := (Runs{{1, 2}, {5}}).IQM(); iqm.Ends() != nil {
		t.Errorf("one seed gives the interval %v", iqm)
	}
}

func TestThreeSeedsOnOneGameCannotTellMethodsApart(t *testing.T) {
	if test := Permute(Runs{{7, 8, 9}}, Runs{{1, 2, 3}}); test.Differs() || !test.TooFewSeeds() || math.Abs(test.P-0.1) > 0.015 {
		t.Errorf("three seeds: %+v", test)
	}
	if test := Permute(Runs{{6, 7, 8, 9}}, Runs{{1, 2, 3, 4}}); !test.Differs() || math.Abs(test.P-2.0/70) > 0.01 {
		t.Errorf("four seeds: %+v", test)
	}
}

var studies = flag.Int("studies", 100, "how many planted studies measure the coverage of the methods' intervals")

// The planted runs are log-normal, with a scale for each game, and scatter by about 40% between seeds.
func TestTheCoverageOfTheMethodsIntervals(t *testing.T) {
	defer func(was int) { Resamples = was }(Resamples)
	Resamples = max(200, *studies)
	rng := rand.New(rand.NewPCG(1, 1))
	draw := func(games, seeds int, gain float64) (runs Runs) {
		for game := range games {
			runs = append(runs, nil)
			for range seeds {
				runs[game] = append(runs[game], gain*math.Exp(0.3*float64(game)+0.4*rng.NormFloat64()))
			}
		}
		return runs
	}
	for _, games := range []int{1, 5} {
		const gain = 1.2
		trueIQM, trueMean := draw(games, 100_000, 1), math.Exp(0.4*0.4/2)
		all := trueIQM[0]
		for _, scores := range trueIQM[1:] {
			all = append(all, scores...)
		}
		iqm, trueImprovement := InterquartileMean(all), 0.5*math.Erfc(-math.Log(gain)/0.4/2)
		for seeds, least := range map[int]float64{3: 0.65, 5: 0.75, 10: 0.83} {
			var held [4]float64
			count := func(i int, holds bool) {
				if holds {
					held[i] += 1 / float64(*studies)
				}
			}
			holds := func(i Interval, value float64) bool { return i.Low <= value && value <= i.High }
			for range *studies {
				runs := draw(games, seeds, 1)
				count(0, holds(Mean(runs[0]), trueMean))
				count(1, holds(runs.IQM(), iqm))
				count(2, holds(Improvement(draw(games, seeds, gain), runs), trueImprovement))
				count(3, Permute(draw(games, seeds, 1), runs).Differs())
			}
			t.Logf("%d games, %2d seeds: a game's mean %.3f, IQM %.3f, probability of improvement %.3f; equal methods told apart %.3f", games, seeds, held[0], held[1], held[2], held[3])
			if held[0] < 0.87 || held[1] < least || held[2] < least-0.1 || held[3] > 0.11 {
				t.Errorf("%d games, %d seeds: %v", games, seeds, held)
			}
		}
	}
}
