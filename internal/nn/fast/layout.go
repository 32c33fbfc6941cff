package fast

import (
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
)

// A layer computes a row as bias + Σ over taps of (input vector × the tap's block of weights).
// Its outputs are cut into chunks, so that one block fits the first-level cache. The last chunk
// is padded with zero weights, which get no gradient and so stay zero.
type layer struct {
	taps     int // input vectors in a row
	channels int // length of an input vector
	width    int // outputs in a chunk
	chunks   int
	fan      int // taps whose products are summed in one sweep over the rows
	ahead    int // how far on the weights are that will be needed for the same inputs; 0 if cached

	weightAt, biasAt int // in the flat arrays; biasAt is -1 when there is no bias

	// Where the same numbers are in PyTorch's layout.
	outputs, inputs      int
	torchAt, torchBiasAt int
	torchInput           func(tap, channel int) int
}

func (l *layer) blockSize() int { return l.channels * l.width }

func (l *layer) blockAt(chunk, tap int) int { return l.weightAt + (chunk*l.taps+tap)*l.blockSize() }

func (l *layer) block(flat []float32, chunk, tap int) []float32 {
	return flat[l.blockAt(chunk, tap):][:l.blockSize()]
}

var noBias [kernel.Wide]float32

func (l *layer) bias(flat []float32, chunk int) []float32 {
	if l.biasAt < 0 {
		return noBias[:]
	}
	return flat[l.biasAt+chunk*l.width:]
}

// A layout places every layer in one flat array. The wide layers come last: their gradient is
// never stored, so the gradient array covers only the first `stored` floats.
type layout struct {
	shape nn.Shape
	conv  [3]*layer
	wide  []*layer // the first head layer, one for each block
	deep  []*layer // the later head layers

	stored, size int
}

const (
	cellPixels    = kernel.CellSide * kernel.CellSide
	featurePlaces = nn.Features / kernel.Wide
)

func chunksOf(n int) int { return (n + kernel.Wide - 1) / kernel.Wide }

func newLayout(shape nn.Shape) *layout {
	n := &layout{shape: shape}
	tensors := shape.Tensors()
	next := func() *layer {
		t := tensors[0]
		tensors = tensors[1:]
		l := &layer{
			outputs: t.Dims[0], inputs: t.Size() / t.Dims[0], torchAt: t.Offset, torchBiasAt: -1,
			channels: kernel.Wide, width: kernel.Wide, chunks: chunksOf(t.Dims[0]),
		}
		if len(tensors) > 0 && len(tensors[0].Dims) == 1 {
			l.torchBiasAt, tensors = tensors[0].Offset, tensors[1:]
		}
		return l
	}

	for i, c := range nn.Front {
		l := next()
		l.taps, l.channels, l.width, l.fan = c.Kernel*c.Kernel, c.In, c.Out, c.Kernel
		l.torchInput = func(tap, channel int) int { return channel*l.taps + tap }
		n.conv[i] = l
	}
	// The first convolution reads cells: 2×2 of them in each of four frames.
	first := n.conv[0]
	first.taps, first.channels, first.fan = 4*nn.History, cellPixels, 4
	first.torchInput = func(tap, pixel int) int {
		const side = kernel.CellSide
		frame, cell := tap%nn.History, tap/nn.History
		y, x := cell/2*side+pixel/side, cell%2*side+pixel%side
		return (frame*2*side+y)*2*side + x
	}

	wide := next()
	wide.outputs, wide.chunks, wide.taps, wide.fan = shape.Width, chunksOf(shape.Width), featurePlaces, 7
	wide.ahead = wide.taps * wide.blockSize()
	wide.torchInput = func(place, channel int) int { return channel*featurePlaces + place }
	for range shape.Blocks() {
		block := *wide
		n.wide = append(n.wide, &block)
		wide.torchAt += shape.Width * nn.Features
	}
	for len(tensors) > 0 {
		l := next()
		l.taps, l.fan = chunksOf(l.inputs), chunksOf(l.inputs)
		l.torchInput = func(tap, channel int) int { return tap*kernel.Wide + channel }
		n.deep = append(n.deep, l)
	}
	n.place()
	return n
}

func (n *layout) layers() []*layer { return append(append(n.conv[:], n.deep...), n.wide...) }

func (n *layout) place() {
	for _, l := range n.layers() {
		l.biasAt = -1
		if l.torchBiasAt >= 0 {
			l.biasAt = n.size
			n.size += l.chunks * l.width
		}
	}
	for _, l := range n.layers() {
		l.weightAt = n.size
		n.size += l.chunks * l.taps * l.blockSize()
	}
	n.stored = n.wide[0].weightAt
}

// convert copies between our layout and PyTorch's.
func (n *layout) convert(ours, torch []float32, export bool) {
	move := func(our, their int) {
		if export {
			torch[their] = ours[our]
		} else {
			ours[our] = torch[their]
		}
	}
	for _, l := range n.layers() {
		for chunk := range l.chunks {
			columns := min(l.width, l.outputs-chunk*l.width)
			for channel := range l.channels {
				for tap := range l.taps {
					input := l.torchInput(tap, channel)
					if input >= l.inputs {
						continue
					}
					our, their := l.blockAt(chunk, tap)+channel*l.width, l.torchAt+chunk*l.width*l.inputs+input
					for column := range columns {
						move(our+column, their+column*l.inputs)
					}
				}
			}
		}
		if l.biasAt >= 0 {
			for output := range l.outputs {
				move(l.biasAt+output, l.torchBiasAt+output)
			}
		}
	}
}
