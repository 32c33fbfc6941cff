package replay

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/cell"
)

// A saved store is the head's serial and a count, then that many slots with their frames, oldest
// first. docs/files.md has the layout of a slot. It names cells by the order in which the file first
// has them, so it is read by adding its frames anew, and cannot lead to a store that is unsound.

// MaxSavedSlotBytes is the most that a saved slot takes, in any version.
const MaxSavedSlotBytes = 8 + cell.Places*(3+cell.Side*cell.Side)

// ExtraSlots is the most by which a store outgrows its Slots.
const ExtraSlots = 2*segmentSlots + 1

// newCell stands in a file for a cell's number, when the cell itself follows.
const newCell = 0

// Write saves the store.
func (s *Store) Write(to io.Writer) error {
	a := &s.past
	w := bufio.NewWriter(to) // it keeps its first error for Flush
	_ = binary.Write(w, binary.LittleEndian, [2]int64{int64(a.end), int64(a.end + 1 - a.first)})
	numbers := fileNumbers{cells: a.cells.Cells(), byID: make([]uint32, len(a.cells.Cells()))}
	var record []byte
	for serial := a.first; serial < a.end; serial++ {
		g, i := a.at(serial)
		record = appendSlot(record[:0], g.slots[i], g.forms[i])
		if g.forms[i] == pixels {
			record = append(record, g.frame(i)...)
		} else {
			record = numbers.appendEntries(record, g.frame(i))
		}
		_, _ = w.Write(record)
	}
	_, _ = w.Write(append(appendSlot(record[:0], s.head, pixels), s.headFrame[:]...))
	return w.Flush()
}

func appendSlot(record []byte, s slot, f form) []byte {
	return append(record, s.age, s.kind, s.action, byte(s.reward), byte(f))
}

// fileNumbers counts, from 1, the cells that a file has had.
type fileNumbers struct {
	cells []cell.Cell
	byID  []uint32
	count uint32
}

func (n *fileNumbers) appendEntries(record []byte, frame entries) []byte {
	record = binary.AppendUvarint(record, uint64(len(frame)/entryBytes))
	nextPlace := 0
	for place, id := range frame.all {
		record = binary.AppendUvarint(record, uint64(place-nextPlace))
		nextPlace = place + 1
		record = binary.AppendUvarint(record, uint64(n.byID[id]))
		if n.byID[id] == newCell {
			n.count++
			n.byID[id] = n.count
			for _, line := range n.cells[id] {
				record = binary.LittleEndian.AppendUint32(record, line)
			}
		}
	}
	return record
}

// Input is what a store is read from. Nothing is taken from it beyond the store's last byte.
type Input interface {
	io.Reader
	io.ByteReader
}

var errDamaged = errors.New("its replay buffer is damaged")

// Read restores what Write saved from a store of the same size, after the given number of steps in
// a game with the given number of actions.
func (s *Store) Read(from Input, steps, actions int) error {
	d := decoder{from: from}
	return s.read(from, steps, actions, d.readSlot)
}

// ReadVersion1 is Read for the first release's files, where a slot is its pixels and then its step.
func (s *Store) ReadVersion1(from io.Reader, steps, actions int) error {
	var step [4]byte
	return s.read(from, steps, actions, func(frame *env.Frame) (slot, error) {
		_, err := io.ReadFull(from, frame[:])
		if err == nil {
			_, err = io.ReadFull(from, step[:])
		}
		return slotOf(step[:]), err
	})
}

func slotOf(saved []byte) slot { return slot{saved[0], saved[1], saved[2], int8(saved[3])} }

// read has readSlot turn the frame of the slot before into that of the next.
func (s *Store) read(from io.Reader, steps, actions int, readSlot func(*env.Frame) (slot, error)) error {
	var header [2]int64
	if err := binary.Read(from, binary.LittleEndian, &header); err != nil {
		return err
	}
	head, count := int(header[0]), int(header[1])
	if head < steps || head/2 > steps || count < 1 || count < min(head+1, s.slots) || count > min(head+1, s.slots+ExtraSlots) {
		return errors.New("its replay buffer has another size")
	}
	s.past.reset(s.slots, head+1-count)
	lastKind := uint8(terminal)
	for serial := head + 1 - count; serial <= head; serial++ {
		step, err := readSlot(&s.headFrame)
		if err != nil {
			return err
		}
		if step.kind == empty {
			step = slot{} // version 1 left the rest as it had been
		}
		inOrder := step.kind >= ordinary || step.kind == stateOnly && serial > 0 && lastKind != stateOnly
		if serial == head {
			inOrder = step.kind <= stateOnly
		}
		if !inOrder || step.kind > terminal || int(step.age) > min(serial, int(maxAge)) || int(step.action) >= actions {
			return errDamaged
		}
		lastKind = step.kind
		s.head = step
		if serial < head {
			s.past.add(step, &s.headFrame)
		}
	}
	return nil
}

type decoder struct {
	from   Input
	cells  []cell.Cell // by their number in the file, less 1
	buffer [cell.Side * cell.Side]byte
}

func (d *decoder) readSlot(frame *env.Frame) (slot, error) {
	start := d.buffer[:5]
	if _, err := io.ReadFull(d.from, start); err != nil {
		return slot{}, err
	}
	step := slotOf(start)
	switch form(start[4]) {
	case pixels:
		_, err := io.ReadFull(d.from, frame[:])
		return step, err
	case whole:
		*frame = env.Frame{}
		return step, d.readEntries(frame)
	case changes:
		return step, d.readEntries(frame)
	}
	return step, errDamaged
}

func (d *decoder) readEntries(frame *env.Frame) error {
	count, err := d.number(cell.Places + 1)
	if err != nil {
		return err
	}
	place := 0
	for range count {
		gap, err := d.number(cell.Places - place)
		if err != nil {
			return err
		}
		c, err := d.readCell()
		if err != nil {
			return err
		}
		cell.Put(frame, place+gap, c)
		place += gap + 1
	}
	return nil
}

func (d *decoder) readCell() (c cell.Cell, err error) {
	number, err := d.number(len(d.cells) + 1)
	if err != nil {
		return c, err
	}
	if number != newCell {
		return d.cells[number-1], nil
	}
	if _, err := io.ReadFull(d.from, d.buffer[:]); err != nil {
		return c, err
	}
	for y := range c {
		c[y] = binary.LittleEndian.Uint32(d.buffer[y*cell.Side:])
	}
	d.cells = append(d.cells, c)
	return c, nil
}

func (d *decoder) number(below int) (int, error) {
	n, err := binary.ReadUvarint(d.from)
	if err == nil && n >= uint64(below) {
		return 0, errDamaged
	}
	return int(n), err
}
