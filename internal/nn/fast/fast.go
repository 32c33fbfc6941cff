package fast

import (
	"github.com/breakout/breakout/internal/cell"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/sys/pool"
)

// Backend implements nn.Backend.
type Backend struct {
	*layout
	pool     *pool.Pool
	parts    [nn.Parts][]float32 // each of layout.size
	gradient []float32           // of layout.gradientSize; zero between updates
	version  int                 // changes whenever the online weights do

	batch                *nn.Batch
	learnt, next, target *pass
	nextApart            bool // the batch's Next go through next, and not through learnt

	level     int    // the level that the backward tasks work on
	dIn, dOut halves // of that level

	encoderStep, headStep descent
	movement              []float32 // of the first convolution's weights
	workers               [max(applyTasks, bulkTasks)]worker

	// Method values, bound once because binding allocates.
	encodeTask, bulkTask, backwardTask, applyTask func(int)
}

type worker struct {
	scratch
	dBlock []float32 // the gradient of one block of the bulk layer; zero between blocks
}

// New returns a backend whose weights are all zero. It splits its work over the pool's threads.
func New(shape nn.Shape, threads *pool.Pool) *Backend {
	n := newLayout(shape)
	b := &Backend{
		layout: n, pool: threads, gradient: make([]float32, n.gradientSize),
		learnt: newPass(n), next: newPass(n), target: newPass(n),
	}
	// Staggered, or a weight and its moments would compete for the same cache sets.
	const staggerFloats = 272
	all := largeFloats(len(b.parts) * (n.size + staggerFloats))
	for i := range b.parts {
		b.parts[i] = all[i*(n.size+staggerFloats):][:n.size]
	}
	for i := range b.workers {
		b.workers[i].dBlock = make([]float32, n.branches[0].blockSize())
	}
	b.encodeTask = b.encodePass
	b.bulkTask = b.bulkShare
	b.backwardTask = b.backwardHalf
	b.applyTask = b.applyShare
	return b
}

// The passes of Forward, as tasks.
const (
	learntPass = iota
	nextPass
	targetPass
	passes
)

// bulkTasks is how many shares the bulk layer's forward pass is cut into. The thread that plays the
// game is free by then.
const bulkTasks = 8

// Forward implements nn.Backend.
func (b *Backend) Forward(batch *nn.Batch) {
	b.batch = batch
	// A state and its successor share patches, so they are parted only when threads are to spare,
	// or when the last batch had nothing to share. No result depends on it.
	b.nextApart = b.pool.Threads() > 2 || b.learnt.index.gaveUp()
	b.pool.Run(passes, b.encodeTask)
	b.pool.Run(bulkTasks, b.bulkTask)
	b.learnt.finish(batch.Outputs, batch.NextOutputs)
	b.next.finish(nil, batch.NextOutputs)
	b.target.finish(nil, batch.TargetOutputs)
}

func (b *Backend) encodePass(task int) {
	batch := b.batch
	var together, apart []nn.State
	if b.nextApart {
		apart = batch.Next
	} else {
		together = batch.Next
	}
	switch task {
	case learntPass:
		b.learnt.encode(b.parts[nn.Online], batch.Cells, batch.States, batch.Actions, together)
	case nextPass:
		b.next.encode(b.parts[nn.Online], batch.Cells, nil, nil, apart)
	case targetPass:
		b.target.encode(b.parts[nn.Target], batch.Cells, nil, nil, batch.TargetStates)
	}
}

func (b *Backend) bulkShare(task int) {
	if task == 0 {
		b.batch.Live = b.learnt.liveShare()
	}
	for _, p := range [passes]*pass{b.learnt, b.next, b.target} {
		p.bulkShare(task, bulkTasks, &b.workers[task].scratch)
	}
}

// Evaluate implements nn.Backend. Only the learnt pass is needed again once Forward has returned.
func (b *Backend) Evaluate(cells []cell.Cell, states []nn.State, outputs []float32) {
	b.target.encode(b.parts[nn.Online], cells, nil, nil, states)
	b.pool.Run(bulkTasks, func(task int) { b.target.bulkShare(task, bulkTasks, &b.workers[task].scratch) })
	b.target.finish(nil, outputs)
}

// SyncTarget implements nn.Backend.
func (b *Backend) SyncTarget() { copy(b.parts[nn.Target], b.parts[nn.Online]) }
