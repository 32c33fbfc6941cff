// Package replay remembers experience, in a Store of single frames, and draws from it with a Sampler.
package replay

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"golang.org/x/sys/unix"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
)

// A slot holds a state's newest frame and the step taken from that state. The next state is in the
// next slot. A terminal step needs no next state, so the next life starts there instead.
const (
	frameBytes = env.Side * env.Side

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

// Store keeps the latest steps. Slots are named by serial numbers that never wrap.
type Store struct {
	memory      []byte
	size, slots int
	head        int // the slot of the current state
}

// Slots is the length of a ring that NewStore makes.
func Slots(size, lagSteps int) int { return size + nn.History + 2*lagSteps + 1 }

// NewStore returns a ring that samples from its last size slots, at least 2. A sampled transition
// stays intact for lagSteps more steps.
//
// The memory is mapped outside Go's heap: pages are taken as they fill, and the garbage collector
// does not wait for as much garbage again before it runs.
func NewStore(size, lagSteps int) (*Store, error) {
	slots := Slots(size, lagSteps)
	memory, err := unix.Mmap(-1, 0, slots*SlotBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, fmt.Errorf("no memory for a replay buffer of %d steps (%w): lower buffer_size", size, err)
	}
	return &Store{memory: memory, size: size, slots: slots}, nil
}

// Close frees the frames. No State may be used afterwards.
func (r *Store) Close() {
	if r.memory != nil {
		_ = unix.Munmap(r.memory) // fails only for a range that was never mapped
		r.memory = nil
	}
}

func (r *Store) slot(serial int) *[SlotBytes]byte {
	return (*[SlotBytes]byte)(r.memory[serial%r.slots*SlotBytes:])
}

func (r *Store) putState(frame *env.Frame, age byte) {
	s := r.slot(r.head)
	copy(s[:], frame[:])
	s[ageAt], s[kindAt], s[actionAt], s[rewardAt] = age, stateOnly, 0, 0
}

// Begin starts a life whose first state is four copies of frame.
func (r *Store) Begin(frame *env.Frame) {
	if r.Begun() && r.slot(r.head)[ageAt] > 0 {
		r.head++ // the last step bootstraps from this state
	}
	r.putState(frame, 0)
}

// Begun reports whether there is a current state for Add to go on from.
func (r *Store) Begun() bool { return r.slot(r.head)[kindAt] == stateOnly }

// Add stores a step from the current state, and the frame that it led to.
func (r *Store) Add(action int, reward int8, isTerminal bool, next *env.Frame) {
	s := r.slot(r.head)
	s[kindAt], s[actionAt], s[rewardAt] = ordinary, byte(action), byte(reward)
	r.head++
	if isTerminal {
		s[kindAt], r.slot(r.head)[kindAt] = terminal, empty
		return
	}
	r.putState(next, min(s[ageAt]+1, byte(nn.History-1)))
}

// Window gives the serials that a Sampler draws from: oldest to end-1.
func (r *Store) Window() (oldest, end int) { return max(0, r.head-r.size), r.head }

// Return sums the discounted rewards of up to n steps from serial on, as far as their life goes.
// Unless the last of them is terminal, the value of its next state counts with the given discount.
func (r *Store) Return(serial, n int, gamma float32) (reward, discount float32, last int) {
	for last, discount = serial, 1; ; last++ {
		s := r.slot(last)
		reward, discount = reward+discount*float32(int8(s[rewardAt])), discount*gamma
		if last-serial+1 == n || s[kindAt] == terminal || !r.Holds(last+1) {
			return reward, discount, last
		}
	}
}

// Holds reports whether a slot has a step.
func (r *Store) Holds(serial int) bool {
	return serial >= 0 && serial < r.head && r.head-serial <= r.slots-nn.History && r.slot(serial)[kindAt] >= ordinary
}

// Action is the action of a step.
func (r *Store) Action(serial int) int { return int(r.slot(serial)[actionAt]) }

// Terminal reports whether a step ended a life. If not, the next serial has the state that it led to.
func (r *Store) Terminal(serial int) bool { return r.slot(serial)[kindAt] == terminal }

// State returns a slot's state. Its frames point into the store.
func (r *Store) State(serial int) (state nn.State) {
	age := int(r.slot(serial)[ageAt])
	for i := range state {
		state[i] = (*env.Frame)(r.slot(serial - min(age, nn.History-1-i))[:])
	}
	return state
}

// Write saves the head's serial and a count, then that many slots, oldest first.
func (r *Store) Write(w io.Writer) error {
	count := min(r.head+1, r.slots)
	err := binary.Write(w, binary.LittleEndian, [2]int64{int64(r.head), int64(count)})
	for serial := r.head + 1 - count; serial <= r.head && err == nil; serial++ {
		_, err = w.Write(r.slot(serial)[:])
	}
	return err
}

// Read restores what Write saved from a ring of the same size, after the given number of steps in
// a game with the given number of actions.
func (r *Store) Read(from io.Reader, steps, actions int) error {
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
