package fast

import (
	"math/bits"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/cell"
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
	newWindow(conv1Side, 1, nn.Front[1].Kernel, nn.Front[1].Stride),
	newWindow(conv2Side, 1, nn.Front[2].Kernel, nn.Front[2].Stride),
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
			w.copyPatch(s.addRow(), in[(y*w.stride*w.inSide+left)*w.depth:])
			out[y*w.outSide+x], s.tuples = patches.intern(s.tuples, s.taps, lookUp)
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

// copyPatch copies the patch that starts at in[0]. Each size is spelt out, since a copy of four
// words or fewer needs no call.
func (w *window) copyPatch(tuple, in []uint32) {
	pitch := w.inSide * w.depth
	switch w.span {
	case 2:
		for y := range 2 {
			*(*[4]uint32)(tuple[8*y:]) = [4]uint32(in[y*pitch:])
			*(*[4]uint32)(tuple[8*y+4:]) = [4]uint32(in[y*pitch+4:])
		}
	case 4:
		for y := range 4 {
			*(*[4]uint32)(tuple[4*y:]) = [4]uint32(in[y*pitch:])
		}
	case 3:
		for y := range 3 {
			from, to := in[y*pitch:][:3], tuple[3*y:][:3]
			to[0], to[1], to[2] = from[0], from[1], from[2]
		}
	}
}
