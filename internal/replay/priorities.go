package replay

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/bits"
	"math/rand/v2"
)

// priorityBytes is what Priorities take for each step.
const priorityBytes = 4 + 8

// priorityOne is a priority of 1. Priorities are whole numbers so that their sums are exact, and a
// restored sampler draws what the saved one would have.
const priorityOne = 1 << 16

// Priorities draws steps in proportion to a power of their last loss (Schaul et al., 2016). A step that
// has not been drawn yet has the highest priority so far.
type Priorities struct {
	returnSteps int
	settings    Sampling

	size    int      // of a store
	ends    []int    // by store: the steps before it have had their first priority
	highest uint32   // so far
	ofStep  []uint32 // by id, modulo its length; 0 for what cannot be drawn
	sums    []uint64 // a Fenwick tree over ofStep, from index 1
	total   uint64
}

// NewPriorities returns a sampler for a buffer.
func NewPriorities(buffer Buffer, returnSteps int, settings Sampling) *Priorities {
	size := buffer[0].size
	return &Priorities{
		returnSteps: returnSteps, settings: settings, size: size, ends: make([]int, len(buffer)),
		highest: priorityOne, ofStep: make([]uint32, size*len(buffer)), sums: make([]uint64, size*len(buffer)+1),
	}
}

// Fill implements Sampler.
func (p *Priorities) Fill(ids []int, count int, buffer Buffer, rng *rand.Rand) []int {
	if len(ids) == count {
		return ids // a restored batch, whose priorities must stay as they were when it was drawn
	}
	for store := range buffer {
		p.catchUp(buffer, store)
	}
	for len(ids) < count {
		ids = append(ids, p.idAt(buffer, p.find(rng.Uint64N(p.total))))
	}
	return ids
}

// catchUp admits the steps whose returns are complete, and drops those that have left the window.
func (p *Priorities) catchUp(buffer Buffer, store int) {
	oldest, end := buffer[store].Window()
	complete := end - p.returnSteps + 1
	for serial := max(p.ends[store], complete-p.size); serial < complete; serial++ {
		if buffer[store].Holds(serial) {
			p.set(buffer.ID(store, serial), p.highest)
		} else {
			p.set(buffer.ID(store, serial), 0)
		}
	}
	p.ends[store] = complete
	for serial := max(0, complete-p.size); serial < oldest; serial++ {
		p.set(buffer.ID(store, serial), 0)
	}
}

// idAt is the latest step that has a place in ofStep.
func (p *Priorities) idAt(buffer Buffer, place int) int {
	store, first := buffer.Find(place)
	last := p.ends[store] - 1
	return buffer.ID(store, last-(last-first)%p.size)
}

func (p *Priorities) set(id int, priority uint32) {
	place := id % len(p.ofStep)
	change := uint64(priority) - uint64(p.ofStep[place]) // it wraps around, and so does the sum
	p.ofStep[place] = priority
	p.total += change
	for i := place + 1; i < len(p.sums); i += i & -i {
		p.sums[i] += change
	}
}

// find returns the place at which the running sum of the priorities passes a mark.
func (p *Priorities) find(mark uint64) (place int) {
	for stride := 1 << bits.Len(uint(len(p.ofStep))); stride > 0; stride /= 2 {
		if next := place + stride; next < len(p.sums) && p.sums[next] <= mark {
			mark -= p.sums[next]
			place = next
		}
	}
	return place
}

// Weigh implements Sampler. It turns down the steps that are drawn often, and the batch's rarest keeps its own gradient.
func (p *Priorities) Weigh(ids []int, weights []float32) {
	priority := func(id int) float64 { return float64(p.ofStep[id%len(p.ofStep)]) }
	lowest := math.Inf(1)
	for _, id := range ids {
		lowest = min(lowest, priority(id))
	}
	for i, id := range ids {
		weights[i] = float32(math.Pow(lowest/priority(id), p.settings.PriorityCorrection))
	}
}

// Report implements Sampler.
func (p *Priorities) Report(id int, loss float64) {
	priority := uint32(1) // no step is left out for good
	if scaled := priorityOne * math.Pow(loss, p.settings.PriorityExponent); scaled > 1 {
		priority = uint32(min(scaled, math.MaxUint32))
	}
	p.highest = max(p.highest, priority)
	p.set(id, priority)
}

type prioritiesHeader struct {
	End     int64
	Highest uint32
}

// Write implements Sampler. It writes store by store.
func (p *Priorities) Write(w io.Writer) error {
	for store, end := range p.ends {
		own := make([]uint32, min(end, p.size))
		for i := range own {
			own[i] = p.ofStep[i*len(p.ends)+store]
		}
		if err := binary.Write(w, binary.LittleEndian, prioritiesHeader{int64(end), p.highest}); err != nil {
			return err
		}
		if err := binary.Write(w, binary.LittleEndian, own); err != nil {
			return err
		}
	}
	return nil
}

var errPriorities = errors.New("its priorities do not fit its replay buffer")

// Read implements Sampler.
func (p *Priorities) Read(r io.Reader, buffer Buffer) error {
	for store := range buffer {
		if err := p.readStore(r, buffer, store); err != nil {
			return err
		}
	}
	return nil
}

func (p *Priorities) readStore(r io.Reader, buffer Buffer, store int) error {
	var header prioritiesHeader
	if err := binary.Read(r, binary.LittleEndian, &header); err != nil {
		return err
	}
	oldest, end := buffer[store].Window()
	if header.End < 0 || header.End > int64(max(0, end-p.returnSteps+1)) || header.Highest == 0 {
		return errPriorities
	}
	p.ends[store], p.highest = int(header.End), header.Highest
	saved := make([]uint32, min(p.ends[store], p.size))
	if err := binary.Read(r, binary.LittleEndian, saved); err != nil {
		return err
	}
	for i, priority := range saved {
		id := p.idAt(buffer, buffer.ID(store, i))
		if _, serial := buffer.Find(id); serial >= oldest && (priority > 0) != buffer.Holds(id) {
			return errPriorities
		}
		p.set(id, priority)
	}
	return nil
}
