package eval

import (
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/sys/errkind"
	"github.com/breakout/breakout/internal/sys/random"
)

// Policy picks actions. *agent.Policy is one.
type Policy interface {
	// Best returns an index into the emulator's actions and, if it has them, the actions' values.
	Best(observation *env.Observation) (action int, q []float32)
}

// A ScreenPolicy is a Policy that crops or shrinks the screens in its own way, or that can fail.
type ScreenPolicy interface {
	Policy
	// NeedsScreens reports whether Choose must be given them.
	NeedsScreens() bool
	// Choose is called in place of Best.
	Choose(observation *env.Observation, screens *env.Screens) (action int, q []float32, err error)
}

// A Player plays the games of a protocol one move at a time. Game i is the same game whoever plays
// it and whatever was played before, which is why scoring, watching and recording agree.
type Player struct {
	Policy Policy // nil plays at random
	// Steer, if set, has the last word on each step's action.
	Steer func(action int) int

	emulator env.Emulator
	env      *env.Env
	protocol Protocol
	actions  []string
	explore  random.Stream

	firstLives int
	quietSteps int // since the last reward or lost life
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
		AgentServes: !protocol.AutoServe, FrameSkip: protocol.FrameSkip,
	})
	if err != nil {
		return nil, errkind.Mark(ErrProtocol, err)
	}
	return &Player{Policy: policy, emulator: emulator, env: e, protocol: protocol, actions: emulator.Actions(), explore: random.New(0, "", 0)}, nil
}

// Env is the game that is being played, for its score, its observation and whether it goes on.
func (p *Player) Env() *env.Env { return p.env }

// Start begins a game, counted from 0.
func (p *Player) Start(game int) error {
	p.explore.Restart(uint64(p.protocol.Seed), "eval", game)
	if policy, ok := p.Policy.(ScreenPolicy); ok && policy.NeedsScreens() {
		p.env.KeepScreens()
	}
	err := p.env.Reset(p.explore.Uint64())
	p.firstLives, p.quietSteps = p.emulator.Lives(), 0
	return err
}

// ShareDone estimates how much of the game has been played, by whichever end is nearer: the cap, or
// the last of the first lives.
func (p *Player) ShareDone() float64 {
	if !p.env.Playing() {
		return 1
	}
	share := max(0, float64(p.firstLives-p.emulator.Lives())/float64(max(p.firstLives, 1)))
	if p.protocol.MaxFrames > 0 {
		share = max(share, float64(p.env.Frames())/float64(p.protocol.MaxFrames))
	}
	return share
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
	} else if action, move.Q, err = p.choose(); err != nil {
		return move, err
	}
	if move.Q != nil && len(move.Q) != len(p.actions) {
		return move, errkind.Errorf(env.ErrNoSuchAction, "the policy values %d actions, and the game has %d: it is for another game", len(move.Q), len(p.actions))
	}
	if p.protocol.Temperature > 0 && move.Source == Chosen {
		if move.Q == nil {
			return move, errkind.Errorf(ErrProtocol, "a temperature needs the actions' values, and the policy gives none: set it to 0")
		}
		action = nn.Temperature(p.protocol.Temperature).Risen(p.quietSteps, p.protocol.TemperatureRiseSteps).Draw(move.Q, p.explore.Float64())
	}
	if p.Steer != nil {
		action = p.Steer(action)
	}
	move.Step, err = p.env.Step(action)
	p.quietSteps++
	if move.Reward != 0 || move.LifeLost {
		p.quietSteps = 0
	}
	return move, err
}

func (p *Player) choose() (action int, q []float32, err error) {
	if policy, ok := p.Policy.(ScreenPolicy); ok {
		return policy.Choose(p.env.Observation(), p.env.Screens())
	}
	action, q = p.Policy.Best(p.env.Observation())
	return action, q, nil
}
