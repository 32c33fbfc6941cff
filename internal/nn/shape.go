// Package nn describes the Q-network: its shape, its weights as one flat slice in PyTorch's
// layout, its heads, and the interface that a backend implements.
package nn

import (
	"fmt"
	"math"
	"strings"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/cell"
)

// The frames in the network's input, and the size of what the convolutions make of them.
const (
	History     = len(env.Observation{})
	FeatureSide = 7
	Features    = 64 * FeatureSide * FeatureSide
)

// State is the network's input, oldest frame first. Its ids count in its batch's Cells.
type State [History]*cell.Picture

// Conv is a convolution with a bias and a ReLU.
type Conv struct{ In, Out, Kernel, Stride int }

// Encoder is Nature DQN's convolutions, which turn a state into the features that the head takes.
var Encoder = [3]Conv{{History, 32, patchSide, 4}, {32, 64, 4, 2}, {64, 64, 3, 1}}

// PaperHead is equation (41): ReLU layers without biases on onehot(a) ⊗ f(s), and Q is the mean of
// the last one. Under every other head, ReLU layers with biases lead to a linear output layer.
const PaperHead = "paper"

// Limits on a Shape.
const (
	MaxActions = 18
	MaxLayers  = 8
	MaxWidth   = 4096 // for two streams of another library's network, side by side
	MaxSize    = 75 << 20
)

// Shape fixes the size of every tensor.
type Shape struct {
	Head    string
	Actions int
	Layers  int // the paper's L
	Width   int // the paper's K
}

// Validate reports a shape that is outside the limits.
func (s Shape) Validate() error {
	switch {
	case Heads[s.Head] == nil:
		return fmt.Errorf("head is %q: use one of %s", s.Head, strings.Join(HeadNames(), ", "))
	case s.Actions < 1 || s.Actions > MaxActions:
		return fmt.Errorf("%d actions: a game has 1 to %d", s.Actions, MaxActions)
	case s.Layers < 1 || s.Layers > MaxLayers:
		return fmt.Errorf("%d head layers: use 1 to %d", s.Layers, MaxLayers)
	case s.Width < 1 || s.Width > MaxWidth:
		return fmt.Errorf("a head %d units wide: use 1 to %d", s.Width, MaxWidth)
	case s.Size() > MaxSize:
		return fmt.Errorf("a network of %d weights: use up to %d", s.Size(), MaxSize)
	}
	return nil
}

// NewHead returns what gives the outputs their meaning.
func (s Shape) NewHead() Head { return Heads[s.Head](s.Actions) }

// Outputs is the number of raw outputs for one state.
func (s Shape) Outputs() int { return s.NewHead().Outputs() }

// HasOutputLayer reports whether the outputs come from a linear layer. Otherwise each is a mean of
// ReLU units, and cannot be negative.
func (s Shape) HasOutputLayer() bool { return s.Head != PaperHead }

// Tensor is a named part of the flat weights.
type Tensor struct {
	Name   string
	Dims   []int
	Offset int
}

// Size is the number of floats in the tensor.
func (t Tensor) Size() int {
	size := 1
	for _, d := range t.Dims {
		size *= d
	}
	return size
}

// IsBias tells a bias from a matrix of weights.
func (t Tensor) IsBias() bool { return len(t.Dims) == 1 }

// Of returns the tensor's part of the flat weights.
func (t Tensor) Of(weights []float32) []float32 { return weights[t.Offset:][:t.Size()] }

// EncoderTensors is how many of the Tensors are the convolutions'.
const EncoderTensors = 2 * len(Encoder)

// Tensors lists the tensors from input to output, each bias after its weight.
func (s Shape) Tensors() []Tensor {
	var tensors []Tensor
	offset := 0
	add := func(name string, dims ...int) {
		t := Tensor{name, dims, offset}
		tensors = append(tensors, t)
		offset += t.Size()
	}
	for i, c := range Encoder {
		add(fmt.Sprintf("conv%d.weight", i+1), c.Out, c.In, c.Kernel, c.Kernel)
		add(fmt.Sprintf("conv%d.bias", i+1), c.Out)
	}
	dense := func(layer, out, in int) {
		add(fmt.Sprintf("head.%d.weight", layer), out, in)
		if s.HasOutputLayer() {
			add(fmt.Sprintf("head.%d.bias", layer), out)
		}
	}
	dense(1, s.Branches()*s.Width, Features)
	for layer := 2; layer <= s.Layers; layer++ {
		dense(layer, s.Width, s.Width)
	}
	if s.HasOutputLayer() {
		dense(s.Layers+1, s.Outputs(), s.Width)
	}
	return tensors
}

// Branches is the number of Width × Features parts in the first head layer. The paper's head has one
// for each action, since its input is zero outside the action's own copy of the features.
func (s Shape) Branches() int {
	if s.HasOutputLayer() {
		return 1
	}
	return s.Actions
}

// Size is the number of weights.
func (s Shape) Size() int {
	tensors := s.Tensors()
	last := tensors[len(tensors)-1]
	return last.Offset + last.Size()
}

// Finite reports whether every value is a number.
func Finite(values []float32) bool {
	for _, v := range values {
		if !(v >= -math.MaxFloat32 && v <= math.MaxFloat32) {
			return false
		}
	}
	return true
}
