package fast

import "github.com/breakout/breakout/internal/nn"

// A shard implements nn.Shard.
type shard struct {
	backend  *Backend
	gradient []float32 // of layout.gradientSize; zero between updates

	batch                *nn.Batch
	learnt, next, target *pass
	nextApart            bool // the batch's Next go through next, and not through learnt

	level     int    // the level that the backward tasks work on
	dIn, dOut halves // of that level
	scratches [bulkTasks]scratch

	// Method values, bound once because binding allocates.
	encodeTask, bulkTask, backwardTask func(int)
}

func (b *Backend) newShard() *shard {
	s := &shard{backend: b, learnt: newPass(b.layout), next: newPass(b.layout), target: newPass(b.layout)}
	s.encodeTask, s.bulkTask, s.backwardTask = s.encodePass, s.bulkShare, s.backwardHalf
	return s
}

// NewShard implements nn.Backend.
func (b *Backend) NewShard() nn.Shard {
	s := b.newShard()
	s.gradient = make([]float32, b.gradientSize)
	b.shards = append(b.shards, s)
	return s
}

// The passes of Forward, as tasks.
const (
	learntPass = iota
	nextPass
	targetPass
	passes
)

// bulkTasks is how many shares the bulk layer's forward pass is cut into, so that a thread which has
// finished playing can help.
const bulkTasks = 8

func (s *shard) Forward(batch *nn.Batch) {
	b := s.backend
	s.batch = batch
	// A state and its successor share patches, so they are parted only when threads are to spare,
	// or when the last batch had nothing to share. No result depends on it.
	s.nextApart = b.pool.Threads() > 2*len(b.shards) || s.learnt.index.gaveUp()
	b.pool.Run(passes, s.encodeTask)
	b.pool.Run(bulkTasks, s.bulkTask)
	s.learnt.finish(batch.Outputs, batch.NextOutputs)
	s.next.finish(nil, batch.NextOutputs)
	s.target.finish(nil, batch.TargetOutputs)
}

func (s *shard) encodePass(task int) {
	batch, parts := s.batch, &s.backend.parts
	var together, apart []nn.State
	if s.nextApart {
		apart = batch.Next
	} else {
		together = batch.Next
	}
	switch task {
	case learntPass:
		s.learnt.encode(parts[nn.Online], batch.Cells, batch.States, batch.Actions, together)
	case nextPass:
		s.next.encode(parts[nn.Online], batch.Cells, nil, nil, apart)
	case targetPass:
		s.target.encode(parts[nn.Target], batch.Cells, nil, nil, batch.TargetStates)
	}
}

func (s *shard) bulkShare(task int) {
	if task == 0 {
		s.batch.Live = s.learnt.liveShare()
	}
	for _, p := range [passes]*pass{s.learnt, s.next, s.target} {
		p.bulkShare(task, bulkTasks, &s.scratches[task])
	}
}
