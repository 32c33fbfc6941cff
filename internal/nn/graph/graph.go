// Package graph is the reference backend: the dense network in Gorgonia's stock operations, with
// gradients by its symbolic differentiation. It is slow, and the fast backend is tested against it.
package graph

import (
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/cell"
	"github.com/breakout/breakout/internal/nn"
)

// Backend implements nn.Backend.
type Backend struct {
	shape    nn.Shape
	parts    [nn.Parts][]float32
	gradient []float32
	batch    *nn.Batch
	valuer   *network
	learners map[int]*network // by batch size
}

// New returns a backend whose weights are all zero.
func New(shape nn.Shape) *Backend {
	b := &Backend{shape: shape, gradient: make([]float32, shape.Size()), valuer: newNetwork(shape, 1, false), learners: map[int]*network{}}
	for i := range b.parts {
		b.parts[i] = make([]float32, shape.Size())
	}
	return b
}

type actor struct {
	*network
	weights []float32
}

// NewActor implements nn.Backend.
func (b *Backend) NewActor() nn.Actor {
	return actor{newNetwork(b.shape, 1, false), b.parts[nn.Online]}
}

func (a actor) Outputs(observation *env.Observation, outputs []float32) {
	a.run(a.weights, []*env.Observation{observation})
	copy(outputs, floats(a.outputs))
}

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

// Forward implements nn.Backend. It values one state at a time, because BLAS rounds a row
// differently in matrices of different heights.
func (b *Backend) Forward(batch *nn.Batch) {
	b.batch = batch
	size := b.shape.Outputs()
	online := actor{b.valuer, b.parts[nn.Online]}
	live := map[int]bool{}
	for i, state := range paint(batch.Cells, batch.States) {
		online.Outputs(state, batch.Outputs[i*size:][:size])
		for feature, value := range floats(b.valuer.features) {
			if value != 0 {
				live[feature] = true
			}
		}
	}
	batch.Live = float64(len(live)) / nn.Features
	b.evaluate(nn.Online, batch.Cells, batch.Next, batch.NextOutputs)
	b.evaluate(nn.Target, batch.Cells, batch.TargetStates, batch.TargetOutputs)
}

// Evaluate implements nn.Backend.
func (b *Backend) Evaluate(cells []cell.Cell, states []nn.State, outputs []float32) {
	b.evaluate(nn.Online, cells, states, outputs)
}

func (b *Backend) evaluate(part nn.Part, cells []cell.Cell, states []nn.State, outputs []float32) {
	size := b.shape.Outputs()
	for i, state := range paint(cells, states) {
		actor{b.valuer, b.parts[part]}.Outputs(state, outputs[i*size:][:size])
	}
}

// Backward implements nn.Backend.
func (b *Backend) Backward(dOutputs []float32) {
	states := len(b.batch.States)
	n := b.learners[states]
	if n == nil {
		n = newNetwork(b.shape, states, true)
		b.learners[states] = n
	}
	copy(n.dOutputs, dOutputs)
	n.run(b.parts[nn.Online], paint(b.batch.Cells, b.batch.States))
	for i, t := range b.shape.Tensors() {
		copy(t.Of(b.gradient), floats(n.gradients[i]))
	}
}

// SyncTarget implements nn.Backend.
func (b *Backend) SyncTarget() { copy(b.parts[nn.Target], b.parts[nn.Online]) }

// Export implements nn.Backend.
func (b *Backend) Export(part nn.Part, to []float32) { copy(to, b.parts[part]) }

// Import implements nn.Backend.
func (b *Backend) Import(part nn.Part, from []float32) { copy(b.parts[part], from) }
