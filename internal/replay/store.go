// Package replay remembers experience, and draws from it. A Store keeps one emulator's steps, and each
// distinct cell of their frames once. A Sampler chooses steps, and a Reader stacks their states for a batch.
package replay

import (
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
)

// A slot has a state's newest frame and the step taken from that state. The next state is in the
// next slot. A terminal step needs no next state, so the next life starts there instead.
type slot struct {
	age    uint8 // how many earlier slots are in the state's stack
	kind   uint8
	action uint8
	reward int8
}

// The kinds of slot. Checkpoints store these numbers.
const (
	empty     = iota
	stateOnly // the current state, or the last one of a truncated game
	ordinary
	terminal
)

const maxAge = uint8(nn.History - 1)

// StepBytes is what the memory and the disk are budgeted by. A step of Breakout takes about a fifth
// of it, and one of pure noise fifteen times as much.
const StepBytes = 500

// Store keeps the latest steps. Slots are named by serial numbers that never wrap.
type Store struct {
	size, slots int
	past        archive // the slots before the head

	// The head is the slot of the current state. Begin may replace its frame, so that stays in pixels.
	head      slot
	headFrame env.Frame
}

// Slots is how many slots a store keeps.
func Slots(size, lagSteps int) int { return size + nn.History + 2*lagSteps + 1 }

// NewStore returns a store that samples from its last size slots, at least 2. A sampled step stays
// for lagSteps more steps.
func NewStore(size, lagSteps int) *Store {
	s := &Store{size: size, slots: Slots(size, lagSteps)}
	s.past.reset(s.slots, 0)
	return s
}

// Bytes is the memory that the store takes.
func (s *Store) Bytes() int { return s.past.bytes() }

func (s *Store) slot(serial int) slot {
	if serial == s.past.end {
		return s.head
	}
	return s.past.slot(serial)
}

// Begin starts a life whose first state is four copies of frame.
func (s *Store) Begin(frame *env.Frame) {
	if s.Begun() && s.head.age > 0 {
		s.past.add(s.head, &s.headFrame) // the last step bootstraps from this state
	}
	s.head = slot{kind: stateOnly}
	s.headFrame = *frame
}

// Begun reports whether there is a current state for Add to go on from.
func (s *Store) Begun() bool { return s.head.kind == stateOnly }

// Add stores a step from the current state, and the frame that it led to.
func (s *Store) Add(action int, reward int8, isTerminal bool, next *env.Frame) {
	step := slot{age: s.head.age, kind: ordinary, action: uint8(action), reward: reward}
	if isTerminal {
		step.kind = terminal
		s.past.add(step, &s.headFrame)
		s.head = slot{kind: empty}
		return
	}
	s.past.add(step, &s.headFrame)
	s.head = slot{age: min(step.age+1, maxAge), kind: stateOnly}
	s.headFrame = *next
}

// Window gives the serials that a Sampler draws from: oldest to end-1.
func (s *Store) Window() (oldest, end int) { return max(0, s.past.end-s.size), s.past.end }

// Holds reports whether a slot has a step.
func (s *Store) Holds(serial int) bool {
	head := s.past.end
	return serial >= 0 && serial < head && head-serial <= s.slots-nn.History && s.slot(serial).kind >= ordinary
}

// Action is the action of a step.
func (s *Store) Action(serial int) int { return int(s.slot(serial).action) }

// Terminal reports whether a step ended a life. If not, the next serial has the state that it led to.
func (s *Store) Terminal(serial int) bool { return s.slot(serial).kind == terminal }

// Return sums the discounted rewards of up to n steps from serial on, as far as their life goes.
// Unless the last of them is terminal, the value of its next state counts with the given discount.
func (s *Store) Return(serial, n int, gamma float32) (reward, discount float32, last int) {
	discount = 1
	for last = serial; ; last++ {
		step := s.slot(last)
		reward += float32(discount * float32(step.reward)) // the conversion keeps Arm from fusing the two steps
		discount *= gamma
		if last-serial+1 == n || step.kind == terminal || !s.Holds(last+1) {
			return reward, discount, last
		}
	}
}
