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

	end     int      // the steps before it have had their first priority
	highest uint32   // so far
	ofStep  []uint32 // by serial, modulo its length; 0 for what cannot be drawn
	sums    []uint64 // a Fenwick tree over ofStep, from index 1
	total   uint64
}

// NewPriorities returns a sampler for a store of the given size.
func NewPriorities(size, returnSteps int, settings Sampling) *Priorities {
	return &Priorities{returnSteps: returnSteps, settings: settings, highest: priorityOne, ofStep: make([]uint32, size), sums: make([]uint64, size+1)}
}

// Fill implements Sampler.
func (p *Priorities) Fill(serials []int, count int, store *Store, rng *rand.Rand) []int {
	if len(serials) == count {
		return serials // a restored batch, whose priorities must stay as they were when it was drawn
	}
	p.catchUp(store)
	for len(serials) < count {
		serials = append(serials, p.serialAt(p.find(rng.Uint64N(p.total))))
	}
	return serials
}

// catchUp admits the steps whose returns are complete, and drops those that have left the window.
func (p *Priorities) catchUp(store *Store) {
	oldest, end := store.Window()
	complete := end - p.returnSteps + 1
	for serial := max(p.end, complete-len(p.ofStep)); serial < complete; serial++ {
		if store.Holds(serial) {
			p.set(serial, p.highest)
		} else {
			p.set(serial, 0)
		}
	}
	p.end = complete
	for serial := max(0, complete-len(p.ofStep)); serial < oldest; serial++ {
		p.set(serial, 0)
	}
}

// serialAt is the latest step that has a place in ofStep.
func (p *Priorities) serialAt(place int) int {
	last := p.end - 1
	return last - (last-place)%len(p.ofStep)
}

func (p *Priorities) set(serial int, priority uint32) {
	place := serial % len(p.ofStep)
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
func (p *Priorities) Weigh(serials []int, weights []float32) {
	priority := func(serial int) float64 { return float64(p.ofStep[serial%len(p.ofStep)]) }
	lowest := math.Inf(1)
	for _, serial := range serials {
		lowest = min(lowest, priority(serial))
	}
	for i, serial := range serials {
		weights[i] = float32(math.Pow(lowest/priority(serial), p.settings.PriorityCorrection))
	}
}

// Report implements Sampler.
func (p *Priorities) Report(serial int, loss float64) {
	priority := uint32(1) // no step is left out for good
	if scaled := priorityOne * math.Pow(loss, p.settings.PriorityExponent); scaled > 1 {
		priority = uint32(min(scaled, math.MaxUint32))
	}
	p.highest = max(p.highest, priority)
	p.set(serial, priority)
}

type prioritiesHeader struct {
	End     int64
	Highest uint32
}

// Write implements Sampler.
func (p *Priorities) Write(w io.Writer) error {
	if err := binary.Write(w, binary.LittleEndian, prioritiesHeader{int64(p.end), p.highest}); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, p.ofStep[:min(p.end, len(p.ofStep))])
}

var errPriorities = errors.New("its priorities do not fit its replay buffer")

// Read implements Sampler.
func (p *Priorities) Read(r io.Reader, store *Store) error {
	var header prioritiesHeader
	if err := binary.Read(r, binary.LittleEndian, &header); err != nil {
		return err
	}
	oldest, end := store.Window()
	if header.End < 0 || header.End > int64(max(0, end-p.returnSteps+1)) || header.Highest == 0 {
		return errPriorities
	}
	p.end, p.highest = int(header.End), header.Highest
	saved := make([]uint32, min(p.end, len(p.ofStep)))
	if err := binary.Read(r, binary.LittleEndian, saved); err != nil {
		return err
	}
	for place, priority := range saved {
		serial := p.serialAt(place)
		if serial >= oldest && (priority > 0) != store.Holds(serial) {
			return errPriorities
		}
		p.set(serial, priority)
	}
	return nil
}
