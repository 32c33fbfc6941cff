package planted

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// trial is the settings of one run of Algorithm 1.
type trial struct {
	gamma          float64
	samples        int // N
	loops, updates int // T and M
	rate, momentum float64
	cEpsilon       float64
	startShare     float64 // the first weights' distance from W*, as a share of its norm: condition (152)
	markov         bool    // one unbroken walk, or else independent draws from where it spends its time
}

// run returns the weights at the start and after each outer loop.
func (t trial) run(p *problem, rng *rand.Rand) []weights {
	var w weights
	for i := range w {
		w[i] = rng.NormFloat64()
	}
	floats.Scale(t.startShare*floats.Norm(p.best[:], 2)/floats.Norm(w[:], 2), w[:])
	floats.Add(w[:], p.best[:])

	path := []weights{w}
	s := rng.IntN(states)
	for range t.loops {
		greedy, value := p.greedy(&w)
		epsilon := t.epsilon(p, &w, &greedy)
		draw := distuv.NewCategorical(p.stationary(&greedy, epsilon), rng)

		// The gradient (35) depends on the buffer only through these sums.
		var count, targets [states][actions]float64
		for range t.samples {
			if !t.markov {
				s = int(draw.Rand())
			}
			a := greedy[s]
			if rng.Float64() < epsilon {
				a = rng.IntN(actions)
			}
			next := p.step(s, a, rng)
			count[s][a]++
			targets[s][a] += p.reward[s][a] + p.gamma*value[next]
			s = next
		}
		w = t.descend(p, w, &count, &targets)
		path = append(path, w)
	}
	return path
}

// epsilon is schedule (68), with K/c_N = √N and C_d = |A| as in (151), clipped to [0, 1].
// C_t is the share of states in which the greedy action is not the optimal one.
func (t trial) epsilon(p *problem, w *weights, greedy *[states]int) float64 {
	wrong := 0
	for s, a := range greedy {
		if a != p.optimal[s] {
			wrong++
		}
	}
	shift := float64(min(wrong, states-1)) / states
	explore := distance(w, &p.best) / p.fullExplorationDistance(t.cEpsilon, t.samples)
	return max(0, min((explore-shift)/(1-shift), 1))
}

// fullExplorationDistance is the distance from W* at which schedule (68) reaches ε = 1.
func (p *problem) fullExplorationDistance(cEpsilon float64, samples int) float64 {
	return actions * p.maxReward / (cEpsilon * math.Sqrt(float64(samples)))
}

// descend is the inner loop: heavy-ball steps (38) on the whole buffer.
func (t trial) descend(p *problem, w weights, count, targets *[states][actions]float64) weights {
	last := w
	for range t.updates {
		var g weights
		for s := range states {
			for a, n := range count[s] {
				if n > 0 {
					p.addGradient(&g, &w, s, a, (n*p.q(&w, s, a)-targets[s][a])/float64(t.samples))
				}
			}
		}
		for i := range w {
			velocity := w[i] - last[i]
			last[i] = w[i]
			w[i] += t.momentum*velocity - t.rate*g[i]
		}
	}
	return w
}
