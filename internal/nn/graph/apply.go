package graph

import (
	"math"

	"gorgonia.org/vecf32"

	"github.com/breakout/breakout/internal/nn"
)

// Apply implements nn.Backend. Gorgonia's solvers hide their moments, which a checkpoint needs.
func (b *Backend) Apply(step nn.Step) {
	tensors := b.shape.Tensors()
	encoder, head := tensors[:nn.EncoderTensors], tensors[nn.EncoderTensors:]
	clear(b.gradient)
	for _, shard := range b.shards {
		for _, learner := range shard.learners {
			for i, t := range tensors {
				vecf32.Add(t.Of(b.gradient), floats(learner.gradients[i]))
			}
		}
	}

	if step.Whitening != nil {
		b.shape.Whiten(b.gradient, step.Whitening)
	}
	if step.MotionGain > 1 {
		b.shape.StressMotion(b.gradient, step.MotionGain)
	}
	movement := b.movement
	for _, t := range encoder {
		b.descend(t, movement, step.InEncoder())
	}
	for _, t := range head {
		b.descend(t, movement, step)
	}

	if step.MotionGain > 1 {
		b.shape.StressMotion(movement, step.MotionGain)
	}
	if step.Whitening != nil {
		b.shape.Whiten(movement, step.Whitening)
	}
	if step.ActionGain > 0 {
		b.shape.StressActions(movement, step.ActionGain*step.ActionGain)
	}
	vecf32.Add(b.parts[nn.Online], movement)
}

// descend updates a tensor's moments, and sets its part of movement.
func (b *Backend) descend(t nn.Tensor, movement []float32, step nn.Step) {
	change, m, v := t.Of(movement), t.Of(b.parts[nn.FirstMoment]), t.Of(b.parts[nn.SecondMoment])
	correction1 := 1 - math.Pow(nn.AdamBeta1, float64(step.Count))
	correction2 := 1 - math.Pow(nn.AdamBeta2, float64(step.Count))
	for i, g := range t.Of(b.gradient) {
		if step.HeavyBall {
			m[i] = float32(step.Momentum)*m[i] + g
			change[i] = -float32(step.LearningRate) * m[i]
			continue
		}
		m[i] = nn.AdamBeta1*m[i] + (1-nn.AdamBeta1)*g
		v[i] = nn.AdamBeta2*v[i] + (1-nn.AdamBeta2)*g*g
		change[i] = -float32(step.LearningRate * float64(m[i]) / correction1 / (math.Sqrt(float64(v[i])/correction2) + step.AdamEpsilon))
	}
}
