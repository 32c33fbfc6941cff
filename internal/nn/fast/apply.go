package fast

import (
	"math"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
)

// applyTasks is how many shares the optimiser's step is cut into, so that a late thread can help.
const applyTasks = 28

type bulkBlock [kernel.Wide * kernel.Wide]float32

// An applier is the working memory of one share.
type applier struct {
	scratch
	dBlock                bulkBlock // the gradient of one block of the bulk layer; zero between blocks
	movement, movementSum bulkBlock // of one branch's block, and of all the branches'
}

// Apply implements nn.Backend.
func (b *Backend) Apply(step nn.Step) {
	b.encoderStep, b.headStep = newDescent(step.InEncoder()), newDescent(step)
	b.version++
	b.pool.Run(1+applyTasks, b.applyTask)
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

// applyShare begins with the first convolution, which cannot be shared out.
func (b *Backend) applyShare(task int) {
	if task == 0 {
		b.descendFirstConvolution()
		return
	}
	task--
	for i := task; i < len(b.stored); i += applyTasks {
		s := b.stored[i]
		b.descend(s.step, s.at, b.sumGradients(s.at, s.size))
	}
	b.descendBulkShare(task)
}

// descendBulkShare steps a share of the bulk layer, one block at a time. A block's gradient is made and
// used within the first-level cache: storing all of it would add half again to the memory traffic.
func (b *Backend) descendBulkShare(task int) {
	w := &b.appliers[task]
	branchBlocks := b.branches[0].chunks * featurePlaces
	if b.headStep.ActionGain > 0 {
		for i := task * branchBlocks / applyTasks; i < (task+1)*branchBlocks/applyTasks; i++ {
			b.descendSharedBlocks(w, i/featurePlaces, i%featurePlaces)
		}
		return
	}
	blocks := len(b.branches) * branchBlocks
	for i := task * blocks / applyTasks; i < (task+1)*blocks/applyTasks; i++ {
		branch, chunk, tap := i/branchBlocks, i%branchBlocks/featurePlaces, i%featurePlaces
		b.descend(&b.headStep, b.branches[branch].blockAt(chunk, tap), b.bulkGradient(w, branch, chunk, tap))
	}
}

func (b *Backend) bulkGradient(w *applier, branch, chunk, tap int) []float32 {
	for _, shard := range b.shards {
		s := &shard.learnt.levels[bulkLevel][branch]
		vectors, dProducts := s.pairGradient(chunk, tap, &w.scratch)
		kernel.Outer(w.dBlock[:], &shard.learnt.vectors[bulkLevel], vectors, dProducts, s.width)
	}
	return w.dBlock[:]
}

// A stretch is weights whose gradient the shards have stored.
type stretch struct {
	at, size int
	step     *descent
}

// storedStretches covers all but the weights of the first convolution and of the bulk layer.
func (b *Backend) storedStretches() (all []stretch) {
	add := func(l *layer, step *descent, withWeights bool) {
		if l.biasAt != noBias {
			all = append(all, stretch{l.biasAt, l.chunks * l.width, step})
		}
		for block := 0; withWeights && block < l.chunks*l.taps; block++ {
			all = append(all, stretch{l.weightAt + block*l.blockSize(), l.blockSize(), step})
		}
	}
	for i, l := range b.conv {
		add(l, &b.encoderStep, i > 0)
	}
	add(b.branches[0], &b.headStep, false) // where there are several, none has a bias
	for _, l := range b.later {
		add(l, &b.headStep, true)
	}
	return all
}

// sumGradients moves a stretch of each shard's gradient into the first one's, and returns that.
func (b *Backend) sumGradients(at, size int) []float32 {
	sum := b.shards[0].gradient[at:][:size]
	for _, shard := range b.shards[1:] {
		part := shard.gradient[at:][:size]
		kernel.Gather(sum, nil, part, inOrder[:], 0, 1, kernel.Narrow)
		clear(part)
	}
	return sum
}

// inOrder is the index by which Gather takes each row as it comes. It outlasts any stretch.
var inOrder = func() (index [1024]uint32) {
	for i := range index {
		index[i] = uint32(i)
	}
	return index
}()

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
