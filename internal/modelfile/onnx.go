package modelfile

import (
	"fmt"
	"io"
	"strings"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
)

// The names of an ONNX file's input and output.
const (
	onnxInput  = "frames"
	onnxOutput = "q"
)

// WriteONNX writes the network as a graph from uint8 frames, [N, 4, 84, 84], to Q-values, [N, actions].
func (m Model) WriteONNX(w io.Writer) error {
	g := &onnxGraph{last: onnxInput}
	g.then("Cast", nil, intAttribute("to", onnxFloat))
	g.then("Div", []string{g.floats("white", nil, []float32{255})})

	var layers [][]string // the names of each one's weight, and of its bias if it has one
	for _, t := range m.Shape.Tensors() {
		if !t.IsBias() {
			layers = append(layers, nil)
		}
		layers[len(layers)-1] = append(layers[len(layers)-1], g.floats(t.Name, t.Dims, t.Of(m.Weights)))
	}
	for i, conv := range nn.Encoder {
		g.then("Conv", layers[i], intsAttribute("kernel_shape", conv.Kernel, conv.Kernel), intsAttribute("strides", conv.Stride, conv.Stride))
		g.then("Relu", nil)
	}
	g.then("Flatten", nil)
	if m.Shape.HasOutputLayer() {
		g.outputLayers(layers[convLayers:])
		g.readOut(m.Shape)
	} else {
		g.paperHead(m.Shape, layers[convLayers:])
	}

	metadata := [][2]string{{"game", m.Game}, {"head", m.Shape.Head}}
	if text := m.frameSkipText(); text != "" {
		metadata = append(metadata, [2]string{frameSkipKey, text})
	}
	_, err := w.Write(g.model(
		describeValue(onnxInput, onnxUint8, nn.History, env.Side, env.Side), describeValue(onnxOutput, onnxFloat, m.Shape.Actions),
		metadata,
	))
	return err
}

func (g *onnxGraph) dense(tensors []string) { g.then("Gemm", tensors, intAttribute("transB", 1)) }

func (g *onnxGraph) outputLayers(layers [][]string) {
	for i, layer := range layers {
		if i > 0 {
			g.then("Relu", nil)
		}
		g.dense(layer)
	}
}

// readOut turns raw outputs into Q-values.
func (g *onnxGraph) readOut(shape nn.Shape) {
	head := shape.NewHead()
	distribution, ok := head.(nn.Distribution)
	if !ok {
		g.linearMap("values", shape.Actions, head.Outputs(), head.Values)
		return
	}
	returns := distribution.Returns()
	g.linearMap("logits", shape.Actions*len(returns), head.Outputs(), func(outputs, logits []float32) {
		for action := range shape.Actions {
			copy(logits[action*len(returns):], distribution.Logits(outputs, action))
		}
	})
	g.reshape(-1, shape.Actions, len(returns))
	g.then("Softmax", nil, intAttribute("axis", 2))
	g.then("MatMul", []string{g.floats("returns", []int{len(returns)}, returns)})
}

// linearMap adds the matrix of a linear function, which is made of its answers to each input alone.
func (g *onnxGraph) linearMap(name string, rows, columns int, function func(inputs, answers []float32)) {
	matrix, alone, answers := make([]float32, rows*columns), make([]float32, columns), make([]float32, rows)
	for column := range columns {
		alone[column] = 1
		function(alone, answers)
		for row, answer := range answers {
			matrix[row*columns+column] = answer
		}
		alone[column] = 0
	}
	g.dense([]string{g.floats(name, []int{rows, columns}, matrix)})
}

// paperHead gives each action's units a row of their own, since the later layers are shared.
func (g *onnxGraph) paperHead(shape nn.Shape, layers [][]string) {
	for i, layer := range layers {
		g.dense(layer)
		g.then("Relu", nil)
		if i == 0 {
			g.reshape(-1, shape.Width)
		}
	}
	g.reshape(-1, shape.Actions, shape.Width)
	g.then("ReduceMean", nil, intsAttribute("axes", 2), intAttribute("keepdims", 0))
}

func (g *onnxGraph) reshape(dims ...int) {
	name := "shape" + strings.ReplaceAll(fmt.Sprint(dims), " ", ",")
	g.then("Reshape", []string{g.integers(name, dims)})
}
