// Package cell cuts frames into cells of 4×4 pixels, and names equal cells by one id. An Atari frame
// differs from the last in a few cells, which saves both memory and arithmetic.
package cell

import (
	"encoding/binary"
	"math/bits"

	"github.com/breakout/breakout/env"
)

// A frame is Across × Across cells, each Side × Side pixels. A place counts the cells line by line.
const (
	Side   = 4
	Across = env.Side / Side
	Places = Across * Across
)

// A Cell is its lines of pixels, each a little-endian word. The zero Cell is black.
type Cell [Side]uint32

// A Picture is a frame as the id of the cell at each place.
type Picture = [Places]uint32

// Changes has bit x of line y set for some places of a frame.
type Changes [Across]uint32

// Everywhere has every place.
var Everywhere = func() (all Changes) {
	for y := range all {
		all[y] = 1<<Across - 1
	}
	return all
}()

// Diff finds the places where two frames differ.
func Diff(a, b *env.Frame) (changes Changes) {
	if useAssembly {
		diffAsm(&changes, a, b)
	} else {
		diffGo(&changes, a, b)
	}
	return changes
}

func diffGo(changes *Changes, a, b *env.Frame) {
	for place := range Places {
		if At(a, place) != At(b, place) {
			changes[place/Across] |= 1 << (place % Across)
		}
	}
}

// DiffPictures finds the places where two pictures differ.
func DiffPictures(a, b *Picture) (changes Changes) {
	if useAssembly {
		diffPicturesAsm(&changes, a, b)
	} else {
		diffPicturesGo(&changes, a, b)
	}
	return changes
}

func diffPicturesGo(changes *Changes, a, b *Picture) {
	for place := range Places {
		if a[place] != b[place] {
			changes[place/Across] |= 1 << (place % Across)
		}
	}
}

// Count is the number of places.
func (c *Changes) Count() (places int) {
	for _, columns := range c {
		places += bits.OnesCount32(columns)
	}
	return places
}

// Places yields the places in order.
func (c *Changes) Places(yield func(place int) bool) {
	for y, columns := range c {
		for ; columns != 0; columns &= columns - 1 {
			if !yield(y*Across + bits.TrailingZeros32(columns)) {
				return
			}
		}
	}
}

func corner(frame *env.Frame, place int) []byte {
	return frame[(place/Across*env.Side+place%Across)*Side:]
}

// At returns the cell at a place.
func At(frame *env.Frame, place int) (c Cell) {
	pixels := corner(frame, place)
	for y := range c {
		c[y] = binary.LittleEndian.Uint32(pixels[y*env.Side:])
	}
	return c
}

// Put draws a cell at a place.
func Put(frame *env.Frame, place int, c Cell) {
	pixels := corner(frame, place)
	for y, line := range c {
		binary.LittleEndian.PutUint32(pixels[y*env.Side:], line)
	}
}

// Paint draws a picture whose ids count in cells.
func Paint(picture *Picture, cells []Cell) *env.Frame {
	frame := new(env.Frame)
	for place, id := range picture {
		Put(frame, place, cells[id])
	}
	return frame
}
