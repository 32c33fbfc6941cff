// Package nn describes the Q-network: its shape, its weights as one flat slice in PyTorch's
// layout, and the interface that a backend implements.
package nn

import (
	"fmt"
	"math"
)

// The network's input, and the size of what the convolutions make of it.
const (
	Side     = 84
	History  = 4
	Features = 64 * 7 * 7
)

// Frame is one grey picture.
type Frame = [Side * Side]byte

// State is the network's input, oldest frame first.
type State [History]*Frame

// Conv is a convolution with a bias and a ReLU.
type Conv struct{ In, Out, Kernel, Stride int }

// Front is the convolutional front.
var Front = [3]Conv{{History, 32, 8, 4}, {32, 64, 4, 2}, {64, 64, 3, 1}}

// The kinds of head.
const (
	// PaperHead is equation (41): ReLU layers without biases on onehot(a) ⊗ f(s), and Q is the
	// mean of the last one.
	PaperHead = "paper"
	// LinearHead is ReLU layers with biases, then a linear layer with one output per action.
	LinearHead = "linear"
	// DuellingHead is LinearHead with a last output for the state's value. Q is that value, plus
	// the action's output, less the mean of the actions' outputs.
	DuellingHead = "duelling"
)

// Limits on a Shape.
const (
	MaxActions = 18
	MaxLayers  = 8
	MaxWidth   = 1024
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
	case s.Head != PaperHead && s.Head != LinearHead && s.Head != DuellingHead:
		return fmt.Errorf("head is %q: use %q, %q or %q", s.Head, PaperHead, LinearHead, DuellingHead)
	case s.Actions < 1 || s.Actions > MaxActions:
		return fmt.Errorf("%d actions: a game has 1 to %d", s.Actions, MaxActions)
	case s.Layers < 1 || s.Layers > MaxLayers:
		return fmt.Errorf("%d head layers: use 1 to %d", s.Layers, MaxLayers)
	case s.Width < 1 || s.Width > MaxWidth:
		return fmt.Errorf("a head %d units wide: use 1 to %d", s.Width, MaxWidth)
	}
	return nil
}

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

// Of returns the tensor's part of the flat weights.
func (t Tensor) Of(weights []float32) []float32 { return weights[t.Offset:][:t.Size()] }

// Tensors lists the tensors from input to output, each bias after its weight.
func (s Shape) Tensors() []Tensor {
	var tensors []Tensor
	offset := 0
	add := func(name string, dims ...int) {
		t := Tensor{name, dims, offset}
		tensors, offset = append(tensors, t), offset+t.Size()
	}
	for i, c := range Front {
		add(fmt.Sprintf("conv%d.weight", i+1), c.Out, c.In, c.Kernel, c.Kernel)
		add(fmt.Sprintf("conv%d.bias", i+1), c.Out)
	}
	dense := func(layer, out, in int) {
		add(fmt.Sprintf("head.%d.weight", layer), out, in)
		if s.Head != PaperHead {
			add(fmt.Sprintf("head.%d.bias", layer), out)
		}
	}
	dense(1, s.Blocks()*s.Width, Features)
	for layer := 2; layer <= s.Layers; layer++ {
		dense(layer, s.Width, s.Width)
	}
	switch s.Head {
	case LinearHead:
		dense(s.Layers+1, s.Actions, s.Width)
	case DuellingHead:
		dense(s.Layers+1, s.Actions+1, s.Width)
	}
	return tensors
}

// Blocks is the number of Width × Features blocks in the first head layer.
func (s Shape) Blocks() int {
	if s.Head == PaperHead {
		return s.Actions
	}
	return 1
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
