package fast

import (
	"slices"

	"github.com/breakout/breakout/internal/cell"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
)

// grids names the vector that one state has at each place, line by line.
type grids struct {
	cells [cell.Places * nn.History]uint32 // the frames count fastest
	conv1 [conv1Side * conv1Side]uint32
	conv2 [conv2Side * conv2Side]uint32
	conv3 [featurePlaces]uint32
}

// An indexer finds the distinct cells and patches of a batch.
type indexer struct {
	cells    []cell.Cell // by the ids in the states' pictures
	vectorOf []uint32    // by those ids: 1 + the id of the cell's vector, or 0 if it has none yet
	patches  [convolutions]table
	grids    []grids // by state
	newCells int     // how many cells in a row were new, in the latest state
}

// noiseCells is how many new cells in a row mark a state as noise. Looking up the rest of it would
// cost more than multiplying it, so that gets new ids unseen.
const noiseCells = 200

func (x *indexer) gaveUp() bool { return x.newCells >= noiseCells }

func (x *indexer) reset(states int) {
	x.vectorOf = x.vectorOf[:0]
	x.grids = resize(x.grids, states)
	for i := range x.patches {
		x.patches[i].reset()
	}
}

// useCells takes the list of cells, which since reset may only have grown.
func (x *indexer) useCells(cells []cell.Cell) {
	x.cells = cells
	known := len(x.vectorOf)
	x.vectorOf = slices.Grow(x.vectorOf, len(cells)-known)[:len(cells)]
	clear(x.vectorOf[known:])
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
	for f, picture := range state {
		differs := cell.Everywhere
		if like != nil {
			differs = cell.DiffPictures(picture, like[f])
		}
		for y, columns := range differs {
			changed[y] |= columns
		}
		for place := range differs.Places {
			at := place*nn.History + f
			if f > 0 && picture[place] == state[f-1][place] {
				g.cells[at] = g.cells[at-1]
			} else {
				g.cells[at] = x.vector(picture[place], pixels)
			}
		}
	}
	return changed
}

// vector returns the id of a cell's vector, and adds that to pixels if it is new.
func (x *indexer) vector(cellID uint32, pixels *kernel.Sparse) uint32 {
	if !x.gaveUp() {
		if known := x.vectorOf[cellID]; known != 0 {
			x.newCells = 0
			return known - 1
		}
		x.vectorOf[cellID] = uint32(pixels.Len()) + 1
	}
	x.newCells++
	appendCell(pixels, x.cells[cellID])
	return uint32(pixels.Len()) - 1
}

var brightness = func() (table [256]float32) {
	for grey := range table {
		table[grey] = float32(grey) / 255
	}
	return table
}()

// appendCell adds a cell's pixels that are not black as a vector.
func appendCell(pixels *kernel.Sparse, c cell.Cell) {
	used := len(pixels.Value)
	channels := slices.Grow(pixels.Channel, cellPixels)[:used+cellPixels]
	values := slices.Grow(pixels.Value, cellPixels)[:used+cellPixels]
	for y, line := range c {
		for pixel := uint8(y * cell.Side); line != 0; pixel++ {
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
