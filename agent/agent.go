// Package agent is a Double DQN agent: it acts, observes, learns, and saves and loads what it learnt.
//
// For each life call Begin, then Act, Observe and Learn for each step. With equal settings and
// equal experience, two agents have equal weights to the bit, on any number of threads.
package agent

import (
	"errors"
	"fmt"
	"slices"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/fast/pool"
	"github.com/breakout/breakout/internal/replay"
	"github.com/breakout/breakout/internal/sys/random"
)

// maxThreads is the most that an update can keep busy.
const maxThreads = 4

// Agent learns one game. Its methods belong to one goroutine, and none may be called after Close.
type Agent struct {
	settings  Settings
	game      string
	shape     nn.Shape
	pool      *pool.Pool
	backend   nn.Backend
	policy    Policy
	ring      *replay.Ring
	update    *update
	counters  counters
	rateShare float64
	average   []float32 // of the weights; nil unless the settings ask for it
	flat      []float32 // room for one copy of the weights
}

// counters is the agent's state apart from weights and replay.
type counters struct {
	Steps, Updates  int
	Averaged        int   // the target copies in the average
	Periods         int   // the update periods that Learn has dealt with
	Drawn           []int // the batch of the next update, if it has been drawn
	Explore, Sample random.Stream
}

// New returns an untrained agent for a game with the given number of actions. It uses up to
// threads threads, the caller's among them.
func New(game string, actions int, settings Settings, threads int) (*Agent, error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	a := &Agent{settings: settings, game: game, shape: settings.shape(actions), rateShare: 1, pool: pool.New(min(threads, maxThreads))}
	var err error
	if a.backend, err = newBackend(settings.Backend, a.shape, a.pool); err == nil {
		a.ring, err = replay.New(settings.BufferSize, settings.lagSteps())
	}
	if err != nil {
		a.pool.Close()
		return nil, err
	}
	seed := uint64(settings.Seed)
	a.flat = a.shape.InitialWeights(random.New(seed, "weights", 0).Rand)
	a.shape.StressMotion(a.flat, float32(settings.MotionGain))
	a.backend.Import(nn.Online, a.flat)
	a.backend.Freeze()
	if settings.AverageCopies > 0 {
		a.average = slices.Clone(a.flat)
	}
	a.policy = Policy{a.backend.NewActor(), make([]float32, actions)}
	a.update = newUpdate(settings, actions, a.backend)
	a.counters = counters{Explore: random.New(seed, "explore", 0), Sample: random.New(seed, "sample", 0)}
	return a, nil
}

// Close frees the agent's threads and its replay buffer.
func (a *Agent) Close() {
	a.pool.Close()
	a.ring.Close()
}

// Act chooses a random action with chance epsilon, and otherwise the best one.
func (a *Agent) Act(observation *env.Observation, epsilon float64) int {
	if a.counters.Explore.Float64() < epsilon {
		return a.counters.Explore.IntN(a.shape.Actions)
	}
	action, _ := a.policy.Best(observation)
	return action
}

// Best is Policy.Best for the online network as it stands. Calling it changes nothing in training.
func (a *Agent) Best(observation *env.Observation) (action int, q []float32) {
	return a.policy.Best(observation)
}

// Begin starts a life at the observation that Serve left.
func (a *Agent) Begin(observation *env.Observation) { a.ring.Begin(newest(observation)) }

// Observe stores a step and the observation that it led to. For learning, the reward is clipped to
// ±1, and a lost life is terminal while a truncated game is not.
func (a *Agent) Observe(step env.Step, next *env.Observation) error {
	switch {
	case !a.ring.Begun():
		return errors.New("no life is under way: call Begin after each serve")
	case step.Action < 0 || step.Action >= a.shape.Actions:
		return fmt.Errorf("no action %d: the game has actions 0 to %d", step.Action, a.shape.Actions-1)
	case step.Reward < 0 && a.shape.Head == nn.PaperHead:
		return fmt.Errorf("%s gives negative rewards, and the paper's head has no negative Q-values: use the linear head", a.game)
	}
	if a.period() > a.counters.Periods {
		a.pool.Wait() // Learn is overdue, and the drawn batch's frames are about to be overwritten
	}
	a.ring.Add(step.Action, int8(max(-1, min(step.Reward, 1))), step.LifeLost || step.GameOver, newest(next))
	a.counters.Steps++
	return nil
}

