package fast

import "github.com/breakout/breakout/internal/nn"

// A torchLayer says where a layer's numbers are in PyTorch's layout.
type torchLayer struct {
	outputs, inputs int
	weightAt        int // offset of outputs × inputs
	biasAt          int // or noBias
	input           func(tap, channel int) int
}

// torchLayers pairs each weight tensor with its bias, and leaves input to the caller.
func torchLayers(shape nn.Shape) (layers []torchLayer) {
	for _, t := range shape.Tensors() {
		if t.IsBias() {
			layers[len(layers)-1].biasAt = t.Offset
			continue
		}
		layers = append(layers, torchLayer{outputs: t.Dims[0], inputs: t.Size() / t.Dims[0], weightAt: t.Offset, biasAt: noBias})
	}
	return layers
}

// A run is count floats that lie side by side in our layout, and stride apart in PyTorch's.
type run struct{ ours, theirs, count, stride int }

// runs yields every number of the network once. The padding is in none of them.
func (n *layout) runs(yield func(run) bool) {
	for _, l := range n.layers() {
		t := &l.torch
		if l.biasAt != noBias && !yield(run{l.biasAt, t.biasAt, t.outputs, 1}) {
			return
		}
		for chunk := range l.chunks {
			firstOutput := chunk * l.width
			outputs := min(l.width, t.outputs-firstOutput)
			for channel := range l.channels {
				for tap := range l.taps {
					input := t.input(tap, channel)
					r := run{l.blockAt(chunk, tap) + channel*l.width, t.weightAt + firstOutput*t.inputs + input, outputs, t.inputs}
					if input < t.inputs && !yield(r) {
						return
					}
				}
			}
		}
	}
}

// Export implements nn.Backend.
func (b *Backend) Export(part nn.Part, to []float32) {
	for r := range b.runs {
		for i, value := range b.parts[part][r.ours:][:r.count] {
			to[r.theirs+i*r.stride] = value
		}
	}
}

// Import implements nn.Backend.
func (b *Backend) Import(part nn.Part, from []float32) {
	b.version++
	for r := range b.runs {
		ours := b.parts[part][r.ours:][:r.count]
		for i := range ours {
			ours[i] = from[r.theirs+i*r.stride]
		}
	}
}
