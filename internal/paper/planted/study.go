package planted

import (
	"context"
	"fmt"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/breakout/breakout/internal/report"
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
var base = trial{gamma: 0.5, samples: 64_000, loops: 14, updates: 60, rate: 2, momentum: 0.7, cEpsilon: 0.1, startShare: 0.3}

// A study runs experiments and collects their findings.
type study struct {
	Options
	ctx      context.Context
	trials   int
	findings stats.Findings
}

// Report runs every experiment.
func Report(ctx context.Context, o Options) (report.Document, stats.Findings, error) {
	s := &study{Options: o, ctx: ctx}
	meter := progress.New(o.Progress, 0)
	defer meter.Clear()
	var sections []report.Section
	experiments := []func() report.Section{s.decay, s.sampling, s.markov, s.exploration, s.momentum, s.calibration}
	for i, experiment := range experiments {
		sections = append(sections, experiment())
		if err := ctx.Err(); err != nil {
			return report.Document{}, nil, err
		}
		meter.Show(float64(i+1)/float64(len(experiments)), sections[i].Heading)
	}
	setting := fmt.Sprintf("The problem has %d states and %d actions, with %d Gaussian features for each pair. The network is the paper's, with L = 1 and K = %d, "+
		"and the rewards are planted so that it equals Q* at known weights W*. Unless a section says otherwise: γ = %g, N = %d, M = %d heavy-ball steps on the whole buffer "+
		"with η = %g and β = %g, c_ε = %g in schedule (68), and a start %g%% of ‖W*‖ away. Bands and bars are one standard deviation over %d runs.",
		states, actions, dimensions, units, base.gamma, base.samples, base.updates, base.rate, base.momentum, base.cEpsilon, 100*base.startShare, o.Seeds)
	p := report.Page{
		Title: "Algorithm 1 on a planted problem", Lead: "The paper's theorems, checked where the best weights are known.",
		Sections: append([]report.Section{{Heading: "Verdicts", Table: s.findings.Table(), Text: []string{setting}}}, sections...),
	}
	return report.Document{Page: p}, s.findings, nil
}

func (s *study) problem(gamma float64) *problem {
	return plant(gamma, random.New(uint64(s.Seed), "problem", 0).Rand)
}

// An outcome is one run's weights at the start and after each loop.
type outcome struct {
	*problem
	path []weights
}

// repeat runs a trial count times, each on a random stream of its own, and measures each run. Once
// the study is cancelled the runs take no time, and their results are not used.
func repeat[T any](s *study, t trial, count int, measure func(outcome) T) []T {
	s.trials++
	p := s.problem(t.gamma)
	results := make([]T, count)
	var group errgroup.Group
	group.SetLimit(s.Threads)
	for i := range results {
		group.Go(func() error {
			if s.ctx.Err() == nil {
				results[i] = measure(outcome{p, t.run(p, random.New(uint64(s.Seed), fmt.Sprint("trial ", s.trials), i).Rand)})
			}
			return nil
		})
	}
	_ = group.Wait() // no run fails
	return results
}

func (o outcome) distancesFrom(point *weights) (distances []float64) {
	for _, w := range o.path {
		distances = append(distances, distance(&w, point))
	}
	return distances
}

func (o outcome) errors() []float64 { return o.distancesFrom(&o.best) }
