package planted

import (
	"context"
	"fmt"
	"io"
	"math"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/report/page"
	"github.com/breakout/breakout/internal/stats"
	"github.com/breakout/breakout/internal/sys/progress"
	"github.com/breakout/breakout/internal/sys/random"
)

// Options say how much work to do, and on how many threads. The results do not depend on Threads.
type Options struct {
	Seed, Seeds, Threads int
	Progress             io.Writer
}

// base is what each experiment varies one thing of. γ is small, so that a few loops show the decay.
var base = trial{gamma: 0.5, samples: 64_000, loops: 14, updates: 60, rate: 2, momentum: 0.7, cEpsilon: 0.1}

// decayLoops is how many loops a true rate is fitted over: those before sampling noise takes over.
const decayLoops = 4

// A study runs experiments and collects their findings.
type study struct {
	Options
	ctx      context.Context
	trials   int
	findings stats.Findings
}

// outcome is one run's distances at each loop: from W*, and from its own last weights.
type outcome struct{ fromBest, fromLast []float64 }

// Report runs every experiment and writes the page.
func Report(ctx context.Context, out string, o Options) (stats.Findings, error) {
	s, meter := &study{Options: o, ctx: ctx}, progress.New(o.Progress, 0)
	defer meter.Clear()
	var sections []page.Section
	experiments := []func() page.Section{s.decay, s.sampling, s.exploration, s.momentum, s.estimator}
	for i, experiment := range experiments {
		sections = append(sections, experiment())
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		meter.Show(float64(i+1)/float64(len(experiments)), sections[i].Heading)
	}
	setting := fmt.Sprintf("The problem has %d states and %d actions, with %d Gaussian features for each pair. The network is the paper's, with L = 1 and K = %d, "+
		"and the rewards are planted so that it equals Q* at known weights W*. Unless a chart varies them: γ = %g, N = %d, M = %d heavy-ball steps on the whole buffer "+
		"with η = %g and β = %g, c_ε = %g in schedule (68), and a start %g%% of ‖W*‖ away. Bands and bars are one standard deviation over %d runs.",
		states, actions, dimensions, units, base.gamma, base.samples, base.updates, base.rate, base.momentum, base.cEpsilon, 100*startShare, o.Seeds)
	p := page.Page{
		Title: "Algorithm 1 on a planted problem", Lead: "The paper's theorems, checked where the best weights are known.",
		Sections: append([]page.Section{{Heading: "Verdicts", Table: s.findings.Table(), Text: []string{setting}}}, sections...),
	}
	return s.findings, p.Write(out)
}

// runs runs a trial once for each seed, each time on a random stream of its own. Once the study is
// cancelled they take no time, and their results are not used.
func (s *study) runs(t trial) []outcome {
	s.trials++
	p, all := plant(t.gamma, random.New(uint64(s.Seed), "problem", 0).Rand), make([]outcome, s.Seeds)
	var group errgroup.Group
	group.SetLimit(s.Threads)
	for i := range all {
		group.Go(func() error {
			path := make([]weights, t.loops+1)
			if s.ctx.Err() == nil {
				path = t.run(p, random.New(uint64(s.Seed), fmt.Sprint("trial ", s.trials), i).Rand)
			}
			for _, w := range path {
				all[i].fromBest = append(all[i].fromBest, distance(&w, &p.best))
				all[i].fromLast = append(all[i].fromLast, distance(&w, &path[t.loops]))
			}
			return nil
		})
	}
	_ = group.Wait() // no run fails
	return all
}

func fitted(distances []float64) float64 {
	if r, ok := stats.FitRatio(distances); ok {
		return r
	}
	return math.NaN()
}

func (o outcome) trueRate() float64   { return fitted(o.fromBest[:decayLoops+1]) }
func (o outcome) finalError() float64 { return o.fromBest[len(o.fromBest)-1] }

func measure(runs []outcome, of func(outcome) float64) (values []float64) {
	for _, run := range runs {
		values = append(values, of(run))
	}
	return values
}

