package onnx

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
)

// A Policy plays a network on one goroutine. It is an eval.ScreenPolicy.
type Policy struct {
	network         *Network
	inputs, outputs []ort.Value
	lay             func(frames [][]byte) // into the input
	q               []float32
}

// Policies returns n policies that share the weights.
func (n *Network) Policies(count int) (policies []*Policy, err error) {
	for range count {
		p, err := n.newPolicy()
		if err != nil {
			return nil, err
		}
		if p.q, p.outputs, err = newTensor[float32](p, n.outputShape); err != nil {
			return nil, err
		}
		policies = append(policies, p)
	}
	return policies, nil
}

func (n *Network) newPolicy() (*Policy, error) {
	p := &Policy{network: n}
	if n.float {
		return p, bindInput(p, func(grey int) float32 { return float32(grey) / (255 / n.white) })
	}
	return p, bindInput(p, func(grey int) uint8 { return uint8(grey) })
}

func bindInput[T uint8 | float32](p *Policy, brightness func(grey int) T) error {
	var table [256]T
	for grey := range table {
		table[grey] = brightness(grey)
	}
	tensor, values, err := newTensor[T](p, p.network.shape)
	in := p.network.input
	p.inputs, p.lay = values, func(frames [][]byte) { lay(in, tensor, frames, &table) }
	return err
}

// newTensor lasts as long as its policy.
func newTensor[T uint8 | float32](owner *Policy, shape ort.Shape) ([]T, []ort.Value, error) {
	tensor, err := ort.NewEmptyTensor[T](shape)
	if err != nil {
		return nil, nil, err
	}
	runtime.AddCleanup(owner, func(tensor *ort.Tensor[T]) { _ = tensor.Destroy() }, tensor)
	return tensor.GetData(), []ort.Value{tensor}, nil
}

// NeedsScreens implements eval.ScreenPolicy.
func (p *Policy) NeedsScreens() bool { return !p.network.shrunk() }

// Choose implements eval.ScreenPolicy.
func (p *Policy) Choose(observation *env.Observation, screens *env.Screens) (action int, q []float32, err error) {
	if p.NeedsScreens() {
		p.lay(screens[:])
	} else {
		p.lay([][]byte{observation[0][:], observation[1][:], observation[2][:], observation[3][:]})
	}
	if err := p.network.session.Run(p.inputs, p.outputs); err != nil {
		return 0, nil, fmt.Errorf("ONNX Runtime failed on a state of the game: %w", err)
	}
	if !nn.Finite(p.q) {
		return 0, nil, errors.New("the network's outputs are not finite: check the scale of its pixels, and the export")
	}
	return slices.Index(p.q, slices.Max(p.q)), p.q, nil
}

// Best only makes it an eval.Policy. A Player calls Choose.
func (p *Policy) Best(observation *env.Observation) (action int, q []float32) {
	action, q, _ = p.Choose(observation, new(env.Screens))
	return action, q
}
