package stats

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

func TestTheMiddleOfSomeScores(t *testing.T) {
	for _, c := range []struct {
		scores      []int
		median, iqm float64
	}{
		{[]int{7}, 7, 7},
		{[]int{9, -1, 1}, 1, 3},
		{[]int{400, 1, 2, 5}, 3.5, 3.5},
		{[]int{1, 2, 3, 4, 10, 13, 900}, 4, 6.4},
	} {
		if median, iqm := Median(c.scores), InterquartileMean(c.scores); median != c.median || iqm != c.iqm {
			t.Errorf("%v has the median %v and the interquartile mean %v", c.scores, median, iqm)
		}
	}
}

func TestTheProbabilityOfImprovementCountsEveryPairOfGames(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		a, b := rng.Perm(12)[:1+rng.IntN(12)], rng.Perm(9)[:1+rng.IntN(9)]
		b = append(b, b[0])
		wins := 0.0
		for _, x := range a {
			for _, y := range b {
				wins += 0.5 + float64(max(-1, min(x-y, 1)))/2
			}
		}
		if got, want := ProbabilityOfImprovement(a, b), wins/float64(len(a)*len(b)); math.Abs(got-want) > 1e-12 {
			t.Fatalf("%v against %v gives %v, want %v", a, b, got, want)
		}
	}
}

func TestAnIntervalHoldsTheBuiltInAgentsMeanFromFewGames(t *testing.T) {
	for _, protocol := range []string{"dqn-2015", "dopamine"} {
		var all struct {
			Mean   float64
			Scores []int
		}
		if data, err := os.ReadFile("../../results/builtin/" + protocol + ".json"); err != nil || json.Unmarshal(data, &all) != nil {
			t.Fatal("cannot read the published scores", err)
		}
		for games, least := range map[int]float64{MinGames: 0.89, 5: 0.9, 10: 0.9, 30: 0.93} {
			const trials = 1000
			draws := rand.New(rand.NewPCG(3, uint64(games)))
			scores, held := make([]int, games), 0.0
			for range trials {
				for i := range scores {
					scores[i] = all.Scores[draws.IntN(len(all.Scores))]
				}
				if interval := MeanScore(scores); interval.Low <= all.Mean && all.Mean <= interval.High {
					held++
				}
			}
			t.Logf("%s, %d games: %.3f", protocol, games, held/trials)
			if held/trials < least {
				t.Errorf("that is under %v", least)
			}
		}
	}
}

func TestAnIntervalIsAboutTwoStandardErrorsAndTakesSomeGamesThatDiffer(t *testing.T) {
	got := MeanScore(slices.Repeat([]int{10, 30}, 50)) // mean 20, standard error 1
	if math.Abs(got.Low-18) > 0.25 || math.Abs(got.High-22) > 0.25 {
		t.Errorf("got %v", got)
	}
	for _, scores := range [][]int{{7}, {1, 7, 13}, {7, 7, 7, 7, 7}} {
		if got := MeanScore(scores); got.Mean != 7 || got.Ends() != nil {
			t.Errorf("%v gave %v", scores, got)
		}
	}
}

func TestAPairedIntervalHoldsTheTrueDifference95TimesIn100(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	tunnel := func(chance float64) int { // a game either gets behind the wall or does not
		if rng.Float64() < chance {
			return 300 + rng.IntN(101)
		}
		return rng.IntN(101)
	}
	skewed := func(scale float64) int { return int(math.Round(scale * rng.ExpFloat64())) }
	for name, c := range map[string]struct {
		draw  func() (a, b int)
		truth float64
	}{
		"two humps":      {func() (int, int) { return tunnel(0.6), tunnel(0.4) }, 60},
		"skewed":         {func() (int, int) { return skewed(150), skewed(100) }, 50},
		"against random": {func() (int, int) { return tunnel(0.5), rng.IntN(4) }, 198.5},
		"tied by the seed": {func() (int, int) {
			shared := tunnel(0.5)
			return shared + rng.IntN(21), shared + rng.IntN(11)
		}, 5},
	} {
		for _, games := range []int{10, 30} {
			const trials = 600
			a, b := make([]int, games), make([]int, games)
			held := 0.0
			for range trials {
				for i := range a {
					a[i], b[i] = c.draw()
				}
				if interval := PairedDifference(a, b); interval.Low <= c.truth && c.truth <= interval.High {
					held++
				}
			}
			t.Logf("%s, %d games: %.3f", name, games, held/trials)
			if held/trials < 0.93 {
				t.Error("that is too far below 0.95")
			}
		}
	}
}
