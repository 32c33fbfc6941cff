package fast

import (
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/fast/kernel"
)

// maxKeptRows bounds the patches that an actor remembers, so that they stay in the second-level cache.
const maxKeptRows = 3000

// An actor treats the states that it is asked about as one growing batch, until the weights change.
// A state mostly repeats the one before, and only what is new in it is multiplied.
type actor struct {
	*pass
	backend *Backend
	version int // of the weights that what is kept came from

	last          nn.State  // copies of the last state's frames
	changedPlaces []int     // where the features differ from the last state's
	products      []float32 // the bulk layer's terms: branches × chunks × places × width
}

var everyPlace = func() (places [featurePlaces]uint32) {
	for i := range places {
		places[i] = uint32(i)
	}
	return places
}()

// NewActor implements nn.Backend.
func (b *Backend) NewActor() nn.Actor {
	a := &actor{pass: newPass(b.layout), backend: b, version: -1}
	a.products = make([]float32, len(b.branches)*b.branches[0].chunks*featurePlaces*kernel.Wide)
	a.weights = b.parts[nn.Online]
	for i := range a.last {
		a.last[i] = new(env.Frame)
	}
	return a
}

func (a *actor) Outputs(state nn.State, outputs []float32) {
	a.states = append(a.states[:0], state)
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

func (a *actor) addNewPatches() {
	like := &a.last
	if a.version != a.backend.version || a.keptRows() > maxKeptRows {
		a.forget()
		like = nil
	}
	g := &a.index.grids[0]
	before := g.conv3
	a.index.add(g, &a.states[0], like, &a.vectors[0], &a.convs)
	for i, frame := range a.states[0] {
		*a.last[i] = *frame
	}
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
			kernel.Gather(s.sums[chunk*s.width:][:s.width], s.bias(a.weights, chunk), products, everyPlace[:], 0, featurePlaces, s.width)
			products = products[featurePlaces*s.width:]
		}
	}
}
