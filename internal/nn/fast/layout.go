package fast

import (
	"slices"

	"github.com/breakout/breakout/internal/cell"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
)

const (
	convolutions = len(nn.Encoder)
	bulkLevel    = convolutions

	cellPixels    = cell.Side * cell.Side
	featurePlaces = nn.FeatureSide * nn.FeatureSide

	noBias = -1 // as an offset
)

// A layer computes a row's sums as bias + Σ over taps of (input vector × the tap's block).
// Its outputs are cut into chunks, so that one block fits the first-level cache. The last chunk
// is padded with zero weights, which get no gradient and so stay zero.
type layer struct {
	taps      int // input vectors in a row
	channels  int // length of an input vector
	width     int // outputs in a chunk
	chunks    int
	sweepTaps int // taps whose products are summed in one sweep over the rows
	// prefetchAhead is how many floats on the weights lie that the same inputs need next. It is 0
	// for a layer that stays in the cache.
	prefetchAhead int

	weightAt int // offset of chunks × taps × channels × width
	biasAt   int // offset of chunks × width, or noBias

	torch torchLayer
}

func (l *layer) blockSize() int { return l.channels * l.width }

func (l *layer) blockAt(chunk, tap int) int { return l.weightAt + (chunk*l.taps+tap)*l.blockSize() }

// block returns channels × width floats of a weight-sized array.
func (l *layer) block(flat []float32, chunk, tap int) []float32 {
	return flat[l.blockAt(chunk, tap):][:l.blockSize()]
}

// weights returns all the layer's blocks of a weight-sized array.
func (l *layer) weights(flat []float32) []float32 {
	return flat[l.weightAt:][:l.chunks*l.taps*l.blockSize()]
}

var zeroBias [kernel.Wide]float32

func (l *layer) bias(flat []float32, chunk int) []float32 {
	if l.biasAt == noBias {
		return zeroBias[:]
	}
	return flat[l.biasAt+chunk*l.width:]
}

// A layout places every layer in one flat array. The bulk layer's weights come last, because their
// gradient is never stored.
type layout struct {
	shape    nn.Shape
	outputs  int // for one state
	conv     [convolutions]*layer
	branches []*layer
	later    []*layer // the head's layers after the bulk layer

	gradientSize, size int
}

func chunksOf(outputs int) int { return (outputs + kernel.Wide - 1) / kernel.Wide }

func newLayout(shape nn.Shape) *layout {
	n := &layout{shape: shape, outputs: shape.Outputs()}
	torch := torchLayers(shape)
	n.conv[0] = firstConvolution(torch[0])
	for i := 1; i < convolutions; i++ {
		n.conv[i] = convolution(nn.Encoder[i], torch[i])
	}
	for branch := range shape.Branches() {
		n.branches = append(n.branches, bulkBranch(shape.Width, branch, torch[bulkLevel]))
	}
	for _, t := range torch[bulkLevel+1:] {
		n.later = append(n.later, laterLayer(t))
	}
	n.assignOffsets()
	return n
}

// firstConvolution reads cells: its 8×8 pixels are 2×2 cells in each frame. A tap counts the
// frames fastest, as the grid of cells does.
func firstConvolution(t torchLayer) *layer {
	conv := nn.Encoder[0]
	cellsAcross := conv.Kernel / cell.Side
	t.input = func(tap, pixel int) int {
		frame, corner := tap%nn.History, tap/nn.History
		y := corner/cellsAcross*cell.Side + pixel/cell.Side
		x := corner%cellsAcross*cell.Side + pixel%cell.Side
		return (frame*conv.Kernel+y)*conv.Kernel + x
	}
	return &layer{taps: cellsAcross * cellsAcross * nn.History, channels: cellPixels, width: conv.Out, chunks: 1, sweepTaps: nn.History, torch: t}
}

func convolution(conv nn.Conv, t torchLayer) *layer {
	taps := conv.Kernel * conv.Kernel
	t.input = func(tap, channel int) int { return channel*taps + tap }
	return &layer{taps: taps, channels: conv.In, width: conv.Out, chunks: 1, sweepTaps: conv.Kernel, torch: t}
}

func bulkBranch(units, branch int, t torchLayer) *layer {
	t.outputs = units
	t.weightAt += branch * units * nn.Features
	t.input = func(place, channel int) int { return channel*featurePlaces + place }
	l := &layer{taps: featurePlaces, channels: kernel.Wide, width: kernel.Wide, chunks: chunksOf(units), sweepTaps: nn.FeatureSide, torch: t}
	l.prefetchAhead = l.taps * l.blockSize() // the same tap of the next chunk
	return l
}

// laterLayer has a tap for each chunk of the layer below.
func laterLayer(t torchLayer) *layer {
	taps := chunksOf(t.inputs)
	t.input = func(tap, channel int) int { return tap*kernel.Wide + channel }
	return &layer{taps: taps, channels: kernel.Wide, width: kernel.Wide, chunks: chunksOf(t.outputs), sweepTaps: taps, torch: t}
}

func (n *layout) layers() []*layer { return slices.Concat(n.conv[:], n.later, n.branches) }

func (n *layout) assignOffsets() {
	for _, l := range n.layers() {
		l.biasAt = noBias
		if l.torch.biasAt != noBias {
			l.biasAt = n.size
			n.size += l.chunks * l.width
		}
	}
	for _, l := range n.layers() {
		l.weightAt = n.size
		n.size += l.chunks * l.taps * l.blockSize()
	}
	n.gradientSize = n.branches[0].weightAt
}
