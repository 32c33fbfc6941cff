package fast

import (
	"math"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
)

// applyTasks is how many parts the optimiser's step is cut into, so that a late thread can help.
const applyTasks = 14

// Backward implements nn.Backend.
func (b *Backend) Backward(dq []float32) {
	p := b.learnt
	b.seed(dq)
	for b.level = len(p.levels) - 1; b.level >= 0; b.level-- {
		b.pool.Run(len(b.dIn), b.backwardTask)
		if b.level > 0 {
			b.dIn, b.dOut = b.dOut, b.dIn
			for i := range p.levels[b.level-1] {
				p.levels[b.level-1][i].receive(&p.vectors[b.level], &b.dOut, b.gradient)
			}
		}
	}
}

// seed sets the gradient of the last layer's output.
func (b *Backend) seed(dq []float32) {
	p := b.learnt
	last, out := p.levels[len(p.levels)-1], &p.vectors[len(p.levels)]
	for i := range last {
		last[i].clearGradient()
	}
	for i, r := range p.results[:len(dq)] {
		s := r.stage
		if b.shape.Head != nn.PaperHead {
			b.seedOutputs(s.dy[r.row*kernel.Wide:][:s.outputs], b.gradient[s.biasAt:], b.batch.Actions[i], dq[i])
			continue
		}
		share := dq[i] / float32(b.shape.Width)
		for chunk := range s.chunks {
			id := r.id(chunk)
			for _, channel := range out.Channel[out.Start[id]:out.Start[id+1]] {
				s.dy[(chunk*s.learnt+r.row)*kernel.Wide+int(channel)] = share
			}
		}
	}
}

// seedOutputs sets the gradient of one row of an output layer, and adds it to the bias's.
func (b *Backend) seedOutputs(dy, dBias []float32, action int, dq float32) {
	if actions := b.shape.Actions; b.shape.Head == nn.DuellingHead {
		for other := range actions {
			dy[other] = -dq / float32(actions)
		}
		dy[actions] = dq
	}
	dy[action] += dq
	for i, d := range dy {
		dBias[i] += d
	}
}

func (b *Backend) backwardLane(lane int) {
	in, stages := &b.learnt.vectors[b.level], b.learnt.levels[b.level]
	if b.level > 0 {
		b.dIn[lane] = resize(b.dIn[lane], len(in.Value))
		clear(b.dIn[lane])
	}
	for i := range stages {
		s := &stages[i]
		for chunk := range s.chunks {
			for tap := lane; tap < s.taps; tap += len(b.dIn) {
				ids, dp := s.pairGradient(chunk, tap, &b.workers[lane].scratch)
				if b.level > 0 {
					kernel.Dots(b.dIn[lane], in, ids, dp, s.block(b.parts[nn.Online], chunk, tap), s.ahead)
				}
				if b.level != wideLevel {
					kernel.Outer(s.block(b.gradient, chunk, tap), in, ids, dp, s.width)
				}
			}
		}
	}
}

// Apply implements nn.Backend.
func (b *Backend) Apply(step nn.Step) {
	b.step, b.version = step, b.version+1
	root := math.Sqrt(1 - math.Pow(nn.AdamBeta2, float64(step.Count)))
	b.adam = kernel.AdamStep{
		Beta1: nn.AdamBeta1, Gain1: 1 - nn.AdamBeta1,
		Beta2: nn.AdamBeta2, Gain2: 1 - nn.AdamBeta2,
		Rate:  float32(step.Rate * root / (1 - math.Pow(nn.AdamBeta1, float64(step.Count)))),
		Floor: float32(step.AdamEpsilon * root),
	}
	b.pool.Run(applyTasks, b.applyTask)
}

// applyPart steps a share of the wide layers, one block at a time. A block's gradient is made and
// used within the first-level cache: storing all of it would add half again to the memory traffic.
func (b *Backend) applyPart(task int) {
	if task == 0 {
		b.descend(0, b.gradient)
	}
	w, stages := &b.workers[task], b.learnt.levels[wideLevel]
	perStage := stages[0].chunks * featurePlaces
	blocks := len(stages) * perStage
	for i := task * blocks / applyTasks; i < (task+1)*blocks/applyTasks; i++ {
		s, chunk, tap := &stages[i/perStage], i%perStage/featurePlaces, i%featurePlaces
		ids, dp := s.pairGradient(chunk, tap, &w.scratch)
		kernel.Outer(w.block, &b.learnt.vectors[wideLevel], ids, dp, s.width)
		b.descend(s.blockAt(chunk, tap), w.block)
	}
}

// descend steps the weights from offset at on, and zeroes their gradient.
func (b *Backend) descend(at int, gradient []float32) {
	w, m, v := b.parts[nn.Online][at:], b.parts[nn.FirstMoment][at:], b.parts[nn.SecondMoment][at:]
	if b.step.HeavyBall {
		kernel.HeavyBall(w, m, gradient, float32(b.step.Rate), float32(b.step.Momentum))
	} else {
		kernel.Adam(w, m, v, gradient, &b.adam)
	}
}
