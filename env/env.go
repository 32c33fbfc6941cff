// Package env turns an emulator's frames into an agent's observations.
//
// The preprocessing is that of Gymnasium's AtariPreprocessing: each action lasts four frames, the
// brighter of the last two screens is shrunk to 84×84, and four such pictures are stacked.
//
// A game is Reset, then for each life one Serve and any number of Steps.
package env

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/breakout/breakout/internal/sys/errkind"
	"github.com/breakout/breakout/internal/sys/random"
)

const (
	// Side is the width and height of a Frame.
	Side = 84
	// FramesPerStep is how many emulator frames an action lasts, unless Options say otherwise.
	FramesPerStep = 4
)

// The kinds of error, for errors.Is.
var (
	// ErrOutOfTurn means that a call broke the order of Reset, Serve and Step.
	ErrOutOfTurn = errors.New("out of turn")
	// ErrNoSuchAction means that an action is not one of the game's.
	ErrNoSuchAction = errors.New("no such action")
	// ErrBadState means that a saved game is damaged, or from another game or version.
	ErrBadState = errors.New("bad saved game")
)

// Frame is one preprocessed picture, row by row.
type Frame = [Side * Side]byte

// Observation is the last four frames, oldest first.
type Observation [4]Frame

// Screens is an Observation before it is shrunk: each is as large as the emulator's screen, row by row.
type Screens [len(Observation{})][]byte

// Emulator is a console that runs one frame at a time. *ale.Emulator is one.
type Emulator interface {
	Actions() []string
	Size() (width, height int)
	Reset() error
	Act(action int) (reward int, err error)
	Lives() int
	GameOver() bool
	Gray(to []byte)
}

// Options are the rules of play. The zero value has no randomness and no time limit.
type Options struct {
	Sticky         float64 // the probability that a frame repeats the action of the frame before
	MaxNoopFrames  int     // a game starts with 1 to this many frames of doing nothing
	NoopEveryServe bool    // and so does every later life
	MaxFrames      int     // a game is truncated at this frame
	AgentServes    bool    // Serve does not press FIRE
	FrameSkip      int     // the frames that an action lasts; 0 means FramesPerStep
}

// Step is what came of one action.
type Step struct {
	Action     int  // -1 for a serve that pressed nothing
	Frame      int  // frames since Reset, before the action
	Reward     int  // raw
	NoopReward int  // of the no-op frames before a serve; it is not in Reward
	Lives      int  // after the action
	LifeLost   bool // Serve is due, unless the game is done
	GameOver   bool
	Truncated  bool // the time limit ended a game that was not over
}

// Done reports whether the game has ended, for either reason.
func (s Step) Done() bool { return s.GameOver || s.Truncated }

// Env plays games on one emulator.
type Env struct {
	emulator   Emulator
	options    Options
	actions    int
	noop, fire int // -1 if the game has no such action

	position    position
	screens     [2][]byte // the last two, newest first
	shrinker    *shrinker
	observation Observation
	unshrunk    Screens // nil ones, unless KeepScreens was called
}

// position is where a game stands.
type position struct {
	Random               random.Stream
	Frames, Score, Lives int
	LastAction           int
	Playing, Served      bool
}

// New returns an environment that is ready for Reset.
func New(emulator Emulator, options Options) (*Env, error) {
	width, height := emulator.Size()
	switch {
	case !(options.Sticky >= 0 && options.Sticky < 1):
		return nil, fmt.Errorf("sticky is %v: it must be at least 0 and below 1", options.Sticky)
	case options.MaxNoopFrames < 0 || options.MaxFrames < 0 || options.FrameSkip < 0:
		return nil, errors.New("a number of frames is negative: use 0 for none")
	case width < Side || height < Side:
		return nil, fmt.Errorf("the screen is %d×%d: it must be at least %d×%[3]d", width, height, Side)
	}
	options.FrameSkip = cmp.Or(options.FrameSkip, FramesPerStep)
	actions := emulator.Actions()
	return &Env{
		emulator: emulator, options: options, actions: len(actions),
		noop: slices.Index(actions, "NOOP"), fire: slices.Index(actions, "FIRE"),
		position: position{Random: random.New(0, "", 0)},
		screens:  [2][]byte{make([]byte, width*height), make([]byte, width*height)},
		shrinker: newShrinker(width, height),
	}, nil
}

// Reset starts a game. The seed fixes its no-ops and sticky actions.
func (e *Env) Reset(seed uint64) error {
	if err := e.emulator.Reset(); err != nil {
		return err
	}
	e.position = position{Random: e.position.Random, Lives: e.emulator.Lives(), LastAction: max(e.noop, 0), Playing: true}
	e.position.Random.Restart(seed, "env", 0)
	e.emulator.Gray(e.screens[0])
	copy(e.screens[1], e.screens[0])
	e.fillObservation()
	return nil
}

