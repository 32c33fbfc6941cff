package nn

import (
	"math"
	"math/rand/v2"
)

// InitialWeights draws weights uniformly in ±√(6/fan-in), with zero biases. Smaller weights, such
// as PyTorch's default, let most features die early on Breakout.
//
// An output layer is drawn in ±1/fan-in, the size of the weights in the paper's mean. Larger ones
// start the Q-values far above the rewards, and the quickest way down is to kill the features.
func (s Shape) InitialWeights(rng *rand.Rand) []float32 {
	weights := make([]float32, s.Size())
	tensors := s.Tensors()
	for i, t := range tensors {
		if t.IsBias() {
			continue
		}
		fanIn := float64(t.Size() / t.Dims[0])
		bound := math.Sqrt(6 / fanIn)
		if s.HasOutputLayer() && i == len(tensors)-2 {
			bound = 1 / fanIn
		}
		part := t.Of(weights)
		for i := range part {
			part[i] = float32(bound * (2*rng.Float64() - 1))
		}
	}
	return weights
}
