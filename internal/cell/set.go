package cell

import (
	"math/bits"

	"github.com/breakout/breakout/env"
)

// Black is the black cell's id in every Set.
const Black = 0

// A Set gives each distinct cell an id, and uses the ids of removed cells again. It needs Reset
// before use. It takes about 28 bytes a cell, where a map and a slice would take 50.
type Set struct {
	cells []Cell   // by id
	slots []uint32 // ids by hash, with linear probing; Black marks a free slot
	free  []uint32 // ids
}

const (
	firstSlots   = 4096
	slotsPerCell = 2 // at least
)

// Reset leaves only the black cell, and keeps the memory.
func (s *Set) Reset() {
	if s.slots == nil {
		s.slots = make([]uint32, firstSlots)
		s.cells = make([]Cell, 0, firstSlots/slotsPerCell)
		s.free = make([]uint32, 0, firstSlots/slotsPerCell)
	}
	clear(s.slots)
	s.cells = append(s.cells[:0], Cell{})
	s.free = s.free[:0]
}

// Cells lists the cells by id. Those of ids that are not in use are stale.
func (s *Set) Cells() []Cell { return s.cells }

// Len is the number of cells, the black one included.
func (s *Set) Len() int { return len(s.cells) - len(s.free) }

// Bytes is the memory that the set takes.
func (s *Set) Bytes() int { return Side*Side*cap(s.cells) + 4*(cap(s.slots)+cap(s.free)) }

// home is the slot where the search for a cell starts.
func (s *Set) home(c Cell) int {
	// Any odd numbers with well-mixed bits would do.
	const odd, otherOdd = 0x9e3779b97f4a7c15, 0xd6e8feb86659fd93
	top := uint64(c[0]) | uint64(c[1])<<32
	bottom := uint64(c[2]) | uint64(c[3])<<32
	high, low := bits.Mul64(top^odd, bottom^otherOdd)
	return int((high^low)*odd>>32) & (len(s.slots) - 1)
}

func (s *Set) next(slot int) int { return (slot + 1) & (len(s.slots) - 1) }

// slotOf finds the slot that has a cell, or else the free one where it belongs.
func (s *Set) slotOf(c Cell) int {
	slot := s.home(c)
	for s.slots[slot] != Black && s.cells[s.slots[slot]] != c {
		slot = s.next(slot)
	}
	return slot
}

// Has reports whether the set holds a cell.
func (s *Set) Has(c Cell) bool { return c == Cell{} || s.slots[s.slotOf(c)] != Black }

// ID returns a cell's id, and first adds the cell if it is new.
func (s *Set) ID(c Cell) uint32 {
	if c == (Cell{}) {
		return Black
	}
	slot := s.slotOf(c)
	if id := s.slots[slot]; id != Black {
		return id
	}
	id := uint32(len(s.cells))
	if last := len(s.free) - 1; last >= 0 {
		id, s.free = s.free[last], s.free[:last]
		s.cells[id] = c
	} else {
		s.cells = append(s.cells, c)
	}
	s.slots[slot] = id
	if slotsPerCell*s.Len() > len(s.slots) {
		s.grow()
	}
	return id
}

func (s *Set) grow() {
	old := s.slots
	s.slots = make([]uint32, 2*len(old))
	for _, id := range old {
		if id != Black {
			s.slots[s.slotOf(s.cells[id])] = id
		}
	}
}

// Remove takes out a cell that is not the black one.
func (s *Set) Remove(id uint32) {
	hole := s.slotOf(s.cells[id])
	mask := len(s.slots) - 1
	// A later cell moves back if its search passes the hole, which would otherwise end it.
	for slot := s.next(hole); s.slots[slot] != Black; slot = s.next(slot) {
		home := s.home(s.cells[s.slots[slot]])
		if (slot-home)&mask >= (slot-hole)&mask {
			s.slots[hole] = s.slots[slot]
			hole = slot
		}
	}
	s.slots[hole] = Black
	s.free = append(s.free, id)
}

// Cut sets some places of a picture to the ids of a frame's cells there.
func (s *Set) Cut(picture *Picture, frame *env.Frame, where *Changes) {
	for place := range where.Places {
		picture[place] = s.ID(At(frame, place))
	}
}

// CutLike cuts a whole frame. It looks up only what differs from another that has been cut.
func (s *Set) CutLike(picture *Picture, frame *env.Frame, likePicture *Picture, likeFrame *env.Frame) {
	*picture = *likePicture
	changes := Diff(frame, likeFrame)
	s.Cut(picture, frame, &changes)
}
