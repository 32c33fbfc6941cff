package agent

import (
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/replay"
)

// targetStatesPerSample bounds a pass of the target network, in batches.
const targetStatesPerSample = 2

// A batch is the steps of one update, and the states that the networks must value for them.
type batch struct {
	nn.Batch
	samples       []sample
	targetSerials []int                  // of each of TargetStates
	dOutputs      []float32              // samples × outputs
	weights       []float32              // the sampler's, for each sample
	q             [nn.MaxActions]float32 // room for one state's Q-values
	cache         targetCache
	oldest, end   int // the store's window when the steps were drawn
	reader        replay.Reader

	outputs, returnSteps int
	gamma                float32
	double               bool
	needsOwnTarget       bool // the target network values the samples' own states too
	fillAhead            bool // most stored steps will be sampled before the target network is next synced
}

type sample struct {
	serial, nextSerial int // of its state, and of the one after its return
	nextRow            int // the latter's place in Next
	action             int
	reward, discount   float32
	terminal           bool
	loss               float64
}

func newBatch(s Settings, outputs int) *batch {
	size := s.BatchSize * outputs
	periodsPerSync := s.TargetPeriodSteps / s.UpdatePeriodSteps
	return &batch{
		Batch:    nn.Batch{Outputs: make([]float32, size), NextOutputs: make([]float32, size), TargetOutputs: make([]float32, targetStatesPerSample*size)},
		dOutputs: make([]float32, size), weights: make([]float32, s.BatchSize),
		// With the lag: a batch may be loaded that much later than it was drawn,
		// and its rows must not meet those of the newest states.
		cache:   newTargetCache(s.slots(), s.cacheRows(), outputs),
		outputs: outputs, returnSteps: s.ReturnSteps, gamma: float32(s.Gamma),
		double:         s.Target == doubleTarget,
		needsOwnTarget: s.ActionGap > 0,
		fillAhead:      periodsPerSync >= s.BufferSize/(s.BatchSize*s.UpdatesPerPeriod),
	}
}

func (b *batch) row(matrix []float32, i int) []float32 { return matrix[i*b.outputs:][:b.outputs] }

func (b *batch) load(store *replay.Store, serials []int) {
	b.States, b.Next, b.TargetStates = b.States[:0], b.Next[:0], b.TargetStates[:0]
	b.Actions = b.Actions[:0]
	b.samples = b.samples[:0]
	b.targetSerials = b.targetSerials[:0]
	b.reader.Reset(store)
	for _, serial := range serials {
		b.add(store, serial)
	}
	if len(b.TargetStates) > 0 && b.fillAhead {
		b.topUp(store)
	}
	b.Cells = b.reader.Cells()
}

func (b *batch) add(store *replay.Store, serial int) {
	reward, discount, last := store.Return(serial, b.returnSteps, b.gamma)
	s := sample{
		serial: serial, nextSerial: last + 1, nextRow: len(b.Next),
		action: store.Action(serial), reward: reward, discount: discount, terminal: store.Terminal(last),
	}
	b.samples = append(b.samples, s)
	b.States = append(b.States, b.reader.State(serial))
	b.Actions = append(b.Actions, s.action)
	if b.needsOwnTarget {
		b.needTarget(serial)
	}
	if s.terminal {
		return
	}
	if b.double {
		b.Next = append(b.Next, b.reader.State(s.nextSerial))
	}
	b.needTarget(s.nextSerial)
}

// needTarget sends a state through the target network, unless its outputs are cached.
func (b *batch) needTarget(serial int) {
	if b.cache.holds(serial) {
		return
	}
	b.cache.claim(serial)
	b.TargetStates = append(b.TargetStates, b.reader.State(serial))
	b.targetSerials = append(b.targetSerials, serial)
}

// topUp adds uncached states to a pass of the target network that is needed anyway. A pass
// mostly waits for its weights, and neighbouring states share most of their patches.
func (b *batch) topUp(store *replay.Store) {
	for serial := b.end - 1; serial >= b.oldest && len(b.TargetStates) < targetStatesPerSample*len(b.samples); serial-- {
		if !b.cache.holds(serial+1) && store.Holds(serial) && !store.Terminal(serial) {
			b.needTarget(serial + 1)
		}
	}
}

// forward values the states, and leaves dOutputs at zero.
func (b *batch) forward(backend nn.Backend) {
	backend.Forward(&b.Batch)
	for i, serial := range b.targetSerials {
		copy(b.cache.row(serial), b.row(b.TargetOutputs, i))
	}
	clear(b.dOutputs)
}
