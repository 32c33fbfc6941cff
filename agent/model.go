package agent

import (
	"fmt"
	"io"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/modelfile"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/backends"
	"github.com/breakout/breakout/internal/nn/fast/pool"
	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/sys/infile"
)

// Model is a trained network: all that is needed to play. It never changes.
type Model struct{ file modelfile.Model }

// Game names the game that the model was trained on.
func (m *Model) Game() string { return m.file.Game }

// Actions is the number of actions that the model chooses from.
func (m *Model) Actions() int { return m.file.Shape.Actions }

// Head gives the model's values of the settings Head, HeadLayers and HeadWidth.
func (m *Model) Head() (name string, layers, width int) {
	return m.file.Shape.Head, m.file.Shape.Layers, m.file.Shape.Width
}

// Save writes the model as a safetensors file. A reader sees the old file or the whole new one.
func (m *Model) Save(path string) error { return folder.WriteFile(path, m.Encode) }

// Encode writes the bytes that Save would.
func (m *Model) Encode(w io.Writer) error { return m.file.Write(w) }

// LoadModel reads a file that Save wrote.
func LoadModel(path string) (*Model, error) {
	file, size, err := infile.Open(path, "model", modelfile.MaxBytes)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m, err := ReadModel(file, size)
	if err != nil {
		return nil, fmt.Errorf("cannot load the model %s: %w", path, err)
	}
	return m, nil
}

// ReadModel is LoadModel for a file that is open, or in memory.
func ReadModel(r io.ReaderAt, size int64) (*Model, error) {
	file, err := modelfile.Read(r, size)
	if err != nil {
		return nil, err
	}
	return &Model{file}, nil
}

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
	for other := range p.q {
		p.q[other] = p.head.Value(p.outputs, other)
		if p.q[other] > p.q[action] {
			action = other
		}
	}
	return action, p.q
}
