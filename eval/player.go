package eval

import (
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/sys/errkind"
	"github.com/breakout/breakout/internal/sys/random"
)

// Policy picks actions. *agent.Policy is one.
type Policy interface {
	// Best returns an index into the emulator's actions and, if it has them, the actions' values.
	Best(observation *env.Observation) (action int, q []float32)
}

// A Player plays the games of a protocol one move at a time. Game i is the same game whoever plays
// it and whatever was played before, which is why scoring, watching and recording agree.
type Player struct {
	Policy Policy // nil plays at random
	// Steer, if set, has the last word on each step's action.
	Steer func(action int) int

	env      *env.Env
	protocol Protocol
	actions  []string
	explore  random.Stream
}

// Source says who picked a move's action.
type Source int

// The sources.
const (
	Chosen Source = iota // the policy
	Random               // the protocol's ε, or a nil policy
	Serve                // the program, to start a life; its Action is -1 if it pressed nothing
)

// Move is one step or one serve.
type Move struct {
	env.Step
	Source Source
	Q      []float32 // nil if the policy was not asked; valid until the next move
}

// NewPlayer returns a player that is ready for Start. The emulator must be of the protocol's Variant.
func NewPlayer(emulator env.Emulator, policy Policy, protocol Protocol) (*Player, error) {
	e, err := env.New(emulator, env.Options{
		Sticky: protocol.Sticky, MaxNoopFrames: protocol.MaxNoopFrames, NoopEveryServe: protocol.NoopEveryServe, MaxFrames: protocol.MaxFrames,
		AgentServes: !protocol.AutoServe,
	})
	if err != nil {
		return nil, errkind.Mark(ErrProtocol, err)
	}
	return &Player{Policy: policy, env: e, protocol: protocol, actions: emulator.Actions(), explore: random.New(0, "", 0)}, nil
}

// Env is the game that is being played, for its score, its observation and whether it goes on.
func (p *Player) Env() *env.Env { return p.env }

// Start begins a game, counted from 0.
func (p *Player) Start(game int) error {
	p.explore.Restart(uint64(p.protocol.Seed), "eval", game)
	return p.env.Reset(p.explore.Uint64())
}

// Move serves if that is due, and otherwise takes one step.
func (p *Player) Move() (move Move, err error) {
	if p.env.ServeDue() {
		move.Source = Serve
		move.Step, err = p.env.Serve()
		return move, err
	}
	var action int
	if p.Policy == nil || p.explore.Float64() < p.protocol.Epsilon {
		move.Source = Random
		action = p.explore.IntN(len(p.actions))
	} else {
		action, move.Q = p.Policy.Best(p.env.Observation())
	}
	if move.Q != nil && len(move.Q) != len(p.actions) {
		return move, errkind.Errorf(env.ErrNoSuchAction, "the policy values %d actions, and the game has %d: it is for another game", len(move.Q), len(p.actions))
	}
	if p.Steer != nil {
		action = p.Steer(action)
	}
	move.Step, err = p.env.Step(action)
	return move, err
}
