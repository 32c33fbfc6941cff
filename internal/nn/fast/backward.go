package fast

import (
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
)

// halves is the gradient of a level's input entries in two parts, one from the even taps and one
// from the odd. Two threads can fill them, and the order of the sums is the same with one.
type halves [2][]float32

// Backward leaves the bulk layer's own gradient to Apply.
func (s *shard) Backward(dOutputs []float32) {
	p := s.learnt
	p.seed(dOutputs, s.gradient)
	for s.level = len(p.levels) - 1; s.level >= 0; s.level-- {
		s.backend.pool.Run(len(s.dIn), s.backwardTask)
		if s.level == 0 {
			break
		}
		s.dIn, s.dOut = s.dOut, s.dIn
		below := p.levels[s.level-1]
		for i := range below {
			below[i].receive(&p.vectors[s.level], &s.dOut, s.gradient)
		}
	}
}

func (s *shard) backwardHalf(half int) {
	in := &s.learnt.vectors[s.level]
	wantsInput := s.level > 0
	wantsWeights := s.level != bulkLevel
	if wantsInput {
		s.dIn[half] = resize(s.dIn[half], len(in.Value))
		clear(s.dIn[half])
	}
	stages := s.learnt.levels[s.level]
	for i := range stages {
		stage := &stages[i]
		for chunk := range stage.chunks {
			for tap := half; tap < stage.taps; tap += len(s.dIn) {
				vectors, dProducts := stage.pairGradient(chunk, tap, &s.scratches[half])
				if wantsInput {
					kernel.Dots(s.dIn[half], in, vectors, dProducts, stage.block(s.backend.parts[nn.Online], chunk, tap), stage.prefetchAhead)
				}
				if wantsWeights {
					kernel.Outer(stage.block(s.gradient, chunk, tap), in, vectors, dProducts, stage.width)
				}
			}
		}
	}
}
