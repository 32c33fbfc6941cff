package fast

import (
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/cell"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
)

// These bound what an actor remembers, so that it stays in the second-level cache.
const (
	maxKeptRows  = 3000
	maxKeptCells = 3000
)

const noVersion = -1

// An actor treats the states that it is asked about as one growing batch, until the weights change.
// A state mostly repeats the one before, and only what is new in it is multiplied.
type actor struct {
	*pass
	backend *Backend
	version int // of the weights that what is kept came from

	cells         cell.Set
	state, last   nn.State
	lastFrames    env.Observation
	changedPlaces []int     // where the features differ from the last state's
	products      []float32 // the bulk layer's terms: branches × chunks × places × width
}

// NewActor implements nn.Backend.
func (b *Backend) NewActor() nn.Actor {
	a := &actor{pass: newPass(b.layout), backend: b}
	a.products = make([]float32, len(b.branches)*b.branches[0].chunks*featurePlaces*kernel.Wide)
	a.weights = b.parts[nn.Online]
	for f := range a.state {
		a.state[f], a.last[f] = new(cell.Picture), new(cell.Picture)
	}
	a.forgetCells()
	return a
}

func (a *actor) Outputs(observation *env.Observation, outputs []float32) {
	a.cut(observation)
	a.states = append(a.states[:0], a.state)
	a.addNewPatches()
	for i := range a.convs {
		s, out := &a.convs[i], &a.vectors[i+1]
		s.convolveRows(s.tuples[out.Len()*s.taps:], &a.vectors[i], out, a.weights, &a.tmp)
	}
	a.resetFrom(bulkLevel)
	a.addBulkRows()
	a.sumBulk()
	a.finish(nil, outputs)
}

func (a *actor) keptRows() (rows int) {
	for i := range a.convs {
		rows += a.convs[i].rows()
	}
	return rows
}

func (a *actor) forget() {
	a.version = a.backend.version
	a.vectors[0].Reset()
	a.resetFrom(0)
	a.index.reset(1)
}

// cut turns an observation into the pictures of a state. Each frame is compared with the one that it
// most likely repeats: the next newer one of the last observation, or else the one before it.
func (a *actor) cut(observation *env.Observation) {
	if a.cells.Len() > maxKeptCells {
		a.forgetCells()
	}
	a.state, a.last = a.last, a.state
	for f := range observation {
		likeFrame, likePicture := &observation[max(f-1, 0)], a.state[max(f-1, 0)]
		if newer := f + 1; newer < len(observation) {
			likeFrame, likePicture = &a.lastFrames[newer], a.last[newer]
		}
		a.cells.CutLike(a.state[f], &observation[f], likePicture, likeFrame)
	}
	a.lastFrames = *observation
}

// forgetCells goes back to a black state, and so to no patches.
func (a *actor) forgetCells() {
	a.cells.Reset()
	a.lastFrames = env.Observation{}
	for f := range a.state {
		*a.state[f] = cell.Picture{}
	}
	a.version = noVersion
}

func (a *actor) addNewPatches() {
	like := &a.last
	if a.version != a.backend.version || a.keptRows() > maxKeptRows {
		a.forget()
		like = nil
	}
	g := &a.index.grids[0]
	before := g.conv3
	a.index.useCells(a.cells.Cells())
	a.index.add(g, &a.state, like, &a.vectors[0], &a.convs)
	a.changedPlaces = a.changedPlaces[:0]
	for place, id := range g.conv3 {
		if like == nil || id != before[place] {
			a.changedPlaces = append(a.changedPlaces, place)
		}
	}
}

// sumBulk is layer.multiply for one row, with the terms of the unchanged places kept.
func (a *actor) sumBulk() {
	in := &a.vectors[bulkLevel]
	products := a.products
	for i := range a.levels[bulkLevel] {
		s := &a.levels[bulkLevel][i]
		s.sums = resize(s.sums, s.chunks*s.width)
		for chunk := range s.chunks {
			for _, place := range a.changedPlaces {
				kernel.Products(products[place*s.width:], in, s.tuples[place:][:1], s.block(a.weights, chunk, place), s.width, s.prefetchAhead)
			}
			kernel.Gather(s.sums[chunk*s.width:][:s.width], s.bias(a.weights, chunk), products, inOrder[:], 0, featurePlaces, s.width)
			products = products[featurePlaces*s.width:]
		}
	}
}
