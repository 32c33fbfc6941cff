package replay

import (
	"encoding/binary"
	"unsafe"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/cell"
)

// A form is how a frame is stored. Checkpoints store these numbers.
type form uint8

const (
	changes form = iota // an entry for each place where it differs from the frame before
	whole               // an entry for each place that is not black
	pixels              // as it is; the next frame is then not stored as changes
)

const (
	// segmentSlots is how many slots are dropped at once, and how far back reading a frame may start.
	segmentSlots = 64
	// An entry is a place and a cell's id.
	entryBytes = 5
	// noiseCells is how many new cells make a frame dearer as entries than as pixels.
	noiseCells = 160
)

// A segment is slots whose frames can be read without any earlier one.
type segment struct {
	slots [segmentSlots]slot
	forms [segmentSlots]form
	ends  [segmentSlots]uint32 // where each frame ends in data
	data  []byte
}

func (g *segment) start(i int) uint32 {
	if i == 0 {
		return 0
	}
	return g.ends[i-1]
}

func (g *segment) frame(i int) []byte { return g.data[g.start(i):g.ends[i]] }

// A place takes nine bits: a byte of its own, and the lowest bit of the id's word.
func appendEntry(data []byte, place int, id uint32) []byte {
	return binary.LittleEndian.AppendUint32(append(data, byte(place)), id<<1|uint32(place>>8))
}

// entries is a run of entries, to range over with all.
type entries []byte

func (e entries) all(yield func(place int, id uint32) bool) {
	for ; len(e) >= entryBytes; e = e[entryBytes:] {
		word := binary.LittleEndian.Uint32(e[1:])
		if !yield(int(e[0])|int(word&1)<<8, word>>1) {
			return
		}
	}
}

// An archive keeps the slots from first to end-1, with their frames.
type archive struct {
	first, end int
	segments   []*segment // a ring; nil where none has been needed yet
	heldBytes  int        // by the segments

	cells    cell.Set
	mentions []uint32 // by cell id: how many entries name it

	lastFrame env.Frame
	building  []byte // the data of the newest segment, which gets its own when it is full
	spare     []byte // of the segment that was dropped last
}

// reset empties the archive. It will keep at least so many slots, the first of which has that serial.
func (a *archive) reset(slots, serial int) {
	*a = archive{first: serial, end: serial, segments: make([]*segment, slots/segmentSlots+2)}
	a.cells.Reset()
}

func (a *archive) bytes() int {
	return a.heldBytes + 8*len(a.segments) + a.cells.Bytes() + 4*cap(a.mentions) + cap(a.building)
}

// at finds a slot's segment, and its index there.
func (a *archive) at(serial int) (*segment, int) {
	return a.segments[serial/segmentSlots%len(a.segments)], serial % segmentSlots
}

func (a *archive) slot(serial int) slot {
	g, i := a.at(serial)
	return g.slots[i]
}

func (a *archive) add(s slot, frame *env.Frame) {
	opens := a.end%segmentSlots == 0 || a.end == a.first
	if opens {
		a.openSegment()
	}
	g, i := a.at(a.end)
	changed := cell.Diff(frame, &a.lastFrame)
	switch {
	// A segment's first frame is never stored as pixels, or a busy game's cells might never become known.
	case !opens && a.isNoise(frame, &changed):
		g.forms[i] = pixels
		a.building = append(a.building, frame[:]...)
	case opens || g.forms[i-1] == pixels:
		g.forms[i] = whole
		a.addEntries(frame, new(cell.Diff(frame, &black)))
	default:
		g.forms[i] = changes
		a.addEntries(frame, &changed)
	}
	g.slots[i] = s
	g.ends[i] = uint32(len(a.building))
	g.data = a.building
	a.lastFrame = *frame
	a.end++
	if a.end%segmentSlots == 0 {
		a.closeSegment(g)
	}
}

var black env.Frame

func (a *archive) isNoise(frame *env.Frame, changed *cell.Changes) bool {
	if changed.Count() < noiseCells {
		return false
	}
	unknown := 0
	for place := range changed.Places {
		if !a.cells.Has(cell.At(frame, place)) {
			unknown++
		}
	}
	return unknown >= noiseCells
}

func (a *archive) addEntries(frame *env.Frame, where *cell.Changes) {
	for place := range where.Places {
		id := a.cells.ID(cell.At(frame, place))
		for int(id) >= len(a.mentions) {
			a.mentions = append(a.mentions, 0)
		}
		a.mentions[id]++
		a.building = appendEntry(a.building, place, id)
	}
}

// openSegment readies the segment of the next slot, and drops the one that was in its place.
func (a *archive) openSegment() {
	place := &a.segments[a.end/segmentSlots%len(a.segments)]
	if *place == nil {
		*place = new(segment)
		a.heldBytes += int(unsafe.Sizeof(segment{}))
	} else {
		a.drop(*place)
	}
	a.building = a.building[:0]
}

func (a *archive) drop(g *segment) {
	for i, form := range g.forms {
		if form == pixels {
			continue
		}
		for _, id := range entries(g.frame(i)).all {
			a.mentions[id]--
			if a.mentions[id] == 0 && id != cell.Black {
				a.cells.Remove(id)
			}
		}
	}
	a.first = a.end - (len(a.segments)-1)*segmentSlots
	a.heldBytes -= cap(g.data)
	a.spare = g.data
	*g = segment{}
}

// closeSegment moves a full segment's data to memory of about its size: the dropped one's, if that fits.
func (a *archive) closeSegment(g *segment) {
	size := len(g.data)
	if cap(a.spare) < size || cap(a.spare) > 2*size {
		const grainBytes = 1024 // so that a later segment is likely to fit
		a.spare = make([]byte, 0, (size/grainBytes+1)*grainBytes)
	}
	g.data = append(a.spare[:0], g.data...)
	a.spare = nil
	a.heldBytes += cap(g.data)
}
