package fast

import (
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
)

// halves is the gradient of a level's input entries in two parts, one from the even taps and one
// from the odd. Two threads can fill them, and the order of the sums is the same with one.
type halves [2][]float32

// Backward implements nn.Backend. It leaves the bulk layer's own gradient to Apply.
func (b *Backend) Backward(dOutputs []float32) {
	p := b.learnt
	p.seed(dOutputs, b.gradient)
	for b.level = len(p.levels) - 1; b.level >= 0; b.level-- {
		b.pool.Run(len(b.dIn), b.backwardTask)
		if b.level == 0 {
			break
		}
		b.dIn, b.dOut = b.dOut, b.dIn
		below := p.levels[b.level-1]
		for i := range below {
			below[i].receive(&p.vectors[b.level], &b.dOut, b.gradient)
		}
	}
}

func (b *Backend) backwardHalf(half int) {
	in := &b.learnt.vectors[b.level]
	wantsInput := b.level > 0
	wantsWeights := b.level != bulkLevel
	if wantsInput {
		b.dIn[half] = resize(b.dIn[half], len(in.Value))
		clear(b.dIn[half])
	}
	stages := b.learnt.levels[b.level]
	for i := range stages {
		s := &stages[i]
		for chunk := range s.chunks {
			for tap := half; tap < s.taps; tap += len(b.dIn) {
				vectors, dProducts := s.pairGradient(chunk, tap, &b.workers[half].scratch)
				if wantsInput {
					kernel.Dots(b.dIn[half], in, vectors, dProducts, s.block(b.parts[nn.Online], chunk, tap), s.prefetchAhead)
				}
				if wantsWeights {
					kernel.Outer(s.block(b.gradient, chunk, tap), in, vectors, dProducts, s.width)
				}
			}
		}
	}
}
