package agent

import (
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/replay"
)

// targetStatesPerSample bounds a pass of the target network.
const targetStatesPerSample = 2

// A shard is some of the steps of one update, and the states that the networks must value for them.
type shard struct {
	nn.Batch
	network    nn.Shard
	first, end int // of its steps, within the batch
	samples    []sample
	targetIDs  []int                  // of each of TargetStates
	dOutputs   []float32              // samples × outputs
	q          [nn.MaxActions]float32 // room for one state's Q-values
	stats      Stats
	cache      targetCache
	reader     replay.Reader
	buffer     replay.Buffer

	outputs, returnSteps int
	gamma                float32
	double               bool
	needsOwnTarget       bool // the target network values the samples' own states too
	fillAhead            bool // most stored steps will be sampled before the target network is next synced
}

type sample struct {
	id, nextID       int // of its state, and of the one after its return
	nextRow          int // the latter's place in Next
	action           int
	reward, discount float32
	terminal         bool
	loss             float64
}

func (a *Agent) newShard(index int) *shard {
	s, outputs := a.settings, a.head.Outputs()
	first, end := index*s.BatchSize/s.shards(), (index+1)*s.BatchSize/s.shards()
	size := (end - first) * outputs
	periodsPerSync := s.TargetPeriodSteps / s.UpdatePeriodSteps
	return &shard{
		Outputs: make([]float32, size), NextOutputs: make([]float32, size), TargetOutputs: make([]float32, targetStatesPerSample*size),
		network: a.backend.NewShard(), first: first, end: end, dOutputs: make([]float32, size),
		cache: newTargetCache(s.cacheRows(), outputs), buffer: a.buffer,
		outputs: outputs, returnSteps: s.ReturnSteps, gamma: float32(s.Gamma),
		double:         s.Target == doubleTarget,
		needsOwnTarget: s.ActionGap > 0,
		fillAhead:      periodsPerSync >= s.BufferSize/((end-first)*s.UpdatesPerPeriod),
	}
}

func (b *shard) row(matrix []float32, i int) []float32 { return matrix[i*b.outputs:][:b.outputs] }

// load reads the shard's steps. It holds an actor up for no longer than one of them takes.
func (b *shard) load(actors []*Actor, ids []int) {
	b.States, b.Next, b.TargetStates = b.States[:0], b.Next[:0], b.TargetStates[:0]
	b.Actions = b.Actions[:0]
	b.samples = b.samples[:0]
	b.targetIDs = b.targetIDs[:0]
	b.cache.makeRoom(targetStatesPerSample * len(ids))
	b.reader.Reset()
	for _, id := range ids {
		store, _ := b.buffer.Find(id)
		actors[store].storeLock.RLock()
		b.add(id)
		actors[store].storeLock.RUnlock()
	}
	for store := 0; store < len(actors) && len(b.TargetStates) > 0 && b.fillAhead; store++ {
		actors[store].storeLock.RLock()
		b.topUp(store, actors[store].drawnWindow)
		actors[store].storeLock.RUnlock()
	}
	b.Cells = b.reader.Cells()
}

func (b *shard) state(id int) nn.State {
	store, serial := b.buffer.Find(id)
	return b.reader.State(b.buffer[store], serial)
}

func (b *shard) add(id int) {
	index, serial := b.buffer.Find(id)
	store := b.buffer[index]
	reward, discount, last := store.Return(serial, b.returnSteps, b.gamma)
	s := sample{
		id: id, nextID: b.buffer.ID(index, last+1), nextRow: len(b.Next),
		action: store.Action(serial), reward: reward, discount: discount, terminal: store.Terminal(last),
	}
	b.samples = append(b.samples, s)
	b.States = append(b.States, b.state(id))
	b.Actions = append(b.Actions, s.action)
	if b.needsOwnTarget {
		b.needTarget(id)
	}
	if s.terminal {
		return
	}
	if b.double {
		b.Next = append(b.Next, b.state(s.nextID))
	}
	b.needTarget(s.nextID)
}

// needTarget sends a state through the target network, unless its outputs are cached.
func (b *shard) needTarget(id int) {
	if b.cache.holds(id) {
		return
	}
	b.cache.claim(id)
	b.TargetStates = append(b.TargetStates, b.state(id))
	b.targetIDs = append(b.targetIDs, id)
}

// topUp adds uncached states to a pass of the target network that is needed anyway. A pass
// mostly waits for its weights, and neighbouring states share most of their patches.
func (b *shard) topUp(index int, w window) {
	store := b.buffer[index]
	for serial := w.end - 1; serial >= w.oldest && len(b.TargetStates) < targetStatesPerSample*len(b.samples); serial-- {
		if next := b.buffer.ID(index, serial+1); !b.cache.holds(next) && store.Holds(serial) && !store.Terminal(serial) {
			b.needTarget(next)
		}
	}
}

// forward values the states, and leaves dOutputs at zero.
func (b *shard) forward() {
	b.network.Forward(&b.Batch)
	for i, id := range b.targetIDs {
		copy(b.cache.row(id), b.row(b.TargetOutputs, i))
	}
	clear(b.dOutputs)
}
