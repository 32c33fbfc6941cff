package nn

import (
	"math"
	"slices"
)

// A Temperature T stands for the policy softmax(Q / T). The lower it is, the greedier the policy.
type Temperature float64

// Risen adds T for every riseSteps of quietSteps, the steps since the last reward or lost life. That
// breaks a loop in which nothing happens. With riseSteps 0 it stays as it is.
func (t Temperature) Risen(quietSteps, riseSteps int) Temperature {
	if riseSteps == 0 {
		return t
	}
	return t * Temperature(1+float64(quietSteps)/float64(riseSteps))
}

// weight is an action's probability, as a multiple of the best action's.
func (t Temperature) weight(value, best float32) float64 {
	return math.Exp(float64(value-best) / float64(t))
}

// Draw turns a uniform draw from [0, 1) into an action.
func (t Temperature) Draw(q []float32, uniform float64) int {
	best := slices.Max(q)
	total := 0.0
	for _, value := range q {
		total += t.weight(value, best)
	}
	rest := uniform * total
	for action, value := range q {
		if rest -= t.weight(value, best); rest < 0 {
			return action
		}
	}
	return max(slices.Index(q, best), 0) // rounding left a remainder, or the values are not numbers
}
