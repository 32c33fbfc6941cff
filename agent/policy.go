package agent

import (
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/backends"
	"github.com/breakout/breakout/internal/sys/pool"
)

// Policies returns n policies that share one copy of the weights, one for each goroutine that
// plays. The backend is "fast" or "gorgonia"; empty means "fast".
func (m *Model) Policies(n int, backend string) ([]*Policy, error) {
	b, err := backends.New(backend, m.file.Shape, pool.New(1))
	if err != nil {
		return nil, err
	}
	b.Import(nn.Online, m.file.Weights)
	var policies []*Policy
	for range n {
		policies = append(policies, newPolicy(b, m.file.Shape))
	}
	return policies, nil
}

// Policy plays greedily.
type Policy struct {
	actor      nn.Actor
	head       nn.Head
	outputs, q []float32
}

func newPolicy(backend nn.Backend, shape nn.Shape) *Policy {
	return &Policy{actor: backend.NewActor(), head: shape.NewHead(), outputs: make([]float32, shape.Outputs()), q: make([]float32, shape.Actions)}
}

// Best returns the action with the highest Q-value, the first of equals, and every action's Q-value.
// The next call overwrites the values.
func (p *Policy) Best(observation *env.Observation) (action int, q []float32) {
	p.actor.Outputs(observation, p.outputs)
	return nn.Greedy(p.head, p.outputs, p.q), p.q
}
