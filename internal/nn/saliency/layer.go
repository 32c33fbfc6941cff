package saliency

import (
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
)

var blas gonum.Implementation

// A layer applies one matrix to each of several windows of its input. That covers a convolution, a
// dense layer, and the layers that the paper's head shares between actions.
type layer struct {
	weights, biases []float32 // units × window, and units or none
	units           int
	windows         [][]int32 // the places in the input that each window reads
	unitsFirst      bool      // the output is units × windows, as a convolution's is
	linear          bool      // no ReLU follows
	window          []float32 // room for one
}

func newLayers(shape nn.Shape, weights []float32) (layers []*layer) {
	side := env.Side
	for _, t := range shape.Tensors() {
		if t.IsBias() {
			layers[len(layers)-1].biases = t.Of(weights)
			continue
		}
		l := &layer{weights: t.Of(weights), units: t.Dims[0], window: make([]float32, t.Size()/t.Dims[0])}
		switch i := len(layers); {
		case i < len(nn.Encoder):
			l.unitsFirst = true
			l.windows, side = convWindows(nn.Encoder[i], side)
		case i == len(nn.Encoder):
			l.windows = denseWindows(1, len(l.window))
		default:
			l.windows = denseWindows(shape.Branches(), len(l.window))
		}
		layers = append(layers, l)
	}
	layers[len(layers)-1].linear = shape.HasOutputLayer()
	return layers
}

func convWindows(conv nn.Conv, side int) (windows [][]int32, outSide int) {
	outSide = (side-conv.Kernel)/conv.Stride + 1
	for place := range outSide * outSide {
		top, left := place/outSide*conv.Stride, place%outSide*conv.Stride
		var window []int32
		for channel := range conv.In {
			for pixel := range conv.Kernel * conv.Kernel {
				y, x := top+pixel/conv.Kernel, left+pixel%conv.Kernel
				window = append(window, int32((channel*side+y)*side+x))
			}
		}
		windows = append(windows, window)
	}
	return windows, outSide
}

func denseWindows(count, size int) [][]int32 {
	windows := make([][]int32, count)
	for place := range count * size {
		windows[place/size] = append(windows[place/size], int32(place))
	}
	return windows
}

func (l *layer) place(window, unit int) int {
	if l.unitsFirst {
		return unit*len(l.windows) + window
	}
	return window*l.units + unit
}

func (l *layer) row(unit int) []float32 { return l.weights[unit*len(l.window):][:len(l.window)] }

func (l *layer) forward(in, out []float32) {
	for w, places := range l.windows {
		for i, place := range places {
			l.window[i] = in[place]
		}
		for unit := range l.units {
			sum := blas.Sdot(len(l.window), l.row(unit), 1, l.window, 1)
			if l.biases != nil {
				sum += l.biases[unit]
			}
			if !l.linear {
				sum = max(sum, 0)
			}
			out[l.place(w, unit)] = sum
		}
	}
}

// backward turns the gradients by the layer's output into those by its input.
func (l *layer) backward(out, byOut, byIn []float32) {
	clear(byIn)
	for w, places := range l.windows {
		clear(l.window)
		for unit := range l.units {
			if at := l.place(w, unit); l.linear || out[at] > 0 {
				blas.Saxpy(len(l.window), byOut[at], l.row(unit), 1, l.window, 1)
			}
		}
		for i, place := range places {
			byIn[place] += l.window[i]
		}
	}
}
