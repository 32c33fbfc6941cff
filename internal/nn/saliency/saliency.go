// Package saliency finds where in an observation the best action's advantage comes from.
//
// The method is gradient × input (Shrikumar et al., 2016), applied to the advantage as in Wang et al.
// (2016): each pixel times the advantage's gradient by that pixel. In a network of ReLUs these shares,
// with those of the biases, add up to the advantage; under a softmax, only to first order.
package saliency

import (
	"slices"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
)

// Method names the method for people.
const Method = "gradient × input"

// Shares are each place's part in the advantage, row by row, summed over the observation's frames.
type Shares [env.Side * env.Side]float32

// An Explainer works on one network. It belongs to one goroutine.
type Explainer struct {
	shape  nn.Shape
	head   nn.Head
	layers []*layer
	// values[i] is the input of layer i, and gradients[i] the advantage's gradient by it. The last of each is
	// for the last layer's output.
	values, gradients [][]float32
}

// New takes weights in the layout of Shape.Tensors.
func New(shape nn.Shape, weights []float32) *Explainer {
	e := &Explainer{shape: shape, head: shape.NewHead(), layers: newLayers(shape, weights)}
	size := nn.History * len(Shares{})
	for _, l := range e.layers {
		e.values = append(e.values, make([]float32, size))
		e.gradients = append(e.gradients, make([]float32, size))
		size = len(l.windows) * l.units
	}
	e.values = append(e.values, make([]float32, size))
	e.gradients = append(e.gradients, make([]float32, size))
	return e
}

// Explain returns the shares of the best action's Q-value less the mean Q-value.
func (e *Explainer) Explain(observation *env.Observation) *Shares {
	pixels := e.values[0]
	for f := range observation {
		for i, grey := range &observation[f] {
			pixels[f*len(Shares{})+i] = float32(grey) / 255
		}
	}
	for i, l := range e.layers {
		l.forward(e.values[i], e.values[i+1])
	}
	e.gradientByLastLayer(e.values[len(e.layers)], e.gradients[len(e.layers)])
	for i, layer := range slices.Backward(e.layers) {
		layer.backward(e.values[i+1], e.gradients[i+1], e.gradients[i])
	}
	shares := new(Shares)
	for i, pixel := range pixels {
		shares[i%len(shares)] += pixel * e.gradients[0][i]
	}
	return shares
}

func (e *Explainer) gradientByLastLayer(last, gradients []float32) {
	if e.shape.HasOutputLayer() {
		copy(gradients, e.gradientByOutputs(last))
		return
	}
	// Each output of the paper's head is the mean of one action's units.
	width := e.shape.Width
	outputs := make([]float32, e.shape.Actions)
	for i, unit := range last {
		outputs[i/width] += unit / float32(width)
	}
	byOutputs := e.gradientByOutputs(outputs)
	for i := range gradients {
		gradients[i] = byOutputs[i/width] / float32(width)
	}
}

// gradientByOutputs takes central differences, so that it needs nothing of a head but its values.
func (e *Explainer) gradientByOutputs(outputs []float32) []float32 {
	const nudge = 1.0 / 16
	actions := e.shape.Actions
	best := nn.Greedy(e.head, outputs, make([]float32, actions))
	advantage := func() float64 {
		var sum float64
		for action := range actions {
			sum += float64(e.head.Value(outputs, action))
		}
		return float64(e.head.Value(outputs, best)) - sum/float64(actions)
	}
	gradients := make([]float32, len(outputs))
	for i, output := range outputs {
		outputs[i] = output + nudge
		above := advantage()
		outputs[i] = output - nudge
		below := advantage()
		outputs[i] = output
		gradients[i] = float32((above - below) / (2 * nudge))
	}
	return gradients
}
