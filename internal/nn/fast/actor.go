package fast

import (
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

	last     nn.State  // copies of the last state's frames
	changed  []int     // the places whose features differ from the last state's
	products []float32 // the wide layer's terms: blocks × chunks × places × Wide
}

var everyPlace = func() (places [featurePlaces]uint32) {
	for i := range places {
		places[i] = uint32(i)
	}
	return places
}()

// NewActor implements nn.Backend.
func (b *Backend) NewActor() nn.Actor {
	a := &actor{pass: newPass(b.layout), backend: b, version: -1, products: make([]float32, len(b.wide)*b.wide[0].chunks*nn.Features)}
	a.weights = b.parts[nn.Online]
	for i := range a.last {
		a.last[i] = new(nn.Frame)
	}
	return a
}

func (a *actor) Values(state nn.State, q []float32) {
	a.states = append(a.states[:0], state)
	a.addNewPatches()
	for i := range a.conv {
		s := &a.conv[i]
		s.forward(a.weights, &a.vectors[i], &a.vectors[i+1], &a.tmp)
		s.done = s.count()
	}
	a.resetFrom(wideLevel)
	a.addWideRows()
	a.multiplyWide()
	a.finish(nil, q)
}

func (a *actor) addNewPatches() {
	like := &a.last
	if a.version != a.backend.version || a.conv[0].done+a.conv[1].done+a.conv[2].done > maxKeptRows {
		like, a.version = nil, a.backend.version
		a.vectors[0].Reset()
		a.resetFrom(0)
		a.index.reset(1)
	}
	g := &a.index.grids[0]
	before := g.conv3
	a.index.add(g, &a.states[0], like, &a.vectors[0], &a.conv)
	for i, frame := range a.states[0] {
		*a.last[i] = *frame
	}
	a.changed = a.changed[:0]
	for place, id := range g.conv3 {
		if like == nil || id != before[place] {
			a.changed = append(a.changed, place)
		}
	}
}

// multiplyWide is stage.multiply for one row, with the terms of the unchanged places kept.
func (a *actor) multiplyWide() {
	in, products := &a.vectors[wideLevel], a.products
	for i := range a.levels[wideLevel] {
		s := &a.levels[wideLevel][i]
		s.rows, s.y = 1, resize(s.y, s.chunks*s.width)
		for chunk := range s.chunks {
			for _, place := range a.changed {
				kernel.Products(products[place*s.width:], in, s.tuples[place:][:1], s.block(a.weights, chunk, place), s.width, s.ahead)
			}
			kernel.Gather(s.y[chunk*s.width:][:s.width], s.bias(a.weights, chunk), products, everyPlace[:], 0, featurePlaces, s.width)
			products = products[nn.Features:]
		}
	}
}
