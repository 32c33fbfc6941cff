package graph

import (
	"math"

	"github.com/breakout/breakout/internal/nn"
)

// Apply implements nn.Backend. Gorgonia's solvers hide their moments, which a checkpoint needs.
func (b *Backend) Apply(step nn.Step) {
	const frontTensors = 2 * len(nn.Front)
	tensors := b.shape.Tensors()
	front, head := tensors[:frontTensors], tensors[frontTensors:]

	if step.MotionGain > 1 {
		b.shape.StressMotion(b.gradient, step.MotionGain)
	}
	var means [][]float32
	if step.Centred {
		means = b.meanHeadInputs()
	}
	for layer, mean := range means {
		centreGradient(head[2*layer].Of(b.gradient), head[2*layer+1].Of(b.gradient), mean)
	}

	movement := make([]float32, len(b.gradient))
	for _, t := range front {
		b.descend(t, movement, step.InFront())
	}
	for _, t := range head {
		b.descend(t, movement, step)
	}

	if step.MotionGain > 1 {
		b.shape.StressMotion(movement, step.MotionGain)
	}
	for layer, mean := range means {
		takeBackShift(head[2*layer].Of(movement), head[2*layer+1].Of(movement), mean)
	}
	for i, change := range movement {
		b.parts[nn.Online][i] += change
	}
}

// descend updates a tensor's moments, and sets its part of movement.
func (b *Backend) descend(t nn.Tensor, movement []float32, step nn.Step) {
	change, m, v := t.Of(movement), t.Of(b.parts[nn.FirstMoment]), t.Of(b.parts[nn.SecondMoment])
	correction1 := 1 - math.Pow(nn.AdamBeta1, float64(step.Count))
	correction2 := 1 - math.Pow(nn.AdamBeta2, float64(step.Count))
	for i, g := range t.Of(b.gradient) {
		if step.HeavyBall {
			m[i] = float32(step.Momentum)*m[i] + g
			change[i] = -float32(step.Rate) * m[i]
			continue
		}
		m[i] = nn.AdamBeta1*m[i] + (1-nn.AdamBeta1)*g
		v[i] = nn.AdamBeta2*v[i] + (1-nn.AdamBeta2)*g*g
		change[i] = -float32(step.Rate * float64(m[i]) / correction1 / (math.Sqrt(float64(v[i])/correction2) + step.AdamEpsilon))
	}
}

// meanHeadInputs is each head layer's input, averaged over the last batch.
func (b *Backend) meanHeadInputs() (means [][]float32) {
	states := len(b.batch.States)
	for _, value := range b.learners[states].headInputs {
		inputs := floats(value)
		mean := make([]float32, len(inputs)/states)
		for i, input := range inputs {
			mean[i%len(mean)] += input / float32(states)
		}
		means = append(means, mean)
	}
	return means
}

func centreGradient(dWeights, dBias, mean []float32) {
	for i := range dWeights {
		dWeights[i] -= dBias[i/len(mean)] * mean[i%len(mean)]
	}
}

func takeBackShift(weightChange, biasChange, mean []float32) {
	for i, change := range weightChange {
		biasChange[i/len(mean)] -= change * mean[i%len(mean)]
	}
}
