package agent

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strconv"
	"strings"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/modelfile"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/fast/pool"
	"github.com/breakout/breakout/internal/sys/infile"
	"github.com/breakout/breakout/internal/sys/outfile"
)

const (
	modelKind     = "breakout-model/"
	modelFormat   = modelKind + "1"
	maxModelBytes = 320 << 20 // above the largest network that Settings allow
)

var errNotFinite = errors.New("some weights are not finite: training diverged, so lower learning_rate and train again")

// Model is a trained network: all that is needed to play. It never changes.
type Model struct {
	game    string
	shape   nn.Shape
	weights []float32
}

// Game names the game that the model was trained on.
func (m *Model) Game() string { return m.game }

// Actions is the number of actions that the model chooses from.
func (m *Model) Actions() int { return m.shape.Actions }

// Save writes the model as a safetensors file. A reader sees the old file or the whole new one.
func (m *Model) Save(path string) error {
	if !nn.Finite(m.weights) {
		return errNotFinite
	}
	metadata := map[string]string{
		"format": modelFormat, "game": m.game, "head": m.shape.Head, "crc32": m.checksum(),
		"actions": strconv.Itoa(m.shape.Actions), "head_layers": strconv.Itoa(m.shape.Layers), "head_width": strconv.Itoa(m.shape.Width),
	}
	return outfile.Write(path, func(w io.Writer) error { return modelfile.Write(w, metadata, m.shape.Tensors(), m.weights) })
}

func (m *Model) checksum() string {
	sum := crc32.NewIEEE()
	_ = modelfile.WriteFloats(sum, m.weights) // a hash never fails
	return fmt.Sprintf("%08x", sum.Sum32())
}

// LoadModel reads a file that Save wrote.
func LoadModel(path string) (*Model, error) {
	file, size, err := infile.Open(path, "model", maxModelBytes)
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
	const cure = "use an intact model.safetensors from a run folder"
	file, err := modelfile.Open(r, size)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, cure)
	}
	meta := file.Metadata
	switch format := meta["format"]; {
	case !strings.HasPrefix(format, modelKind) || meta["game"] == "":
		return nil, fmt.Errorf("it is another program's safetensors file, without our format and game; %s", cure)
	case format != modelFormat:
		return nil, fmt.Errorf("its format is %.40q, and this build reads %s; upgrade breakout", format, modelFormat)
	}
	number := func(key string) int {
		n, _ := strconv.Atoi(meta[key]) // Validate refuses the 0
		return n
	}
	m := &Model{game: meta["game"], shape: nn.Shape{
		Head: meta["head"], Actions: number("actions"), Layers: number("head_layers"), Width: number("head_width"),
	}}
	if err := m.shape.Validate(); err != nil {
		return nil, fmt.Errorf("its metadata is damaged: %w", err)
	}
	if m.weights, err = file.Read(m.shape.Tensors()); err != nil {
		return nil, fmt.Errorf("%w; %s", err, cure)
	}
	if !nn.Finite(m.weights) {
		return nil, errNotFinite
	}
	if sum, ok := meta["crc32"]; ok && sum != m.checksum() {
		return nil, errors.New("it is corrupt: the weights do not match their checksum; copy it again, or drop crc32 from the metadata if you changed them on purpose")
	}
	return m, nil
}

// Policies returns n policies that share one copy of the weights, one for each goroutine that
// plays. The backend is "fast" or "gorgonia"; empty means "fast".
func (m *Model) Policies(n int, backend string) ([]*Policy, error) {
	b, err := newBackend(backend, m.shape, pool.New(1))
	if err != nil {
		return nil, err
	}
	b.Import(nn.Online, m.weights)
	var policies []*Policy
	for range n {
		policies = append(policies, &Policy{b.NewActor(), make([]float32, m.shape.Actions)})
	}
	return policies, nil
}

// Policy plays greedily.
type Policy struct {
	actor nn.Actor
	q     []float32
}

// Best returns the action with the highest Q-value, and every action's Q-value. The next call
// overwrites the values.
func (p *Policy) Best(observation *env.Observation) (action int, q []float32) {
	p.actor.Values(nn.State{&observation[0], &observation[1], &observation[2], &observation[3]}, p.q)
	return argmax(p.q), p.q
}