func curve(runs []outcome) []chart.Point {
	byLoop := stats.Samples{}
	for _, run := range runs {
		for loop, d := range run.fromBest {
			byLoop.Add(float64(loop), d)
		}
	}
	return chart.Means(byLoop)
}

func (s *study) find(claim string, verdict stats.Verdict, evidence string) {
	s.findings = append(s.findings, stats.Finding{Claim: claim, Verdict: verdict, Evidence: evidence})
}

func bound(t trial) float64 { return t.gamma + t.cEpsilon*(1-t.gamma) }

const distanceAxis = "distance from W*"

func (s *study) decay() page.Section {
	runs := s.runs(base)
	measured, predicted := curve(runs), []chart.Point{}
	for loop := range 10 {
		predicted = append(predicted, chart.Point{X: float64(loop), Y: measured[0].Y * math.Pow(bound(base), float64(loop))})
	}
	rates := measure(runs, outcome.trueRate)
	gap := stats.Compare([]float64{bound(base)}, rates)
	s.find("The distance to W* shrinks by γ + c_ε(1−γ) a loop, or faster", gap.Positive(),
		fmt.Sprintf("rate %.3f against the bound %.3f; the margin is %s", stat.Mean(rates, nil), bound(base), gap))
	return page.Section{
		Heading: "Geometric decay",
		Charts: []chart.Chart{{Title: "Distance by outer loop", X: "outer loop", Y: distanceAxis, LogY: true, Series: []chart.Series{
			{Label: "measured", Points: measured}, {Label: "bound (69)", Style: chart.Dashed, Color: chart.Grey, Points: predicted},
		}}},
		Text: []string{fmt.Sprintf("The decay ends at a floor that the N samples set. Rates on this page are fitted over the first %d loops.", decayLoops)},
	}
}

func (s *study) sampling() page.Section {
	independent, markov := stats.Samples{}, stats.Samples{}
	const fewest = 500
	for t := base; t.samples >= fewest; t.samples /= 2 {
		x := 1 / math.Sqrt(float64(t.samples))
		walk := t
		walk.markov = true
		independent[x], markov[x] = measure(s.runs(t), outcome.finalError), measure(s.runs(walk), outcome.finalError)
	}
	line := stats.FitLine(independent)
	s.find("The final error rises linearly with 1/√N", line.RisesLinearly(), line.String())
	smallest := 1 / math.Sqrt(fewest)
	gap := stats.Compare(markov[smallest], independent[smallest])
	s.find("Samples from a Markov chain add to the error at small N", gap.Positive(), fmt.Sprintf("at N = %d they add %s", fewest, gap))

	alone := chart.Chart{Title: "Final error against buffer size", X: "1/√N", Y: distanceAxis, LegendLeft: true}
	both := alone
	both.Title = "Markov against independent samples"
	alone.AddTrend("independent samples", 0, independent)
	both.Series = []chart.Series{
		{Label: "independent", Points: chart.Means(independent)}, {Label: "one Markov chain", Color: 1, Points: chart.Means(markov)},
	}
	return page.Section{Heading: "Sample complexity", Charts: []chart.Chart{alone, both}, Text: []string{
		"Independent samples are drawn from the chain's stationary distribution, so the two differ only in correlation. Appendix G bounds the extra error by a term in 1/N.",
	}}
}

func (s *study) exploration() page.Section {
	rates, t := stats.Samples{}, base
	predicted := chart.Series{Label: "bound (69)", Style: chart.Dashed, Color: chart.Grey}
	for i := 1.0; i <= 5; i++ {
		t.cEpsilon, t.loops = i/5*(1-t.gamma)*(1-t.gamma), decayLoops
		rates[t.cEpsilon] = measure(s.runs(t), outcome.trueRate)
		predicted.Points = append(predicted.Points, chart.Point{X: t.cEpsilon, Y: bound(t)})
	}
	line := stats.FitLine(rates)
	s.find("The rate rises linearly with c_ε", line.RisesLinearly(), line.String())
	c := chart.Chart{Title: "Rate against exploration", X: "c_ε", Y: "rate per loop", LegendLeft: true, Series: []chart.Series{predicted}}
	c.AddTrend("measured", 0, rates)
	return page.Section{Heading: "Exploration", Charts: []chart.Chart{c}, Text: []string{
		"c_ε covers the theorem's range, up to (1−γ)². The theorem gives an upper bound on the rate, so a rate that does not follow the bound's slope can still obey it.",
	}}
}