// Playing reports whether a game is under way.
func (e *Env) Playing() bool { return e.position.Playing }

// ServeDue reports whether a life is waiting for Serve.
func (e *Env) ServeDue() bool { return e.position.Playing && !e.position.Served }

// Score is the game's raw score so far.
func (e *Env) Score() int { return e.position.Score }

// Frames counts the emulator frames since Reset.
func (e *Env) Frames() int { return e.position.Frames }

// Observation is what the agent sees now. The next Reset, Serve or Step overwrites it.
func (e *Env) Observation() *Observation { return &e.observation }

// KeepScreens has Screens follow the observation, from the next Reset on. MarshalBinary does not save them.
func (e *Env) KeepScreens() {
	for i := 0; i < len(e.unshrunk) && e.unshrunk[i] == nil; i++ {
		e.unshrunk[i] = make([]byte, len(e.screens[0]))
	}
}

// Screens is the observation before it was shrunk. It needs KeepScreens, and is overwritten as the observation is.
func (e *Env) Screens() *Screens { return &e.unshrunk }

func (e *Env) pushScreen() {
	oldest := e.unshrunk[0]
	copy(e.unshrunk[:], e.unshrunk[1:])
	e.unshrunk[len(e.unshrunk)-1] = oldest
	first, second := e.screens[0][:len(oldest)], e.screens[1][:len(oldest)]
	for i := range oldest {
		oldest[i] = max(first[i], second[i])
	}
}

// Serve starts a life: the no-op frames that are due, then one step of FIRE if the game has it.
// The observation becomes four copies of the last frame. Where the agent serves and no no-ops are
// due, no frame passes and the observation stays.
func (e *Env) Serve() (Step, error) {
	p := &e.position
	if !e.ServeDue() {
		return Step{}, errkind.Errorf(ErrOutOfTurn, "no serve is due: call Serve after Reset and after a lost life")
	}
	noopsDue := e.noop >= 0 && e.options.MaxNoopFrames > 0 && (p.Frames == 0 || e.options.NoopEveryServe)
	noopReward := 0
	if noopsDue {
		noops, err := e.hold(e.noop, 1+p.Random.IntN(e.options.MaxNoopFrames))
		if err != nil {
			return Step{}, err
		}
		noopReward = noops.Reward
	}
	action, frames := e.fire, e.options.FrameSkip
	if e.fire < 0 || e.options.AgentServes || !p.Playing {
		action, frames = -1, 0
	}
	step, err := e.hold(action, frames)
	step.NoopReward = noopReward
	p.Served = !step.LifeLost
	if noopsDue || !e.options.AgentServes {
		e.fillObservation()
	}
	return step, err
}

// Step holds an action for FrameSkip frames, or until the game ends.
func (e *Env) Step(action int) (Step, error) {
	switch {
	case !e.position.Playing:
		return Step{}, errkind.Errorf(ErrOutOfTurn, "no game is under way: call Reset")
	case e.ServeDue():
		return Step{}, errkind.Errorf(ErrOutOfTurn, "a life is waiting to start: call Serve")
	case action < 0 || action >= e.actions:
		return Step{}, errkind.Errorf(ErrNoSuchAction, "no action %d: the game has actions 0 to %d", action, e.actions-1)
	}
	step, err := e.hold(action, e.options.FrameSkip)
	e.position.Served = !step.LifeLost
	copy(e.observation[:], e.observation[1:])
	e.observation[len(e.observation)-1] = *e.shrinker.shrink(e.screens[0], e.screens[1])
	e.pushScreen()
	return step, err
}

func (e *Env) hold(action, frames int) (Step, error) {
	p := &e.position
	step := Step{Action: action, Frame: p.Frames}
	for i := 0; i < frames && p.Playing; i++ {
		if e.options.Sticky == 0 || p.Random.Float64() >= e.options.Sticky {
			p.LastAction = action
		}
		reward, err := e.emulator.Act(p.LastAction)
		if err != nil {
			return step, err
		}
		step.Reward += reward
		p.Frames++
		p.Playing = !e.emulator.GameOver() && p.Frames != e.options.MaxFrames
		e.screens[0], e.screens[1] = e.screens[1], e.screens[0]
		e.emulator.Gray(e.screens[0])
	}
	step.Lives = e.emulator.Lives()
	step.GameOver = e.emulator.GameOver()
	step.LifeLost = step.Lives < p.Lives
	step.Truncated = !p.Playing && !step.GameOver
	p.Score += step.Reward
	p.Lives = step.Lives
	return step, nil
}

func (e *Env) fillObservation() {
	frame := e.shrinker.shrink(e.screens[0], e.screens[1])
	for i := range e.observation {
		e.observation[i] = *frame
		e.pushScreen()
	}
}
