package fast

import (
	"github.com/breakout/breakout/internal/cell"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/sys/pool"
)

// Backend implements nn.Backend.
type Backend struct {
	*layout
	pool    *pool.Pool
	parts   [nn.Parts][]float32 // each of layout.size
	version int                 // changes whenever the online weights do
	shards  []*shard
	valuer  *shard // for Evaluate

	encoderStep, headStep descent
	movement              []float32 // of the first convolution's weights
	whitener              whitener
	stored                []stretch
	appliers              [applyTasks]applier
	sync                  nn.Sync

	// Method values, bound once because binding allocates.
	applyTask, syncTask func(int)
}

// New returns a backend whose weights are all zero. It splits its work over the pool's threads.
func New(shape nn.Shape, threads *pool.Pool) *Backend {
	n := newLayout(shape)
	b := &Backend{layout: n, pool: threads}
	// Staggered, or a weight and its moments would compete for the same cache sets.
	const staggerFloats = 272
	all := largeFloats(len(b.parts) * (n.size + staggerFloats))
	for i := range b.parts {
		b.parts[i] = all[i*(n.size+staggerFloats):][:n.size]
	}
	b.stored = b.storedStretches()
	b.applyTask, b.syncTask = b.applyShare, b.syncShare
	return b
}

// Evaluate implements nn.Backend.
func (b *Backend) Evaluate(cells []cell.Cell, states []nn.State, outputs []float32) {
	if b.valuer == nil {
		b.valuer = b.newShard()
	}
	b.valuer.Forward(&nn.Batch{Cells: cells, Next: states, NextOutputs: outputs})
}

const syncTasks = 16

// SyncTarget implements nn.Backend.
func (b *Backend) SyncTarget(sync nn.Sync) {
	b.sync = sync
	if sync.Kept > 0 {
		b.version++
	}
	b.pool.Run(syncTasks, b.syncTask)
}

func (b *Backend) syncShare(task int) {
	from, to := task*b.size/syncTasks, (task+1)*b.size/syncTasks
	b.sync.Apply(b.parts[nn.Online][from:to], b.parts[nn.Target][from:to], b.parts[nn.Average][from:to])
}
