package stats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func inX(s Samples) Trend { return Trend{s, "x", Linear("x")} }

// simulate makes a sweep of 8 points.
func simulate(rng *rand.Rand, seeds int, y func(x, noise float64) float64) Samples {
	s := Samples{}
	for run := range 8 * seeds {
		x := float64(run%8) / 7
		s.Add(x, y(x, rng.NormFloat64()))
	}
	return s
}

func TestVerdictsTellAPlantedTrendFromNone(t *testing.T) {
	rises := func(s Samples) Verdict { return inX(s).Rises("").Verdict }
	linear := func(s Samples) Verdict { return inX(s).IsLinear("").Verdict }
	spread := func(s Samples) Verdict { return rises(s.Spreads()) }
	for name, c := range map[string]struct {
		y     func(x, noise float64) float64
		judge func(Samples) Verdict
		want  Verdict
	}{
		"rising":           {func(x, noise float64) float64 { return 2*x + noise }, linear, Supported},
		"falling":          {func(x, noise float64) float64 { return -2*x + noise }, linear, Contradicted},
		"flat":             {func(_, noise float64) float64 { return noise }, linear, TooNoisy},
		"bent":             {func(x, noise float64) float64 { return 9*math.Pow(x, 8) + noise }, linear, Contradicted},
		"widening":         {func(x, noise float64) float64 { return (0.1 + x*x*2) * noise }, spread, Supported},
		"even spread":      {func(x, noise float64) float64 { return 5*x + noise }, spread, TooNoisy},
		"high at one end":  {func(x, noise float64) float64 { return 9*math.Floor(x) + noise }, rises, TooNoisy},
		"high at the next": {func(x, noise float64) float64 { return 9*math.Floor(1-x) + noise }, rises, TooNoisy},
	} {
		rng, counts := rand.New(rand.NewPCG(1, 1)), map[Verdict]int{}
		for range 300 {
			counts[c.judge(simulate(rng, 10, c.y))]++
		}
		if counts[c.want] < 270 {
			t.Errorf("%s: %v, want nine in ten %s", name, counts, c.want)
		}
	}
}

func TestUnequalSpreadsLeaveTheErrorRatesNearTheirLevels(t *testing.T) {
	const sweeps = 4000
	for seeds, mostRejected := range map[int]float64{minShapeRuns: 0.08, 10: 0.065} {
		rng := rand.New(rand.NewPCG(1, 1))
		var rejected, missed float64
		for range sweeps {
			l := FitLine(simulate(rng, seeds, func(x, noise float64) float64 { return 3*x + math.Pow(30, x)*noise }))
			if l.LackOfFitP < straightFrom {
				rejected++
			}
			if l.Slope.Low > 3 || l.Slope.High < 3 {
				missed++
			}
		}
		t.Logf("%d seeds: %.3f of true lines rejected, and %.3f of slopes missed", seeds, rejected/sweeps, missed/sweeps)
		if rejected/sweeps < 0.035 || rejected/sweeps > mostRejected || math.Abs(missed/sweeps-0.05) > 0.015 {
			t.Fail()
		}
	}
}

func TestAFitWorkedOnPaper(t *testing.T) {
	// Each mean has a variance of 1/2, on 4 degrees of freedom. The slope is half the difference of the outer two:
	// its variance is 1/4, and t(8) is 2.306.
	around := func(mean float64) []float64 { return []float64{mean - 2, mean - 1, mean, mean + 1, mean + 2} }
	l := FitLine(Samples{0: around(0), 1: around(5), 2: around(4)})
	if math.Abs(l.Slope.Mean-2) > 1e-9 || math.Abs(l.Intercept-1) > 1e-9 || math.Abs(l.Slope.High-2-2.306/2) > 1e-3 {
		t.Errorf("got %+v", l)
	}
	// With three points the test is Welch's t-test of m₀ − 2m₁ + m₂ = −6, whose variance is 3, on 8 degrees of freedom.
	if f := l.lackOfFit; math.Abs(f.value-12) > 1e-9 || f.D1 != 1 || math.Abs(f.D2-8) > 1e-9 {
		t.Errorf("got %+v", f)
	}
}

func TestTooLittleDataIsTooNoisy(t *testing.T) {
	for _, s := range []Samples{
		{}, {1: {1, 2, 3}}, {1: {1, 2}, 2: {98, 99}}, {1: {1}, 2: {2}, 3: {3}, 4: {4.1}}, {1: {1, 1}, 2: {2, 2}, 3: {3, 3}},
		{1: {1, 2}, 2: {2, 3}, 3: {3, math.Inf(1)}},
	} {
		if rise, line := inX(s).Rises(""), inX(s).IsLinear(""); rise.Verdict != TooNoisy || line.Verdict != TooNoisy || strings.Contains(rise.Evidence+line.Evidence, "NaN") {
			t.Errorf("%v gave %+v and %+v", s, rise, line)
		}
	}
	if got := Compare([]float64{9}, []float64{1}).Positive(); got != TooNoisy {
		t.Errorf("two single values gave %s", got)
	}
}

func TestTheSeedsThatAreAskedForMostlyDecide(t *testing.T) {
	// Each point has a variance of 2.
	undecided := Samples{0: {-1, 1}, 1: {-0.6, 1.4}, 2: {-0.2, 1.8}, 3: {0.2, 2.2}}
	var seeds int
	_, advice, _ := strings.Cut(inX(undecided).Rises("").Evidence, "about ")
	if _, err := fmt.Sscan(advice, &seeds); err != nil {
		t.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(1, 1))
	decided := 0
	for range 400 {
		s := Samples{}
		for run := range 4 * seeds {
			x := float64(run % 4)
			s.Add(x, 0.4*x+math.Sqrt2*rng.NormFloat64())
		}
		if inX(s).Rises("").Verdict == Supported {
			decided++
		}
	}
	// Each of the two shortened fits decides four times in five.
	if decided < 230 || decided > 320 {
		t.Errorf("%d seeds decided %d of 400 sweeps, want about two in three", seeds, decided)
	}
}
