package fast

// This file takes the optimiser's step in the other coordinates that an nn.Step may ask for.

import (
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
)

func (b *Backend) descendFirstConvolution() {
	l, step := b.conv[0], &b.encoderStep
	gradient := b.sumGradients(l.weightAt, l.taps*l.blockSize())
	if step.MotionGain <= 1 && step.Whitening == nil {
		b.descend(step, l.weightAt, gradient)
		return
	}
	stressMotion := func(values []float32) {
		if step.MotionGain > 1 {
			nn.ScaleMotion(values, l.blockSize(), step.MotionGain) // consecutive blocks belong to consecutive frames
		}
	}
	b.movement = resize(b.movement, len(gradient))
	clear(b.movement)
	b.whitener.apply(gradient, l, step.Whitening)
	stressMotion(gradient)
	b.move(b.movement, step, l.weightAt, gradient)
	stressMotion(b.movement)
	b.whitener.apply(b.movement, l, step.Whitening)
	weights := l.weights(b.parts[nn.Online])
	for i, change := range b.movement {
		weights[i] += change
	}
}

// A whitener holds an nn.Whitening in the order of the first convolution's rows.
type whitener struct {
	source *nn.Whitening
	rows   kernel.Sparse
	before []float32
}

// apply multiplies values, which are laid out as the layer's weights, by the whitening if there is one.
func (w *whitener) apply(values []float32, l *layer, whitening *nn.Whitening) {
	if whitening == nil {
		return
	}
	if w.source != whitening {
		w.source = whitening
		w.rows.Reset()
		pixel := func(row int) int { return l.torch.input(row/l.channels, row%l.channels) }
		for i := range nn.PatchSize {
			for j := range nn.PatchSize {
				w.rows.Channel = append(w.rows.Channel, uint8(j))
				w.rows.Value = append(w.rows.Value, whitening[pixel(i)][pixel(j)])
			}
			w.rows.Start = append(w.rows.Start, uint32(len(w.rows.Value)))
		}
	}
	w.before = append(w.before[:0], values...)
	kernel.Products(values, &w.rows, inOrder[:nn.PatchSize], w.before, l.width, 0)
}

// descendSharedBlocks steps the same block of every branch. Each keeps a part of its own movement,
// and takes the rest from the mean movement of all.
func (b *Backend) descendSharedBlocks(w *applier, chunk, tap int) {
	own := float32(b.headStep.ActionGain * b.headStep.ActionGain) // the conversion keeps Arm from fusing this with the subtraction below
	weights := b.parts[nn.Online]
	clear(w.movementSum[:])
	for branch, l := range b.branches {
		clear(w.movement[:])
		b.move(w.movement[:], &b.headStep, l.blockAt(chunk, tap), b.bulkGradient(w, branch, chunk, tap))
		w.addScaled(l.block(weights, chunk, tap), &w.movement, own)
		w.addScaled(w.movementSum[:], &w.movement, 1)
	}
	for _, l := range b.branches {
		w.addScaled(l.block(weights, chunk, tap), &w.movementSum, (1-own)/float32(len(b.branches)))
	}
}

// addScaled adds scale × from to a block. That is what heavy ball does with no gradient and no friction.
func (w *applier) addScaled(to []float32, from *bulkBlock, scale float32) {
	kernel.HeavyBall(to, from[:], w.dBlock[:], -scale, 1)
}
