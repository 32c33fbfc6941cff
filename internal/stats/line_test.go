package stats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

// verdicts counts the verdicts on 300 simulated sweeps of 10 seeds at 8 points.
func verdicts(y func(x, noise float64) float64, judge func(Samples) Verdict) map[Verdict]int {
	rng, counts := rand.New(rand.NewPCG(1, 1)), map[Verdict]int{}
	for range 300 {
		s := Samples{}
		for run := range 80 {
			x := float64(run%8) / 7
			s.Add(x, y(x, rng.NormFloat64()))
		}
		counts[judge(s)]++
	}
	return counts
}

func TestVerdictsTellAPlantedTrendFromNone(t *testing.T) {
	linear := func(s Samples) Verdict { return RisesLinearly("", s).Verdict }
	spread := func(s Samples) Verdict { return Rises("", s.Spreads()).Verdict }
	for name, c := range map[string]struct {
		y     func(x, noise float64) float64
		judge func(Samples) Verdict
		want  Verdict
	}{
		"rising":      {func(x, noise float64) float64 { return 2*x + noise }, linear, Supported},
		"falling":     {func(x, noise float64) float64 { return -2*x + noise }, linear, Contradicted},
		"flat":        {func(_, noise float64) float64 { return noise }, linear, TooNoisy},
		"bent":        {func(x, noise float64) float64 { return 9*math.Pow(x, 8) + noise }, linear, Contradicted},
		"widening":    {func(x, noise float64) float64 { return (0.1 + x) * noise }, spread, Supported},
		"even spread": {func(x, noise float64) float64 { return 5*x + noise }, spread, TooNoisy},
	} {
		if counts := verdicts(c.y, c.judge); counts[c.want] < 270 {
			t.Errorf("%s: %v, want nine in ten %s", name, counts, c.want)
		}
	}
}

func TestAFitWorkedOnPaper(t *testing.T) {
	// The residuals are ∓0.2 and ±0.6, so the standard error is √(0.8/2/5); t(2) is 4.303.
	l := FitLine(Samples{0: {0}, 1: {2}, 2: {2}, 3: {4}})
	if math.Abs(l.Slope-1.2) > 1e-9 || math.Abs(l.Intercept-0.2) > 1e-9 || math.Abs(l.High-1.2-4.303*math.Sqrt(0.08)) > 1e-3 {
		t.Errorf("got %+v", l)
	}
}

func TestAnUndefinedFitIsTooNoisy(t *testing.T) {
	for _, s := range []Samples{{}, {1: {1, 2, 3}}, {1: {1}, 2: {9}}, {1: {4, 4}, 2: {4}, 3: {4}}, {1: {1}, 2: {2}, 3: {math.Inf(1)}}} {
		if l := FitLine(s); l.Defined || RisesLinearlyThroughout("", s).Verdict != TooNoisy {
			t.Errorf("%v gave %+v", s, l)
		}
	}
	if got := Compare([]float64{9}, []float64{1}).Positive(); got != TooNoisy {
		t.Errorf("two single values gave %s", got)
	}
}

func TestTheSeedsThatAreAskedForMostlyDecide(t *testing.T) {
	// With ±1 at each x, this slope of 0.4 has a standard error of 0.61.
	undecided := Samples{0: {-1, 1}, 1: {-0.6, 1.4}, 2: {-0.2, 1.8}}
	var seeds int
	_, advice, _ := strings.Cut(Rises("", undecided).Evidence, "about ")
	if _, err := fmt.Sscan(advice, &seeds); err != nil {
		t.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(1, 1))
	decided := 0
	for range 400 {
		s := Samples{}
		for run := range 3 * seeds {
			x := float64(run % 3)
			s.Add(x, 0.4*x+math.Sqrt(1.5)*rng.NormFloat64()) // the residuals' variance is 6/4
		}
		if Rises("", s).Verdict == Supported {
			decided++
		}
	}
	if decided < 290 || decided > 350 {
		t.Errorf("%d seeds decided %d of 400 sweeps, want four in five", seeds, decided)
	}
}
