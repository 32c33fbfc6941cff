package planted

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/stats"
)

const (
	// decayLoops is how many loops a true rate is fitted over: those before sampling noise takes over.
	decayLoops = 4
	// The trials that look for small effects are short, and get this many times the usual runs.
	markovRuns      = 5
	explorationRuns = 25

	distanceAxis = "distance from W*"
)

func earlyRate(d []float64) float64 { return stats.FitRatio(d[:min(decayLoops+1, len(d))]) }

func finalError(o outcome) float64 { return distance(&o.path[len(o.path)-1], &o.best) }

// decays runs a trial for its mean distance from W* at each loop, and for each run's rate.
func (s *study) decays(t trial) (curve []chart.Point, rates []float64) {
	byLoop := stats.Samples{}
	for _, errors := range repeat(s, t, s.Seeds, outcome.errors) {
		for loop, d := range errors {
			byLoop.Add(float64(loop), d)
		}
		rates = append(rates, earlyRate(errors))
	}
	return chart.Means(byLoop), rates
}

func (s *study) find(claim string, verdict stats.Verdict, evidence string) {
	s.findings = append(s.findings, stats.Finding{Claim: claim, Verdict: verdict, Evidence: evidence})
}

// bound is the theorem's rate, (69).
func bound(t trial) float64 { return t.gamma + t.cEpsilon*(1-t.gamma) }

func (s *study) decay() report.Section {
	measured, rates := s.decays(base)
	predicted := chart.Series{Label: "bound (69)", Style: chart.Dashed, Color: chart.Grey}
	const loopsDrawn = 10
	for _, at := range measured[:min(loopsDrawn, len(measured))] {
		predicted.Points = append(predicted.Points, chart.Point{X: at.X, Y: measured[0].Y * math.Pow(bound(base), at.X)})
	}
	gap := stats.Compare([]float64{bound(base)}, rates)
	s.find("The distance to W* shrinks by γ + c_ε(1−γ) a loop, or faster", gap.Positive(),
		fmt.Sprintf("rate %.3f against the bound %.3f; the margin is %s", stat.Mean(rates, nil), bound(base), gap))
	return report.Section{
		Heading: "Geometric decay",
		Charts: []chart.Chart{{
			Title: "Distance by outer loop", X: "outer loop", Y: distanceAxis, LogY: true,
			Series: []chart.Series{{Label: "measured", Points: measured}, predicted},
		}},
		Text: []string{fmt.Sprintf("The decay ends at a floor that the N samples set. The rate is fitted over the first %d loops.", decayLoops)},
	}
}

func (s *study) sampling() report.Section {
	const fewestSamples = 500
	errors := stats.Samples{}
	for t := base; t.samples >= fewestSamples; t.samples /= 2 {
		errors[float64(t.samples)] = repeat(s, t, s.Seeds, finalError)
	}
	trend := stats.Trend{Samples: errors, Setting: "N", Form: stats.SampleForms[0]}
	s.findings = append(s.findings, trend.IsLinear("The final error rises linearly with 1/√N", stats.SampleForms[1:]...))
	c := chart.Chart{Title: "Final error against buffer size", X: "1/√N", Y: distanceAxis}
	c.AddTrend("independent samples", 0, errors.Against(trend.Form.Of))
	return report.Section{Heading: "Sample complexity", Charts: []chart.Chart{c}}
}

// markov looks for a term in 1/N beside one in 1/√N, so it looks at very small N.
func (s *study) markov() report.Section {
	floor := func(o outcome) float64 { return stat.Mean(o.errors()[len(o.path)/2:], nil) }
	extra := chart.Series{Style: chart.Marks}
	var gap stats.Interval
	t := base
	for _, t.samples = range []int{500, 250, 125} {
		chain := t
		chain.markov = true
		gap = stats.Compare(repeat(s, chain, markovRuns*s.Seeds, floor), repeat(s, t, markovRuns*s.Seeds, floor))
		extra.Points = append(extra.Points, chart.Point{X: 1 / float64(t.samples), Y: gap.Mean, Spread: gap.High - gap.Mean})
	}
	s.find("Samples from a Markov chain add to the error at small N", gap.Positive(), fmt.Sprintf("at N = %d they add %s", t.samples, gap))
	return report.Section{
		Heading: "Markov samples",
		Charts: []chart.Chart{{
			Title: "What a Markov chain adds", X: "1/N", Y: "extra distance from W* (95% interval)", Series: []chart.Series{extra}, Levels: []chart.Level{{}},
		}},
		Text: []string{fmt.Sprintf("Independent samples are drawn from the chain's stationary distribution, so the two differ only in correlation. "+
			"Appendix G bounds the extra error by a term in 1/N. A run's error is its mean over the later half of its loops, and each side has %d runs.", markovRuns*s.Seeds)},
	}
}

// exploration starts where schedule (68) is not clipped. From the usual start it gives ε = 1 for
// every c_ε, which could then have no effect.
func (s *study) exploration() report.Section {
	largest := (1 - base.gamma) * (1 - base.gamma)
	p := s.problem(base.gamma)
	t := base
	t.loops = 1
	t.startShare = p.fullExplorationDistance(largest, t.samples) / floats.Norm(p.best[:], 2)
	shrinkage := func(o outcome) float64 { return finalError(o) / o.errors()[0] }

	rates := stats.Samples{}
	predicted := chart.Series{Label: "bound (69)", Style: chart.Dashed, Color: chart.Grey}
	const points = 5
	for _, t.cEpsilon = range floats.Span(make([]float64, points), largest/points, largest) {
		rates[t.cEpsilon] = repeat(s, t, explorationRuns*s.Seeds, shrinkage)
		predicted.Points = append(predicted.Points, chart.Point{X: t.cEpsilon, Y: bound(t)})
	}
	trend := stats.Trend{Samples: rates, Setting: "c_ε", Form: stats.Linear("c_ε")}
	s.findings = append(s.findings, trend.IsLinear("The rate rises linearly with c_ε"))
	measured := chart.Series{Label: "measured", Style: chart.Marks, Points: chart.Means(rates)}
	return report.Section{
		Heading: "Exploration",
		Charts:  []chart.Chart{{Title: "Rate against exploration", X: "c_ε", Y: "rate in one loop", Series: []chart.Series{predicted, measured}}},
		Text: []string{fmt.Sprintf("c_ε covers the theorem's range, up to (1−γ)². Each point has %d runs of one loop. They start %.1f%% of ‖W*‖ away, where schedule (68) "+
			"reaches ε = 1 only at the largest c_ε. The theorem bounds the rate from above, so a rate that does not follow the bound's slope can still obey it.",
			explorationRuns*s.Seeds, 100*t.startShare)},
	}
}

func (s *study) momentum() report.Section {
	with := base
	with.updates = 8
	without := with
	without.momentum = 0
	fastCurve, fastRates := s.decays(with)
	slowCurve, slowRates := s.decays(without)
	gap := stats.Compare(slowRates, fastRates)
	s.find("Momentum speeds up the inner loop", gap.Positive(), fmt.Sprintf("with M = %d it lowers the rate by %s", with.updates, gap))
	return report.Section{Heading: "Momentum", Charts: []chart.Chart{{
		Title: fmt.Sprintf("With only %d inner steps", with.updates), X: "outer loop", Y: distanceAxis, LogY: true,
		Series: []chart.Series{{Label: fmt.Sprint("β = ", with.momentum), Points: fastCurve}, {Label: "β = 0", Color: 1, Points: slowCurve}},
	}}}
}
