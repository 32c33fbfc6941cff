// Package planted runs the paper's Algorithm 1 on a small planted problem, where W* is known and
// the theorems can be checked directly.
package planted

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// The problem's size. The network is (41) with L = 1: deeper ones can trade scale between layers,
// so their W* is not unique.
const (
	states     = 100
	actions    = 4
	dimensions = 6
	units      = 3
	successors = 4
	// stay is the chance that a step keeps its state. It makes the chain mix slowly, and keeps an
	// error in the target network from averaging away in one loop.
	stay = 0.8
)

// weights holds one row of `dimensions` for each unit.
type weights [units * dimensions]float64

// problem is a Markov decision process whose rewards are chosen so that Q* is the network at W*.
type problem struct {
	gamma     float64
	best      weights
	features  [states][actions][dimensions]float64
	leadsTo   [states][actions][successors]int
	reward    [states][actions]float64
	optimal   [states]int
	maxReward float64
}

func plant(gamma float64, rng *rand.Rand) *problem {
	p := &problem{gamma: gamma}
	for i := range p.best {
		p.best[i] = rng.NormFloat64()
	}
	for s := range states {
		for a := range actions {
			for i := range dimensions {
				p.features[s][a][i] = rng.NormFloat64()
			}
			for i := range successors {
				p.leadsTo[s][a][i] = rng.IntN(states)
			}
		}
	}
	var value [states]float64
	p.optimal, value = p.greedy(&p.best)
	for s := range states {
		for a := range actions {
			next := stay * value[s]
			for _, to := range p.leadsTo[s][a] {
				next += (1 - stay) / successors * value[to]
			}
			p.reward[s][a] = p.q(&p.best, s, a) - gamma*next // equation (30)
			p.maxReward = max(p.maxReward, math.Abs(p.reward[s][a]))
		}
	}
	return p
}

func (w *weights) input(unit int, x *[dimensions]float64) (sum float64) {
	for i, v := range x {
		sum += w[unit*dimensions+i] * v
	}
	return sum
}

func (p *problem) q(w *weights, s, a int) (sum float64) {
	for unit := range units {
		sum += max(0, w.input(unit, &p.features[s][a]))
	}
	return sum / units
}

// addGradient adds scale·∇Q(w; s, a) to g: equation (43).
func (p *problem) addGradient(g, w *weights, s, a int, scale float64) {
	x := &p.features[s][a]
	for unit := range units {
		if w.input(unit, x) > 0 {
			for i, v := range x {
				g[unit*dimensions+i] += scale / units * v
			}
		}
	}
}

func (p *problem) greedy(w *weights) (action [states]int, value [states]float64) {
	for s := range states {
		var q [actions]float64
		for a := range q {
			q[a] = p.q(w, s, a)
		}
		action[s] = floats.MaxIdx(q[:])
		value[s] = q[action[s]]
	}
	return action, value
}

func (p *problem) step(s, a int, rng *rand.Rand) int {
	if rng.Float64() < stay {
		return s
	}
	return p.leadsTo[s][a][rng.IntN(successors)]
}

// stationary is where the ε-greedy policy spends its time.
func (p *problem) stationary(greedy *[states]int, epsilon float64) []float64 {
	share := make([]float64, states)
	floats.AddConst(1.0/states, share)
	// The chance of staying does not change the limit, and one half gets there sooner.
	for range 60 {
		next := floats.ScaleTo(make([]float64, states), 0.5, share)
		for s := range states {
			for a := range actions {
				chance := epsilon / actions
				if a == greedy[s] {
					chance += 1 - epsilon
				}
				for _, to := range p.leadsTo[s][a] {
					next[to] += 0.5 * share[s] * chance / successors
				}
			}
		}
		share = next
	}
	return share
}

func distance(a, b *weights) float64 { return floats.Distance(a[:], b[:], 2) }
