package eval

import (
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/sys/random"
)

// Policy picks actions. *agent.Policy is one.
type Policy interface {
	Best(observation *env.Observation) (action int, q []float32)
}

// A Player plays the games of a protocol one move at a time. Game i is the same game whoever plays
// it and whatever was played before, which is why eval, watch and record agree.
type Player struct {
	Env    *env.Env
	Policy Policy // nil plays at random
	// Steer, if set, has the last word on each step's action.
	Steer func(action int) int

	protocol Protocol
	actions  int
	explore  random.Stream
}

// Move is one step or one serve.
type Move struct {
	env.Step
	Serve bool
	Q     []float32 // nil if the policy was not asked; valid until the next move
}

// NewPlayer returns a player that is ready for Start.
func NewPlayer(emulator env.Emulator, policy Policy, protocol Protocol) (*Player, error) {
	e, err := env.New(emulator, env.Options{
		Sticky: protocol.Sticky, MaxNoopFrames: protocol.MaxNoopFrames, NoopEveryServe: protocol.NoopEveryServe, MaxFrames: protocol.MaxFrames,
	})
	return &Player{Env: e, Policy: policy, protocol: protocol, actions: len(emulator.Actions()), explore: random.New(0, "", 0)}, err
}

// Start begins a game, counted from 0.
func (p *Player) Start(game int) error {
	p.explore.Restart(uint64(p.protocol.Seed), "eval", game)
	return p.Env.Reset(p.explore.Uint64())
}

// Move serves if that is due, and otherwise takes one step.
func (p *Player) Move() (move Move, err error) {
	if p.Env.ServeDue() {
		move.Serve = true
		move.Step, err = p.Env.Serve()
		return move, err
	}
	var action int
	if p.Policy == nil || p.explore.Float64() < p.protocol.Epsilon {
		action = p.explore.IntN(p.actions)
	} else {
		action, move.Q = p.Policy.Best(p.Env.Observation())
	}
	if p.Steer != nil {
		action = p.Steer(action)
	}
	move.Step, err = p.Env.Step(action)
	return move, err
}
