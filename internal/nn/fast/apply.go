package fast

import (
	"math"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
)

// applyTasks is how many shares the optimiser's step is cut into, so that a late thread can help.
const applyTasks = 14

// Apply implements nn.Backend.
func (b *Backend) Apply(step nn.Step) {
	b.encoderStep, b.headStep = newDescent(step.InEncoder()), newDescent(step)
	b.version++
	b.pool.Run(applyTasks, b.applyTask)
}

// A descent is a step of the optimiser, ready for the kernels.
type descent struct {
	nn.Step
	adam kernel.AdamStep
}

// newDescent folds Adam's bias corrections into its learning rate and its ε.
func newDescent(step nn.Step) descent {
	correction1 := 1 - math.Pow(nn.AdamBeta1, float64(step.Count))
	rootCorrection2 := math.Sqrt(1 - math.Pow(nn.AdamBeta2, float64(step.Count)))
	return descent{step, kernel.AdamStep{
		Beta1: nn.AdamBeta1, Gain1: 1 - nn.AdamBeta1,
		Beta2: nn.AdamBeta2, Gain2: 1 - nn.AdamBeta2,
		LearningRate: float32(step.LearningRate * rootCorrection2 / correction1),
		Floor:        float32(step.AdamEpsilon * rootCorrection2),
	}}
}

// applyShare steps a share of the bulk layer, one block at a time. A block's gradient is made and
// used within the first-level cache: storing all of it would add half again to the memory traffic.
func (b *Backend) applyShare(task int) {
	if task == 0 {
		b.applyStoredGradient()
	}
	w := &b.workers[task]
	branches := b.learnt.levels[bulkLevel]
	branchBlocks := branches[0].chunks * featurePlaces
	blocks := len(branches) * branchBlocks
	for i := task * blocks / applyTasks; i < (task+1)*blocks/applyTasks; i++ {
		s := &branches[i/branchBlocks]
		chunk, tap := i%branchBlocks/featurePlaces, i%featurePlaces
		vectors, dProducts := s.pairGradient(chunk, tap, &w.scratch)
		kernel.Outer(w.dBlock, &b.learnt.vectors[bulkLevel], vectors, dProducts, s.width)
		b.descend(&b.headStep, s.blockAt(chunk, tap), w.dBlock)
	}
}

// applyStoredGradient steps everything but the bulk layer's weights.
func (b *Backend) applyStoredGradient() {
	for _, l := range b.conv {
		b.descendBias(&b.encoderStep, l)
	}
	b.descendFirstConvolution()
	for _, l := range b.conv[1:] {
		b.descend(&b.encoderStep, l.weightAt, l.weights(b.gradient))
	}
	b.descendBias(&b.headStep, b.branches[0]) // where there are several, none has a bias
	for _, l := range b.later {
		b.descendBias(&b.headStep, l)
		b.descend(&b.headStep, l.weightAt, l.weights(b.gradient))
	}
}

func (b *Backend) descendBias(d *descent, l *layer) {
	if l.biasAt != noBias {
		b.descend(d, l.biasAt, b.gradient[l.biasAt:][:l.chunks*l.width])
	}
}

func (b *Backend) descendFirstConvolution() {
	l := b.conv[0]
	gradient := l.weights(b.gradient)
	if b.encoderStep.MotionGain <= 1 {
		b.descend(&b.encoderStep, l.weightAt, gradient)
		return
	}
	// Consecutive blocks belong to consecutive frames.
	b.movement = resize(b.movement, len(gradient))
	clear(b.movement)
	nn.ScaleMotion(gradient, l.blockSize(), b.encoderStep.MotionGain)
	b.move(b.movement, &b.encoderStep, l.weightAt, gradient)
	nn.ScaleMotion(b.movement, l.blockSize(), b.encoderStep.MotionGain)
	weights := l.weights(b.parts[nn.Online])
	for i, change := range b.movement {
		weights[i] += change
	}
}

// descend steps the weights from an offset on, and zeroes their gradient.
func (b *Backend) descend(d *descent, at int, gradient []float32) {
	b.move(b.parts[nn.Online][at:], d, at, gradient)
}

// move is descend that adds the movement to w, and not to the weights.
func (b *Backend) move(w []float32, d *descent, at int, gradient []float32) {
	m, v := b.parts[nn.FirstMoment][at:], b.parts[nn.SecondMoment][at:]
	if d.HeavyBall {
		kernel.HeavyBall(w, m, gradient, float32(d.LearningRate), float32(d.Momentum))
	} else {
		kernel.Adam(w, m, v, gradient, &d.adam)
	}
}
