package replay

import (
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/cell"
	"github.com/breakout/breakout/internal/nn"
)

// A Reader copies the states of one batch out of the stores, which may then change. It gives their cells
// ids of its own, equal just when the cells are, so nothing shows of how a frame was stored.
type Reader struct {
	store    *Store
	cells    cell.Set
	pictures map[int]*cell.Picture         // by their serial in that store
	slabs    []*[slabPictures]cell.Picture // room for them, kept from batch to batch
	used     int                           // of that room

	ownIDs []uint32 // by the store's id; Black where none has been given
	named  []uint32 // the store's ids that have one
	first  int      // the store's oldest slot when they were given
}

const slabPictures = 64

// Reset starts a batch. It ends the life of the last one's states.
func (r *Reader) Reset() {
	r.store, r.used = nil, 0
	r.cells.Reset()
	if r.pictures == nil {
		r.pictures = map[int]*cell.Picture{}
	}
}

// turnTo forgets what does not hold in another store, or in one that has dropped cells and may use their ids again.
func (r *Reader) turnTo(store *Store) {
	if store != r.store || store.past.first != r.first {
		r.store, r.first = store, store.past.first
		clear(r.pictures)
		for _, id := range r.named {
			r.ownIDs[id] = cell.Black
		}
		r.named = r.named[:0]
	}
	for len(r.ownIDs) < len(store.past.cells.Cells()) {
		r.ownIDs = append(r.ownIDs, cell.Black)
	}
}

// Cells lists the cells of the states so far, by id.
func (r *Reader) Cells() []cell.Cell { return r.cells.Cells() }

// State returns a slot's state. States that share a frame share its picture, if they are read store by store.
func (r *Reader) State(store *Store, serial int) (state nn.State) {
	r.turnTo(store)
	age := int(r.store.slot(serial).age)
	for i := range state {
		state[i] = r.picture(serial - min(age, nn.History-1-i))
	}
	return state
}

func (r *Reader) picture(serial int) *cell.Picture {
	if picture, known := r.pictures[serial]; known {
		return picture
	}
	slab, index := r.used/slabPictures, r.used%slabPictures
	r.used++
	if slab == len(r.slabs) {
		r.slabs = append(r.slabs, new([slabPictures]cell.Picture))
	}
	picture := &r.slabs[slab][index]
	r.pictures[serial] = picture
	if serial == r.store.past.end {
		r.cells.Cut(picture, &r.store.headFrame, &cell.Everywhere)
	} else {
		r.readPast(picture, serial)
	}
	return picture
}

func (r *Reader) readPast(picture *cell.Picture, serial int) {
	g, i := r.store.past.at(serial)
	if g.forms[i] == pixels {
		r.cells.Cut(picture, (*env.Frame)(g.frame(i)), &cell.Everywhere)
		return
	}
	if before := r.pictures[serial-1]; before != nil && g.forms[i] == changes {
		*picture = *before
		for place, id := range entries(g.frame(i)).all {
			picture[place] = r.ownID(id)
		}
		return
	}

	from := i
	for g.forms[from] != whole {
		from--
	}
	*picture = cell.Picture{}
	for place, id := range entries(g.data[g.start(from):g.ends[i]]).all {
		picture[place] = id
	}
	for place, id := range picture {
		picture[place] = r.ownID(id)
	}
}

func (r *Reader) ownID(id uint32) uint32 {
	if r.ownIDs[id] == cell.Black && id != cell.Black {
		r.name(id)
	}
	return r.ownIDs[id]
}

func (r *Reader) name(id uint32) {
	r.ownIDs[id] = r.cells.ID(r.store.past.cells.Cells()[id])
	r.named = append(r.named, id)
}
