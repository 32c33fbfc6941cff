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
	b.step = step
	b.adam = adamFactors(step)
	b.version++
	b.pool.Run(applyTasks, b.applyTask)
}

// adamFactors folds Adam's bias corrections into its step size and its ε.
func adamFactors(step nn.Step) kernel.AdamStep {
	correction1 := 1 - math.Pow(nn.AdamBeta1, float64(step.Count))
	rootCorrection2 := math.Sqrt(1 - math.Pow(nn.AdamBeta2, float64(step.Count)))
	return kernel.AdamStep{
		Beta1: nn.AdamBeta1, Gain1: 1 - nn.AdamBeta1,
		Beta2: nn.AdamBeta2, Gain2: 1 - nn.AdamBeta2,
		Rate:  float32(step.Rate * rootCorrection2 / correction1),
		Floor: float32(step.AdamEpsilon * rootCorrection2),
	}
}

// applyShare steps a share of the bulk layer, one block at a time. A block's gradient is made and
// used within the first-level cache: storing all of it would add half again to the memory traffic.
func (b *Backend) applyShare(task int) {
	if task == 0 {
		b.descend(0, b.gradient)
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
		b.descend(s.blockAt(chunk, tap), w.dBlock)
	}
}

// descend steps the weights from an offset on, and zeroes their gradient.
func (b *Backend) descend(at int, gradient []float32) {
	w, m, v := b.parts[nn.Online][at:], b.parts[nn.FirstMoment][at:], b.parts[nn.SecondMoment][at:]
	if b.step.HeavyBall {
		kernel.HeavyBall(w, m, gradient, float32(b.step.Rate), float32(b.step.Momentum))
	} else {
		kernel.Adam(w, m, v, gradient, &b.adam)
	}
}
