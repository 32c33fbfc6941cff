package agent

// This file is the first half of the algorithm: act, and store. learn.go has the rest.

import (
	"sync"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/replay"
	"github.com/breakout/breakout/internal/sys/errkind"
	"github.com/breakout/breakout/internal/sys/random"
)

// An Actor plays one of an agent's emulators, and stores its steps. Actors may work side by side, each
// on one goroutine, but not while any method of the agent itself runs, other than Together.
type Actor struct {
	counters actorCounters
	agent    *Agent
	policy   *Policy
	store    *replay.Store
	// storeLock is held to change the store, and by the background job to read it. A drawn step reads
	// the same whenever that is.
	storeLock   sync.RWMutex
	drawnWindow window // the store's, when the batch was drawn
	stepsAtDraw int
}

type actorCounters struct {
	Steps      int
	QuietSteps int `json:",omitempty"` // since the last reward, in this life
	Explore    random.Stream
}

type window struct{ oldest, end int }

// Actor returns that of an emulator, counted from 0.
func (a *Agent) Actor(emulator int) *Actor { return a.actors[emulator] }

// Together calls task(0) to task(n-1) on the agent's threads, beside the update that is under way, and
// waits for them. The weights stay as they are until Learn, so it makes no difference which actor goes first.
func (a *Agent) Together(n int, task func(i int)) { a.pool.Run(n, task) }

// Begin is the first actor's.
func (a *Agent) Begin(observation *env.Observation) { a.actors[0].Begin(observation) }

// Act is the first actor's.
func (a *Agent) Act(observation *env.Observation, epsilon float64) int {
	return a.actors[0].Act(observation, epsilon)
}

// Observe is the first actor's.
func (a *Agent) Observe(step env.Step, next *env.Observation) error {
	return a.actors[0].Observe(step, next)
}

// Begin starts a life at the observation that Serve left.
func (a *Actor) Begin(observation *env.Observation) {
	a.storeLock.Lock()
	defer a.storeLock.Unlock()
	a.store.Begin(newest(observation))
	a.counters.QuietSteps = 0
}

func newest(observation *env.Observation) *env.Frame { return &observation[len(observation)-1] }

// Act chooses a random action with probability epsilon, and otherwise the best one, or one that is drawn
// at the settings' Temperature.
func (a *Actor) Act(observation *env.Observation, epsilon float64) int {
	if a.counters.Explore.Float64() < epsilon {
		return a.counters.Explore.IntN(a.agent.shape.Actions)
	}
	action, q := a.policy.Best(observation)
	if s := &a.agent.settings; s.Temperature > 0 {
		return nn.Temperature(s.Temperature).Risen(a.counters.QuietSteps, s.TemperatureRiseSteps).Draw(q, a.counters.Explore.Float64())
	}
	return action
}

// Observe stores a step and the observation that it led to. For learning, the reward is clipped to
// ±1, and a lost life costs LifePenalty and is terminal. A truncated game is not terminal.
func (a *Actor) Observe(step env.Step, next *env.Observation) error {
	shape, settings := &a.agent.shape, &a.agent.settings
	switch {
	case !a.store.Begun():
		return errkind.Errorf(env.ErrOutOfTurn, "no life is under way: call Begin after each serve")
	case step.Action < 0 || step.Action >= shape.Actions:
		return errkind.Errorf(env.ErrNoSuchAction, "no action %d: the game has actions 0 to %d", step.Action, shape.Actions-1)
	case step.Reward < 0 && !shape.HasOutputLayer():
		return errkind.Errorf(ErrSettings, "%s gives negative rewards, and the paper's head has no negative Q-values: use the linear head", a.agent.game)
	}
	if a.counters.Steps-a.stepsAtDraw >= settings.UpdatePeriodSteps {
		a.agent.pool.Wait() // Learn is overdue, and the drawn steps are about to leave the store
	}
	reward := max(-1, min(step.Reward, 1))
	if step.LifeLost {
		reward -= settings.LifePenalty
	}
	a.storeLock.Lock()
	defer a.storeLock.Unlock()
	a.store.Add(step.Action, int8(reward), step.LifeLost || step.GameOver, newest(next))
	a.counters.Steps++
	a.counters.QuietSteps++
	if step.Reward != 0 {
		a.counters.QuietSteps = 0
	}
	return nil
}