func (s *study) momentum() page.Section {
	with := base
	with.updates = 8
	without := with
	without.momentum = 0
	fast, slow := s.runs(with), s.runs(without)
	gap := stats.Compare(measure(slow, outcome.trueRate), measure(fast, outcome.trueRate))
	s.find("Momentum speeds up the inner loop", gap.Positive(), fmt.Sprintf("with M = %d it lowers the rate by %s", with.updates, gap))
	return page.Section{Heading: "Momentum", Charts: []chart.Chart{{
		Title: fmt.Sprintf("With only %d inner steps", with.updates), X: "outer loop", Y: distanceAxis, LogY: true,
		Series: []chart.Series{{Label: fmt.Sprint("β = ", with.momentum), Points: curve(fast)}, {Label: "β = 0", Color: 1, Points: curve(slow)}},
	}}}
}

// estimator calibrates Figure 5's rate, which sees only the distances from the last weights.
func (s *study) estimator() page.Section {
	table := [][]string{{"Case", "Setting", "True rate", "Estimate", "Error"}}
	calibrate := func(title, setting string, values []float64, truth func(outcome) float64, set func(*trial, float64)) chart.Chart {
		estimates := chart.Series{Label: "estimate", Style: chart.Marks}
		exact := chart.Series{Label: "exact", Style: chart.Dashed, Color: chart.Grey}
		for _, value := range values {
			t := base
			set(&t, value)
			runs := s.runs(t)
			p := chart.Mean(stat.Mean(measure(runs, truth), nil), measure(runs, func(o outcome) float64 { return fitted(o.fromLast) }))
			estimates.Points, exact.Points = append(estimates.Points, p), append(exact.Points, chart.Point{X: p.X, Y: p.X})
			table = append(table, []string{
				title, fmt.Sprint(setting, " = ", value), fmt.Sprintf("%.4f", p.X), fmt.Sprintf("%.4f ± %.4f", p.Y, p.Spread), fmt.Sprintf("%+.4f", p.Y-p.X),
			})
		}
		return chart.Chart{Title: title, X: "true rate", Y: "estimated rate", LegendLeft: true, Series: []chart.Series{estimates, exact}}
	}
	const episodes = 200
	drift, _, _ := stats.Nulls(episodes)
	slow := calibrate("Slow decay, 200 loops", "η", []float64{0.03, 0.1, 0.3, 1, 3}, func(o outcome) float64 { return fitted(o.fromBest) },
		func(t *trial, eta float64) {
			t.loops, t.samples, t.updates, t.momentum, t.rate = episodes, 16_000, 1, 0, eta
		})
	slow.Levels = []chart.Level{{Label: "null: straight drift", From: drift}}
	quick := calibrate("Quick decay, 6 loops", "γ", []float64{0.3, 0.5, 0.7, 0.9}, outcome.trueRate,
		func(t *trial, gamma float64) { t.loops, t.gamma, t.cEpsilon = 6, gamma, (1-gamma)*(1-gamma)/2 })
	return page.Section{Heading: "The rate estimator", Charts: []chart.Chart{slow, quick}, Table: table, Text: []string{
		"On Breakout W* is unknown, and Figure 5 fits the decay of the distance from a run's last weights. Here that fit stands beside the true rate. " +
			"The slow case is like Figure 5's: one plain step a loop at N = 16000, with the true rate fitted over all 200 loops.",
	}}
}
