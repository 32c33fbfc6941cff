// Package replay stores experience as a ring of single frames, and stacks them when sampled.
package replay

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"

	"golang.org/x/sys/unix"

	"github.com/breakout/breakout/internal/nn"
)

// A slot holds a state's newest frame and the step taken from that state. The next state is in the
// next slot. A terminal step needs no next state, so the next life starts there instead.
const (
	frameBytes = nn.Side * nn.Side

	ageAt    = frameBytes // how many earlier slots are in the state's stack
	kindAt   = frameBytes + 1
	actionAt = frameBytes + 2
	rewardAt = frameBytes + 3

	// SlotBytes is the memory that one step takes.
	SlotBytes = frameBytes + 4
)

// The kinds of slot.
const (
	empty     = iota
	stateOnly // the current state, or the last one of a truncated game
	ordinary
	terminal
)

// Ring keeps the latest steps. Slots are named by serial numbers that never wrap.
type Ring struct {
	memory      []byte
	size, slots int
	head        int // the slot of the current state
}

// Transition is one stored step.
type Transition struct {
	State, Next nn.State // Next is unset when Terminal
	Action      int
	Terminal    bool
}

// Slots is the length of a ring that New makes.
func Slots(size, lagSteps int) int { return size + nn.History + 2*lagSteps + 1 }

// New returns a ring that samples from its last size slots, at least 2. A sampled transition
// stays intact for lagSteps more steps.
//
// The memory is mapped outside Go's heap: pages are taken as they fill, and the garbage collector
// does not wait for as much garbage again before it runs.
func New(size, lagSteps int) (*Ring, error) {
	slots := Slots(size, lagSteps)
	memory, err := unix.Mmap(-1, 0, slots*SlotBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, fmt.Errorf("no memory for a replay buffer of %d steps (%w): lower buffer_size", size, err)
	}
	return &Ring{memory: memory, size: size, slots: slots}, nil
}

// Close frees the frames. No Transition may be used afterwards.
func (r *Ring) Close() {
	if r.memory != nil {
		_ = unix.Munmap(r.memory) // fails only for a range that was never mapped
		r.memory = nil
	}
}

func (r *Ring) slot(serial int) *[SlotBytes]byte {
	return (*[SlotBytes]byte)(r.memory[serial%r.slots*SlotBytes:])
}

func (r *Ring) putState(frame *nn.Frame, age byte) {
	s := r.slot(r.head)
	copy(s[:], frame[:])
	s[ageAt], s[kindAt], s[actionAt], s[rewardAt] = age, stateOnly, 0, 0
}

// Begin starts a life whose first state is four copies of frame.
func (r *Ring) Begin(frame *nn.Frame) {
	if r.Begun() && r.slot(r.head)[ageAt] > 0 {
		r.head++ // the last step bootstraps from this state
	}
	r.putState(frame, 0)
}

// Begun reports whether there is a current state for Add to go on from.
func (r *Ring) Begun() bool { return r.slot(r.head)[kindAt] == stateOnly }

// Add stores a step from the current state, and the frame that it led to.
func (r *Ring) Add(action int, reward int8, isTerminal bool, next *nn.Frame) {
	s := r.slot(r.head)
	s[kindAt], s[actionAt], s[rewardAt] = ordinary, byte(action), byte(reward)
	r.head++
	if isTerminal {
		s[kindAt], r.slot(r.head)[kindAt] = terminal, empty
		return
	}
	r.putState(next, min(s[ageAt]+1, nn.History-1))
}

// Window gives the serials that AppendChain draws from: oldest to end-1.
func (r *Ring) Window() (oldest, end int) { return max(0, r.head-r.size), r.head }

// AppendChain draws a slot uniformly, and appends the steps in it and in those that follow at strides
// of reach: between 1 and length in all. A chain wraps from the newest steps to the oldest, so that
// neither are drawn less.
//
// Each step is at least reach slots before the head, so that its Return of that length can no longer
// change. The ring's size must exceed reach, and reach steps must have been stored.
func (r *Ring) AppendChain(serials []int, rng *rand.Rand, reach, length int) []int {
	oldest, end := r.Window()
	span := end - reach - oldest + 1
	// No two slots in a row are stateOnly, so this ends soon.
	for before := len(serials); len(serials) == before; {
		first := span - 1 - rng.IntN(span)
		for i := range length {
			if serial := oldest + (first+i*reach)%span; r.Holds(serial) {
				serials = append(serials, serial)
			}
		}
	}
	return serials
}

// Return sums the discounted rewards of up to n steps from serial on, as far as their life goes.
// Unless the last of them is terminal, the value of its next state counts with the given discount.
func (r *Ring) Return(serial, n int, gamma float32) (reward, discount float32, last int) {
	for last, discount = serial, 1; ; last++ {
		s := r.slot(last)
		reward, discount = reward+discount*float32(int8(s[rewardAt])), discount*gamma
		if last-serial+1 == n || s[kindAt] == terminal || !r.Holds(last+1) {
			return reward, discount, last
		}
	}
}

// Holds reports whether At can return a step.
func (r *Ring) Holds(serial int) bool {
	return serial >= 0 && serial < r.head && r.head-serial <= r.slots-nn.History && r.slot(serial)[kindAt] >= ordinary
}

// At returns a step. Its frames point into the ring.
func (r *Ring) At(serial int) Transition {
	s := r.slot(serial)
	t := Transition{State: r.state(serial), Action: int(s[actionAt]), Terminal: s[kindAt] == terminal}
	if !t.Terminal {
		t.Next = r.state(serial + 1)
	}
	return t
}

func (r *Ring) state(serial int) (state nn.State) {
	age := int(r.slot(serial)[ageAt])
	for i := range state {
		state[i] = (*nn.Frame)(r.slot(serial - min(age, nn.History-1-i))[:])
	}
	return state
}

// Write saves the head's serial and a count, then that many slots, oldest first.
func (r *Ring) Write(w io.Writer) error {
	count := min(r.head+1, r.slots)
	err := binary.Write(w, binary.LittleEndian, [2]int64{int64(r.head), int64(count)})
	for serial := r.head + 1 - count; serial <= r.head && err == nil; serial++ {
		_, err = w.Write(r.slot(serial)[:])
	}
	return err
}

// Read restores what Write saved from a ring of the same size, after the given number of steps in
// a game with the given number of actions.
func (r *Ring) Read(from io.Reader, steps, actions int) error {
	var header [2]int64
	if err := binary.Read(from, binary.LittleEndian, &header); err != nil {
		return err
	}
	head, count := int(header[0]), int(header[1])
	if head < steps || head/2 > steps || count != min(head+1, r.slots) || count < 1 {
		return errors.New("its replay buffer has another size")
	}
	r.head = head
	lastKind := byte(terminal)
	for serial := head + 1 - count; serial <= head; serial++ {
		s := r.slot(serial)
		if _, err := io.ReadFull(from, s[:]); err != nil {
			return err
		}
		kind := s[kindAt]
		inOrder := kind >= ordinary || kind == stateOnly && serial > 0 && lastKind != stateOnly
		if serial == head {
			inOrder = kind <= stateOnly
		}
		if !inOrder || kind > terminal || int(s[ageAt]) > min(serial, nn.History-1) || int(s[actionAt]) >= actions {
			return errors.New("its replay buffer is damaged")
		}
		lastKind = kind
	}
	return nil
}
