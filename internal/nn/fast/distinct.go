package fast

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
)

const (
	cellsAcross = kernel.CellsAcross
	cellWords   = kernel.CellSide // a line of a cell's pixels is one 32-bit word
)

// grids names the vector that one state has at each place, line by line.
type grids struct {
	cells [cellsAcross * cellsAcross * nn.History]uint32 // the frames count fastest
	conv1 [conv1Side * conv1Side]uint32
	conv2 [conv2Side * conv2Side]uint32
	conv3 [featurePlaces]uint32
}

// An indexer finds the distinct cells and patches of a batch.
type indexer struct {
	cellKeys []uint32 // cells × cellWords
	cells    table
	patches  [convolutions]table
	grids    []grids // by state
	newCells int     // how many cells in a row were new, in the latest state
}

// noiseCells is how many new cells in a row mark a state as noise. Looking up the rest of it would
// cost more than multiplying it, so that gets new ids unseen.
const noiseCells = 200

func (x *indexer) gaveUp() bool { return x.newCells >= noiseCells }

func (x *indexer) reset(states int) {
	x.cellKeys = x.cellKeys[:0]
	x.grids = resize(x.grids, states)
	x.cells.reset()
	for i := range x.patches {
		x.patches[i].reset()
	}
}

// add indexes a state into g. New cells go to pixels, and new patches to the stages. Unless like is
// nil, g must hold the ids of that state, and only what differs is looked up.
func (x *indexer) add(g *grids, state, like *nn.State, pixels *kernel.Sparse, convs *[convolutions]stage) {
	changed := x.addCells(g, state, like, pixels)
	levels := [...][]uint32{g.cells[:], g.conv1[:], g.conv2[:], g.conv3[:]}
	for level := range windows {
		changed = windows[level].slide(&changed, levels[level], levels[level+1], &x.patches[level], &convs[level], !x.gaveUp())
	}
}

func (x *indexer) addCells(g *grids, state, like *nn.State, pixels *kernel.Sparse) (changed changes) {
	x.newCells = 0
	for f, frame := range state {
		fromLike, fromEarlier := allCells, allCells
		if like != nil {
			kernel.DiffCells(&fromLike, frame, like[f])
		}
		if f > 0 {
			kernel.DiffCells(&fromEarlier, frame, state[f-1])
		}
		for y, columns := range fromLike {
			changed[y] |= columns
			for ; columns != 0; columns &= columns - 1 {
				column := bits.TrailingZeros32(columns)
				at := (y*cellsAcross+column)*nn.History + f
				if fromEarlier[y]>>column&1 == 0 {
					g.cells[at] = g.cells[at-1]
				} else {
					g.cells[at] = x.cellID(frame[(y*env.Side+column)*kernel.CellSide:], pixels)
				}
			}
		}
	}
	return changed
}

// cellID names the cell whose top left pixel is corner[0], and adds a new cell to pixels.
func (x *indexer) cellID(corner []byte, pixels *kernel.Sparse) (id uint32) {
	line := func(y int) uint32 { return binary.LittleEndian.Uint32(corner[y*env.Side:]) }
	x.cellKeys = append(x.cellKeys, line(0), line(1), line(2), line(3))
	id, x.cellKeys = x.cells.intern(x.cellKeys, cellWords, !x.gaveUp())
	if int(id) < pixels.Len() {
		x.newCells = 0
		return id
	}
	x.newCells++
	appendCell(pixels, x.cellKeys[len(x.cellKeys)-cellWords:])
	return id
}

var brightness = func() (table [256]float32) {
	for grey := range table {
		table[grey] = float32(grey) / 255
	}
	return table
}()

// appendCell adds a cell's pixels that are not black as a vector.
func appendCell(pixels *kernel.Sparse, lines []uint32) {
	used := len(pixels.Value)
	channels := slices.Grow(pixels.Channel, cellPixels)[:used+cellPixels]
	values := slices.Grow(pixels.Value, cellPixels)[:used+cellPixels]
	for y, line := range lines {
		for pixel := uint8(y * kernel.CellSide); line != 0; pixel++ {
			grey := byte(line)
			line >>= 8
			// A black pixel is written too and then overwritten, which is quicker than a branch.
			channels[used], values[used] = pixel, brightness[grey]
			if grey != 0 {
				used++
			}
		}
	}
	pixels.Channel, pixels.Value = channels[:used], values[:used]
	pixels.Start = append(pixels.Start, uint32(used))
}
