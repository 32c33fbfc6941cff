package train

import (
	"errors"
	"math"
	"slices"

	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/stats"
)

// logNetwork records where the online network stands, for the convergence rates.
func (r *run) logNetwork() error {
	r.logs.Weights(r.agent.Weights())
	if r.logs.LacksQ() {
		return nil
	}
	states, err := r.fixedStates()
	if err != nil {
		return err
	}
	r.logs.Q(r.agent.Values(states))
	return nil
}

// measureRates fits the convergence rates, and writes the distances behind them.
func (r *run) measureRates() (rundir.Rates, error) {
	sketches := r.logs.Sketches()
	qValues := r.logs.QValues(probeStates * r.actions)
	weights := measure(sketches, sketches.Len())
	q := measure(qValues, sketches.Len())
	if err := errors.Join(sketches.Err(), qValues.Err()); err != nil {
		return rundir.Rates{}, err
	}

	rates := rundir.Rates{WeightRate: weights.rate, WeightRateR2: weights.r2, QRate: q.rate, QRateR2: q.r2}
	return rates, r.dir.WriteDistances(rundir.Distances{
		Weights: weights.fromLast, WeightsFromLimit: weights.fromLimit, Q: q.fromLast, QFromLimit: q.fromLimit,
	})
}

// convergence is how one series settles. What is unknown is nil or NaN.
type convergence struct {
	rate, r2            *float64
	fromLast, fromLimit []float64
}

// measure fits a series, unless it lacks some of the run's records.
func measure(series stats.Series, records int) convergence {
	if series.Len() != records {
		unknown := slices.Repeat([]float64{math.NaN()}, records)
		return convergence{fromLast: unknown, fromLimit: unknown}
	}
	last := slices.Clone(series.At(records - 1))
	decay, fitted := stats.FitDecay(series)
	c := convergence{fromLast: stats.Distances(series, last), fromLimit: stats.Distances(series, decay.Limit)}
	if fitted {
		c.rate, c.r2 = &decay.Rate, &decay.R2
	}
	return c
}