func (a *Agent) period() int { return a.counters.Steps / a.settings.UpdatePeriodSteps }

func newest(observation *env.Observation) *env.Frame { return &observation[len(observation)-1] }

// ScaleRate sets the step size to a share of the settings' LearningRate. A saved state omits it.
func (a *Agent) ScaleRate(share float64) { a.rateShare = share }

// Stats are sums over some updates. Divide them by Updates for the means.
type Stats struct {
	Updates int
	Loss    float64
	Q       float64 // the mean value of the actions taken
	Live    float64 // the share of features that are not zero somewhere in the batch
}

// Add adds other's sums to s.
func (s *Stats) Add(other Stats) {
	*s = Stats{s.Updates + other.Updates, s.Loss + other.Loss, s.Q + other.Q, s.Live + other.Live}
}

// Learn makes the updates and the target copy that are due. Call it after every Observe.
func (a *Agent) Learn() (stats Stats) {
	s, c := &a.settings, &a.counters
	last := c.Periods
	if c.Periods = a.period(); c.Periods == last {
		return stats
	}
	warm := c.Steps >= max(min(s.WarmupSteps, s.BufferSize), s.ReturnSteps)
	if len(c.Drawn) > 0 {
		stats = a.finishUpdate()
	}
	if warm && s.lagSteps() == 0 {
		for range s.UpdatesPerPeriod {
			a.startUpdate()
			stats.Add(a.finishUpdate())
		}
	}
	if periods := s.TargetPeriodSteps / s.UpdatePeriodSteps; c.Periods/periods > last/periods {
		a.backend.Freeze()
		a.update.cache.clear()
		a.blendAverage()
	}
	if warm && s.lagSteps() > 0 {
		a.startUpdate()
	}
	return stats
}

// startUpdate draws a batch, unless one was restored, and computes its gradient in the background.
func (a *Agent) startUpdate() {
	s, c := &a.settings, &a.counters
	for len(c.Drawn) < s.BatchSize {
		c.Drawn = a.ring.AppendChain(c.Drawn, c.Sample.Rand, s.ReturnSteps, min(s.ChainLength, s.BatchSize-len(c.Drawn)))
	}
	a.update.load(a.ring, c.Drawn)
	a.pool.Start(a.update.job)
}

func (a *Agent) finishUpdate() Stats {
	s, c := &a.settings, &a.counters
	a.pool.Wait()
	c.Updates, c.Drawn = c.Updates+1, c.Drawn[:0]
	a.backend.Apply(nn.Step{
		HeavyBall: s.Optimizer == "heavy-ball", Rate: s.LearningRate * a.rateShare,
		Momentum: s.Momentum, AdamEpsilon: s.AdamEpsilon, Count: c.Updates,
	})
	return a.update.stats
}

// Weights returns the online network's weights in the order of the model file. They are valid
// until the agent's next call.
func (a *Agent) Weights() []float32 {
	a.backend.Export(nn.Online, a.flat)
	return a.flat
}

// blendAverage keeps a plain mean at first, so that the initial weights leave no trace.
func (a *Agent) blendAverage() {
	if a.average == nil {
		return
	}
	a.counters.Averaged++
	share := 1 / float32(min(a.counters.Averaged, a.settings.AverageCopies))
	for i, w := range a.Weights() {
		a.average[i] += share * (w - a.average[i])
	}
}

// Model returns a copy of the online network, or of its average if the settings ask for one.
func (a *Agent) Model() *Model {
	weights := a.average
	if weights == nil {
		weights = a.Weights()
	}
	return &Model{game: a.game, shape: a.shape, weights: slices.Clone(weights)}
}
