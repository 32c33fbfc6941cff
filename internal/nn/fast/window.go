package fast

import (
	"math/bits"

	"github.com/breakout/breakout/internal/cell"
	"github.com/breakout/breakout/internal/nn"
)

// The sides of the grids that the first two convolutions make.
const (
	conv1Side = 20
	conv2Side = 9
)

// changes has bit x of line y set where a grid may differ from the grid it was copied from.
type changes = cell.Changes

// A window is how a convolution reads the grid of ids below it. Sizes count places.
type window struct {
	inSide, outSide int
	depth           int // ids at each place below
	span, stride    int
	startColumns    uint32 // bit x is set if a patch starts at column x
}

var windows = [convolutions]window{
	newWindow(cell.Across, nn.History, 2, 1), // 8 pixels at a stride of 4, in cells
	newWindow(conv1Side, 1, nn.Encoder[1].Kernel, nn.Encoder[1].Stride),
	newWindow(conv2Side, 1, nn.Encoder[2].Kernel, nn.Encoder[2].Stride),
}

func newWindow(inSide, depth, span, stride int) window {
	w := window{inSide: inSide, outSide: (inSide-span)/stride + 1, depth: depth, span: span, stride: stride}
	for x := range w.outSide {
		w.startColumns |= 1 << (x * stride)
	}
	return w
}

// slide renames each patch that covers a changed place, and adds the new ones to s as rows.
func (w *window) slide(below *changes, in, out []uint32, patches *table, s *stage, lookUp bool) (changed changes) {
	for y := range w.outSide {
		for starts := w.changedPatches(below, y); starts != 0; starts &= starts - 1 {
			left := bits.TrailingZeros32(starts)
			x := left >> (w.stride - 1) // left / stride, for a stride of 1 or 2
			changed[y] |= 1 << x
			out[y*w.outSide+x] = w.rowOf(in[(y*w.stride*w.inSide+left)*w.depth:], patches, s, lookUp)
		}
	}
	return changed
}

// changedPatches marks the start column of each patch in output line y that covers a change.
func (w *window) changedPatches(below *changes, y int) uint32 {
	var columns uint32
	for _, line := range below[y*w.stride:][:w.span] {
		columns |= line
	}
	starts := columns
	for dx := 1; dx < w.span; dx++ {
		starts |= columns >> dx
	}
	return starts & w.startColumns
}

// rowOf returns the row of the patch that starts at in[0].
func (w *window) rowOf(in []uint32, patches *table, s *stage, lookUp bool) uint32 {
	pitch := w.inSide * w.depth
	switch w.span {
	case 2: // places, each with four frames
		return patches.rowOf16(s, (*four)(in), (*four)(in[4:]), (*four)(in[pitch:]), (*four)(in[pitch+4:]), lookUp)
	case 4:
		return patches.rowOf16(s, (*four)(in), (*four)(in[pitch:]), (*four)(in[2*pitch:]), (*four)(in[3*pitch:]), lookUp)
	}
	return patches.rowOf9(s, (*three)(in), (*three)(in[pitch:]), (*three)(in[2*pitch:]), lookUp)
}
