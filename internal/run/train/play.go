package train

import (
	"cmp"
	"errors"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/sys/random"
)

// A player plays games and retries on one emulator. Of a run's steps, the players take one each in turn.
// They share nothing but the weights, so between two updates each can play its part alone.
type player struct {
	playerState
	index    int
	config   *config.Config
	actor    *agent.Actor
	emulator *ale.Emulator
	gameEnv  *env.Env
	retryEnv *env.Env
	lateEnv  *env.Env
	control  controlTest
	seeds    random.Stream

	ended []endedGame // in the round under way
	err   error
}

// playerState is in checkpoints, so its names are a format.
type playerState struct {
	Steps, Games int         // its own
	Retries      retries     `json:",omitzero"`
	Late         lateRetries `json:",omitzero"`
}

type endedGame struct {
	turn int // the run's step that the player had to make next
	rundir.Game
}

func newPlayer(index int, c *config.Config, actor *agent.Actor, rom string) (_ *player, err error) {
	p := &player{index: index, config: c, actor: actor, control: controlTest{rom: rom, game: c.Game}, seeds: random.New(0, "", 0)}
	if p.emulator, err = ale.Open(c.Game, ale.WithROM(rom)); err != nil {
		return nil, err
	}
	rules := env.Options{Sticky: c.StickyOf(index), MaxNoopFrames: c.MaxNoopFrames, MaxFrames: c.MaxGameFrames, AgentServes: c.Serve == config.AgentServe}
	var gameErr, retryErr, lateErr error
	p.gameEnv, gameErr = env.New(p.emulator, rules)
	p.lateEnv, lateErr = newRetryEnv(p.emulator, rules, c.LateRetryFrames)
	rules.AgentServes = true // a retry is one life, which is under way
	p.retryEnv, retryErr = newRetryEnv(p.emulator, rules, c.RetryFrames)
	return p, cmp.Or(gameErr, retryErr, lateErr)
}

func (p *player) close() {
	p.emulator.Close()
	p.control.close()
}

// env is the one that has the emulator now.
func (p *player) env() *env.Env {
	switch {
	case p.Retries.Active:
		return p.retryEnv
	case p.Late.Active:
		return p.lateEnv
	}
	return p.gameEnv
}

// inTurn numbers the player's nth step, game or retry among those of all the players.
func (p *player) inTurn(n int) int { return n*p.config.Emulators + p.index }

// playUntil takes the player's turns before one of the run's steps. Where an episode is a game, the end of one stops it too.
func (p *player) playUntil(step int, epsilon float64) {
	for p.err == nil && p.inTurn(p.Steps) < step && (p.config.EpisodeSteps > 0 || len(p.ended) == 0) {
		p.err = p.advance(epsilon)
	}
}

// advance makes one serve or one step.
func (p *player) advance(epsilon float64) (err error) {
	if p.playEnded() {
		if err := p.beginPlay(); err != nil {
			return err
		}
	}
	e, turn := p.env(), p.inTurn(p.Steps)
	var step env.Step
	stepsDone := turn
	if e.ServeDue() {
		step, err = p.serve()
	} else {
		step, err = p.step(epsilon)
		stepsDone++
	}
	if err == nil && step.Done() && e == p.gameEnv {
		p.Games++
		p.ended = append(p.ended, endedGame{turn, rundir.Game{Steps: stepsDone, Score: e.Score(), Frames: e.Frames(), Truncated: step.Truncated}})
	}
	return err
}

func (p *player) playEnded() bool {
	retryLost := p.Retries.Active && p.retryEnv.ServeDue()
	return !p.env().Playing() || retryLost
}

// beginPlay starts a game or a retry of either kind.
func (p *player) beginPlay() error {
	p.Retries.Active = p.retryDue()
	p.Late.Active = !p.Retries.Active && p.lateRetryDue()
	switch {
	case p.Retries.Active:
		return p.beginRetry()
	case p.Late.Active:
		return p.beginLateRetry()
	}
	p.Late.Rewards = 0
	p.seeds.Restart(uint64(p.config.Seed), "train", p.inTurn(p.Games))
	return p.gameEnv.Reset(p.seeds.Uint64())
}

func (p *player) serve() (env.Step, error) {
	step, err := p.env().Serve()
	p.actor.Begin(p.env().Observation())
	p.Retries.Marks = nil
	return step, err
}

func (p *player) step(epsilon float64) (env.Step, error) {
	e := p.env()
	step, err := e.Step(p.actor.Act(e.Observation(), epsilon))
	if err != nil {
		return step, err
	}
	if err := p.actor.Observe(step, e.Observation()); err != nil {
		return step, err
	}
	p.Steps++
	return step, cmp.Or(p.noteForRetries(step), p.noteForLateRetries(step))
}

// A savedPlayer is a player in a checkpoint.
type savedPlayer struct {
	State         playerState
	Emulator, Env []byte
}

func (p *player) save() (savedPlayer, error) {
	emulator, emulatorErr := p.emulator.MarshalBinary()
	game, gameErr := p.env().MarshalBinary()
	return savedPlayer{p.playerState, emulator, game}, errors.Join(emulatorErr, gameErr)
}

func (p *player) restore(saved savedPlayer) error {
	p.playerState = saved.State
	return errors.Join(p.emulator.UnmarshalBinary(saved.Emulator), p.env().UnmarshalBinary(saved.Env))
}
