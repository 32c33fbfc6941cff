// Package graph is the reference backend: the dense network in Gorgonia's stock operations, with
// gradients by its symbolic differentiation. The fast backend is tested against it.
package graph

import (
	"slices"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/cell"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/sys/pool"
)

// Backend implements nn.Backend.
type Backend struct {
	shape    nn.Shape
	pool     *pool.Pool
	parts    [nn.Parts][]float32
	shards   []*shard
	gradient []float32 // the shards' sum
	movement []float32
	online   valuer
}

// New returns a backend whose weights are all zero.
func New(shape nn.Shape, threads *pool.Pool) *Backend {
	useFastBLAS()
	b := &Backend{shape: shape, pool: threads, gradient: make([]float32, shape.Size()), movement: make([]float32, shape.Size())}
	for i := range b.parts {
		b.parts[i] = make([]float32, shape.Size())
	}
	b.online = b.newValuer(nn.Online)
	return b
}

// A valuer sends states through one of the networks.
type valuer struct {
	shape    nn.Shape
	weights  []float32
	networks map[int]*network // by batch size
	live     [nn.Features]bool
}

func (b *Backend) newValuer(part nn.Part) valuer {
	return valuer{shape: b.shape, weights: b.parts[part], networks: map[int]*network{}}
}

// value sets the states' outputs. A graph has a fixed batch size, so there are a few, which are filled up.
func (v *valuer) value(states []*env.Observation, outputs []float32) {
	const grain, most = 8, 32
	clear(v.live[:])
	for some := range slices.Chunk(states, most) {
		size := len(some)
		if size > 1 {
			size = (size + grain - 1) / grain * grain
		}
		if v.networks[size] == nil {
			v.networks[size] = newNetwork(v.shape, v.weights, size, false)
		}
		n := v.networks[size]
		n.run(some)
		outputs = outputs[copy(outputs, floats(n.outputs)[:len(some)*v.shape.Outputs()]):]
		for i, feature := range floats(n.features)[:len(some)*nn.Features] {
			v.live[i%nn.Features] = v.live[i%nn.Features] || feature != 0
		}
	}
}

func (v *valuer) liveShare() float64 {
	return float64(len(slices.DeleteFunc(slices.Clone(v.live[:]), func(live bool) bool { return !live }))) / nn.Features
}

// Outputs implements nn.Actor.
func (v *valuer) Outputs(observation *env.Observation, outputs []float32) {
	v.value([]*env.Observation{observation}, outputs)
}

// NewActor implements nn.Backend.
func (b *Backend) NewActor() nn.Actor { return new(b.newValuer(nn.Online)) }

// paint turns states back into pixels.
func paint(cells []cell.Cell, states []nn.State) (observations []*env.Observation) {
	for _, state := range states {
		observation := new(env.Observation)
		for i, picture := range state {
			observation[i] = *cell.Paint(picture, cells)
		}
		observations = append(observations, observation)
	}
	return observations
}

// Evaluate implements nn.Backend.
func (b *Backend) Evaluate(cells []cell.Cell, states []nn.State, outputs []float32) {
	b.online.value(paint(cells, states), outputs)
}

type shard struct {
	backend              *Backend
	learnt, next, target valuer
	states               []*env.Observation
	learners             []*network // one for each half of the states, so that two threads can share them
}

// NewShard implements nn.Backend.
func (b *Backend) NewShard() nn.Shard {
	s := &shard{backend: b, learnt: b.newValuer(nn.Online), next: b.newValuer(nn.Online), target: b.newValuer(nn.Target)}
	b.shards = append(b.shards, s)
	return s
}

func (s *shard) Forward(batch *nn.Batch) {
	s.states = paint(batch.Cells, batch.States)
	passes := []func(){
		func() { s.learnt.value(s.states, batch.Outputs) },
		func() { s.next.value(paint(batch.Cells, batch.Next), batch.NextOutputs) },
		func() { s.target.value(paint(batch.Cells, batch.TargetStates), batch.TargetOutputs) },
	}
	s.backend.pool.Run(len(passes), func(i int) { passes[i]() })
	batch.Live = s.learnt.liveShare()
}

// Backward goes forward again first, since Gorgonia cannot stop a graph half way.
func (s *shard) Backward(dOutputs []float32) {
	halves := slices.Collect(slices.Chunk(s.states, (len(s.states)+1)/2))
	rows := slices.Collect(slices.Chunk(dOutputs, len(halves[0])*s.backend.shape.Outputs()))
	s.learners = append(s.learners, nil, nil)[:len(halves)]
	for i, half := range halves {
		if s.learners[i] == nil || len(s.learners[i].dOutputs) != len(rows[i]) {
			s.learners[i] = newNetwork(s.backend.shape, s.backend.parts[nn.Online], len(half), true)
		}
		copy(s.learners[i].dOutputs, rows[i])
	}
	s.backend.pool.Run(len(halves), func(i int) { s.learners[i].run(halves[i]) })
}

// SyncTarget implements nn.Backend.
func (b *Backend) SyncTarget(sync nn.Sync) {
	sync.Apply(b.parts[nn.Online], b.parts[nn.Target], b.parts[nn.Average])
}

// Export implements nn.Backend.
func (b *Backend) Export(part nn.Part, to []float32) { copy(to, b.parts[part]) }

// Import implements nn.Backend.
func (b *Backend) Import(part nn.Part, from []float32) { copy(b.parts[part], from) }
