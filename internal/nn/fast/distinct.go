package fast

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
)

const (
	cellsAcross = kernel.CellsAcross
	cellWords   = kernel.CellSide // a row of a cell is one 32-bit word
)

// changes has bit x of row y set where a grid may differ from the grid it was copied from.
type changes = [cellsAcross]uint32

// A window is how a convolution reads the grid of ids below it.
type window struct {
	inSide, depth, kernel, stride, outSide int
	starts                                 uint32 // the columns at which a patch starts
}

var windows = [3]window{{cellsAcross, nn.History, 2, 1, 20, 1<<20 - 1}, {20, 1, 4, 2, 9, 0x15555}, {9, 1, 3, 1, 7, 1<<7 - 1}}

// gather copies the patch that starts at in[0]. Copies of a fixed size need no call.
func (w *window) gather(tuple, in []uint32) {
	switch pitch := w.inSide * w.depth; w.kernel {
	case 2:
		a, b := [4]uint32(in), [4]uint32(in[4:])
		c, d := [4]uint32(in[pitch:]), [4]uint32(in[pitch+4:])
		*(*[4]uint32)(tuple), *(*[4]uint32)(tuple[4:]), *(*[4]uint32)(tuple[8:]), *(*[4]uint32)(tuple[12:]) = a, b, c, d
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

// grids names what one state holds at each place: its cells, then each convolution's rows.
type grids struct {
	cells [cellsAcross * cellsAcross * nn.History]uint32
	conv1 [20 * 20]uint32
	conv2 [9 * 9]uint32
	conv3 [featurePlaces]uint32
}

// An indexer finds the distinct cells and patches of a batch.
type indexer struct {
	cellKeys []uint32
	cells    table
	patches  [3]table
	grids    []grids // by state
	newCells int     // how many cells in a row were new, in the latest state
}

// noiseCells is how many new cells in a row mark a state as noise. Looking up the rest of it would
// cost more than multiplying it, so that gets new ids unseen.
const noiseCells = 200

func (x *indexer) gaveUp() bool { return x.newCells >= noiseCells }

func (x *indexer) reset(states int) {
	x.cellKeys, x.grids = x.cellKeys[:0], resize(x.grids, states)
	x.cells.reset()
	for i := range x.patches {
		x.patches[i].reset()
	}
}

// add indexes a state into g. Unless like is nil, g must hold the ids of that state, and only what
// differs is looked up.
func (x *indexer) add(g *grids, state, like *nn.State, pixels *kernel.Sparse, conv *[3]stage) {
	var changed changes
	x.newCells = 0
	for f, frame := range state {
		var fromLike, fromLast changes
		for y := range fromLike {
			fromLike[y], fromLast[y] = 1<<cellsAcross-1, 1<<cellsAcross-1
		}
		if like != nil {
			kernel.DiffCells(&fromLike, frame, like[f])
		}
		if f > 0 {
			kernel.DiffCells(&fromLast, frame, state[f-1])
		}
		for y, row := range fromLike {
			changed[y] |= row
			for ; row != 0; row &= row - 1 {
				column := bits.TrailingZeros32(row)
				at := (y*cellsAcross+column)*nn.History + f
				if fromLast[y]>>column&1 == 0 {
					g.cells[at] = g.cells[at-1]
				} else {
					g.cells[at] = x.cellID(frame[(y*nn.Side+column)*kernel.CellSide:], pixels)
				}
			}
		}
	}
	levels := [...][]uint32{g.cells[:], g.conv1[:], g.conv2[:], g.conv3[:]}
	for level := range windows {
		changed = windows[level].slide(&changed, levels[level], levels[level+1], &x.patches[level], &conv[level], !x.gaveUp())
	}
}

var brightness = func() (table [256]float32) {
	for grey := range table {
		table[grey] = float32(grey) / 255
	}
	return table
}()

// cellID names the cell whose top left pixel is corner[0], and adds a new cell to pixels.
func (x *indexer) cellID(corner []byte, pixels *kernel.Sparse) (id uint32) {
	word := func(y int) uint32 { return binary.LittleEndian.Uint32(corner[y*nn.Side:]) }
	x.cellKeys = append(x.cellKeys, word(0), word(1), word(2), word(3))
	if id, x.cellKeys = x.cells.intern(x.cellKeys, cellWords, !x.gaveUp()); int(id) < pixels.Len() {
		x.newCells = 0
		return id
	}
	x.newCells++
	used := len(pixels.Value)
	channels, values := slices.Grow(pixels.Channel, cellPixels)[:used+cellPixels], slices.Grow(pixels.Value, cellPixels)[:used+cellPixels]
	for y, row := range x.cellKeys[len(x.cellKeys)-cellWords:] {
		for pixel := uint8(y * kernel.CellSide); row != 0; pixel, row = pixel+1, row>>8 {
			if channels[used], values[used] = pixel, brightness[byte(row)]; byte(row) != 0 {
				used++
			}
		}
	}
	pixels.Channel, pixels.Value, pixels.Start = channels[:used], values[:used], append(pixels.Start, uint32(used))
	return id
}

// slide renames each patch that covers a changed place, adding the new ones to s as rows.
func (w *window) slide(below *changes, in, out []uint32, patches *table, s *stage, look bool) (changed changes) {
	for y := range w.outSide {
		var rows uint32
		for _, row := range below[y*w.stride:][:w.kernel] {
			rows |= row
		}
		// Bit x·stride becomes set where the patch at x covers a change.
		covered := rows
		for dx := 1; dx < w.kernel; dx++ {
			covered |= rows >> dx
		}
		for covered &= w.starts; covered != 0; covered &= covered - 1 {
			left := bits.TrailingZeros32(covered)
			x := left >> (w.stride - 1)
			changed[y] |= 1 << x
			w.gather(s.addRow(), in[(y*w.stride*w.inSide+left)*w.depth:])
			out[y*w.outSide+x], s.tuples = patches.intern(s.tuples, s.taps, look)
		}
	}
	return changed
}
