// Package fast is the default backend. It computes what the dense network computes, but multiplies
// each distinct input once and skips zeros; docs/speed.md explains why that is exact.
package fast

import (
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
	"github.com/breakout/breakout/internal/nn/fast/pool"
)

// Backend implements nn.Backend.
type Backend struct {
	*layout
	pool     *pool.Pool
	parts    [nn.Parts][]float32
	gradient []float32 // of all but the wide layers; zero between updates
	version  int       // changes whenever the online weights do

	batch                *nn.Batch
	learnt, next, frozen *pass
	parted               bool // the batch's Next go through next, and not through learnt

	level int // the level that the backward tasks work on
	// The gradients of the entries of that level's input and output, in two lanes. A lane sums the
	// even or the odd taps, so the order of the sums is the same on any number of threads.
	dIn, dOut [2][]float32

	step    nn.Step
	adam    kernel.AdamStep
	workers [max(applyTasks, wideTasks)]worker

	// Method values, bound once because binding allocates.
	frontTask, wideTask, backwardTask, applyTask func(int)
}

type worker struct {
	scratch
	block []float32
}

// New returns a backend whose weights are all zero. It splits its work over the pool's threads.
func New(shape nn.Shape, threads *pool.Pool) *Backend {
	n := newLayout(shape)
	b := &Backend{
		layout: n, pool: threads, gradient: make([]float32, n.stored),
		learnt: newPass(n), next: newPass(n), frozen: newPass(n),
	}
	// Staggered, or a weight and its moments would compete for the same cache sets.
	const stagger = 272
	all := largeFloats(len(b.parts) * (n.size + stagger))
	for i := range b.parts {
		b.parts[i] = all[i*(n.size+stagger):][:n.size]
	}
	for i := range b.workers {
		b.workers[i].block = make([]float32, n.wide[0].blockSize())
	}
	b.frontTask, b.wideTask, b.backwardTask, b.applyTask = b.frontPart, b.widePart, b.backwardLane, b.applyPart
	return b
}

// wideTasks is how many parts the wide layer's forward pass is cut into. The thread that plays the
// game is free by then.
const wideTasks = 8

// Forward implements nn.Backend.
func (b *Backend) Forward(batch *nn.Batch) {
	// A state and its successor share patches, so they are parted only when threads are to spare,
	// or when the last batch had nothing to share. No result depends on it.
	b.batch, b.parted = batch, b.pool.Threads() > 2 || b.learnt.index.gaveUp()
	b.pool.Run(3, b.frontTask)
	b.pool.Run(wideTasks, b.wideTask)
	b.learnt.finish(batch.Q, batch.NextQ)
	b.next.finish(nil, batch.NextQ)
	b.frozen.finish(nil, batch.FrozenQ)
}

func (b *Backend) frontPart(task int) {
	batch, online := b.batch, b.parts[nn.Online]
	together, apart := batch.Next, batch.Next[:0]
	if b.parted {
		together, apart = apart, together
	}
	switch task {
	case 0:
		b.learnt.front(online, batch.States, batch.Actions, together)
	case 1:
		b.next.front(online, nil, nil, apart)
	case 2:
		b.frozen.front(b.parts[nn.Target], nil, nil, batch.Frozen)
	}
}

func (b *Backend) widePart(task int) {
	if task == 0 {
		b.batch.Live = b.learnt.liveShare(len(b.batch.States))
	}
	for _, p := range [...]*pass{b.learnt, b.next, b.frozen} {
		p.wideShare(task, wideTasks, &b.workers[task].scratch)
	}
}

// Freeze implements nn.Backend.
func (b *Backend) Freeze() { copy(b.parts[nn.Target], b.parts[nn.Online]) }

// Export implements nn.Backend.
func (b *Backend) Export(part nn.Part, to []float32) { b.convert(b.parts[part], to, true) }

// Import implements nn.Backend.
func (b *Backend) Import(part nn.Part, from []float32) {
	b.version++
	b.convert(b.parts[part], from, false)
}
