package graph

import (
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
)

// network is the expression graph for one batch size. The shape is validated before it is built,
// so an error from Gorgonia is a bug here, and panics.
type network struct {
	graph            *G.ExprGraph
	machine          G.VM
	pixels, dOutputs []float32 // behind the graph's inputs

	outputs, features G.Value
	gradients         []G.Value // by tensor
}

func newNetwork(shape nn.Shape, weights []float32, batch int, withGradients bool) *network {
	n := &network{
		graph: G.NewGraph(), pixels: make([]float32, batch*nn.History*env.Side*env.Side), dOutputs: make([]float32, batch*shape.Outputs()),
	}
	var all G.Nodes
	for _, t := range shape.Tensors() {
		all = append(all, n.input(t.Name, t.Of(weights), t.Dims...))
	}

	x := n.input("pixels", n.pixels, batch, nn.History, env.Side, env.Side)
	rest := all
	for _, c := range nn.Encoder {
		x = G.Must(G.Conv2d(x, rest[0], tensor.Shape{c.Kernel, c.Kernel}, []int{0, 0}, []int{c.Stride, c.Stride}, []int{1, 1}))
		x = relu(G.Must(G.BroadcastAdd(x, reshape(rest[1], 1, c.Out, 1, 1), nil, []byte{0, 2, 3})))
		rest = rest[2:]
	}
	x = reshape(x, batch, nn.Features)
	G.Read(x, &n.features)
	var outputs *G.Node
	if shape.HasOutputLayer() {
		outputs = outputLayer(x, rest)
	} else {
		outputs = meanOfUnits(x, rest, shape)
	}
	G.Read(outputs, &n.outputs)

	if withGradients {
		// The gradient of Σ dOutputs·outputs is the chain rule applied to dOutputs.
		cost := G.Must(G.Sum(G.Must(G.HadamardProd(outputs, n.input("dOutputs", n.dOutputs, outputs.Shape()...)))))
		gradients, err := G.Grad(cost, all...)
		must(err)
		n.gradients = make([]G.Value, len(all))
		for i, gradient := range gradients {
			G.Read(gradient, &n.gradients[i])
		}
	}
	n.machine = G.NewTapeMachine(n.graph)
	return n
}

// meanOfUnits is equation (41) for every action at once.
func meanOfUnits(x *G.Node, weights G.Nodes, shape nn.Shape) *G.Node {
	rows := x.Shape()[0] * shape.Actions
	for _, w := range weights {
		x = reshape(relu(dense(x, w)), rows, shape.Width)
	}
	return G.Must(G.Mean(x, 1))
}

// outputLayer is ReLU layers with biases, and then a linear one.
func outputLayer(x *G.Node, weights G.Nodes) *G.Node {
	for ; len(weights) > 0; weights = weights[2:] {
		bias := reshape(weights[1], 1, weights[1].Shape().TotalSize())
		x = G.Must(G.BroadcastAdd(dense(x, weights[0]), bias, nil, []byte{0}))
		if len(weights) > 2 {
			x = relu(x)
		}
	}
	return x
}

// dense is x·wᵀ. Only the batched product can leave the transposing to BLAS, which needs no copy of w.
func dense(x, w *G.Node) *G.Node {
	rows, in, out := x.Shape()[0], w.Shape()[1], w.Shape()[0]
	return reshape(G.Must(G.BatchedMatMul(reshape(x, 1, rows, in), reshape(w, 1, out, in), false, true)), rows, out)
}

// relu has the derivative 0 at 0, as in PyTorch. Gorgonia's Rectify has 1 there, and a black patch
// with a zero bias lands exactly on 0.
func relu(x *G.Node) *G.Node {
	return G.Must(G.HadamardProd(x, G.Must(G.Gt(x, G.NewConstant(float32(0)), true))))
}

func reshape(x *G.Node, dims ...int) *G.Node { return G.Must(G.Reshape(x, dims)) }

func (n *network) input(name string, backing []float32, dims ...int) *G.Node {
	value := tensor.New(tensor.WithShape(dims...), tensor.WithBacking(backing))
	return G.NewTensor(n.graph, G.Float32, len(dims), G.WithName(name), G.WithShape(dims...), G.WithValue(value))
}

// run leaves the rows after the states as they were.
func (n *network) run(states []*env.Observation) {
	pixels := n.pixels[:0]
	for _, state := range states {
		for _, frame := range state {
			for _, grey := range frame {
				pixels = append(pixels, float32(grey)/255)
			}
		}
	}
	n.machine.Reset()
	must(n.machine.RunAll())
}

func floats(value G.Value) []float32 {
	if one, ok := value.Data().(float32); ok {
		return []float32{one}
	}
	return value.Data().([]float32)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
