package agent

// This file is the algorithm, in its order: act, store, sample, target, loss, step.

import (
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/sys/errkind"
)

// Begin starts a life at the observation that Serve left.
func (a *Agent) Begin(observation *env.Observation) {
	a.storeLock.Lock()
	defer a.storeLock.Unlock()
	a.store.Begin(newest(observation))
}

func newest(observation *env.Observation) *env.Frame { return &observation[len(observation)-1] }

// Act chooses a random action with probability epsilon, and otherwise the best one.
func (a *Agent) Act(observation *env.Observation, epsilon float64) int {
	if a.counters.Explore.Float64() < epsilon {
		return a.counters.Explore.IntN(a.shape.Actions)
	}
	action, _ := a.policy.Best(observation)
	return action
}

// Observe stores a step and the observation that it led to. For learning, the reward is clipped to
// ±1, and a lost life costs LifePenalty and is terminal. A truncated game is not terminal.
func (a *Agent) Observe(step env.Step, next *env.Observation) error {
	switch {
	case !a.store.Begun():
		return errkind.Errorf(env.ErrOutOfTurn, "no life is under way: call Begin after each serve")
	case step.Action < 0 || step.Action >= a.shape.Actions:
		return errkind.Errorf(env.ErrNoSuchAction, "no action %d: the game has actions 0 to %d", step.Action, a.shape.Actions-1)
	case step.Reward < 0 && !a.shape.HasOutputLayer():
		return errkind.Errorf(ErrSettings, "%s gives negative rewards, and the paper's head has no negative Q-values: use the linear head", a.game)
	}
	if a.period() > a.counters.Periods {
		a.pool.Wait() // Learn is overdue, and the drawn steps are about to leave the store
	}
	reward := max(-1, min(step.Reward, 1))
	if step.LifeLost {
		reward -= a.settings.LifePenalty
	}
	a.storeLock.Lock()
	defer a.storeLock.Unlock()
	a.store.Add(step.Action, int8(reward), step.LifeLost || step.GameOver, newest(next))
	a.counters.Steps++
	return nil
}

func (a *Agent) period() int { return a.counters.Steps / a.settings.UpdatePeriodSteps }

// Learn makes the updates and the sync of the target network that are due. Call it after every Observe.
func (a *Agent) Learn() (stats Stats) {
	s, c := &a.settings, &a.counters
	lastPeriod := c.Periods
	c.Periods = a.period()
	if c.Periods == lastPeriod {
		return stats
	}
	warm := c.Steps >= max(min(s.WarmupSteps, s.BufferSize), s.ReturnSteps)
	drawsEarly := s.lagSteps() > 0

	if len(c.Drawn) > 0 {
		stats = a.finishUpdate()
	}
	if warm && !drawsEarly {
		for range s.UpdatesPerPeriod {
			a.startUpdate()
			stats.Add(a.finishUpdate())
		}
	}
	if periodsPerSync := s.TargetPeriodSteps / s.UpdatePeriodSteps; c.Periods/periodsPerSync > lastPeriod/periodsPerSync {
		if warm {
			a.decayWeights(periodsPerSync * s.UpdatesPerPeriod)
		}
		a.backend.SyncTarget()
		a.batch.cache.clear()
		a.blendAverage()
	}
	if warm && drawsEarly {
		a.startUpdate()
	}
	return stats
}

// startUpdate draws a batch, unless one was restored, and computes its gradient in the background.
func (a *Agent) startUpdate() {
	c := &a.counters
	c.Drawn = a.sampler.Fill(c.Drawn, a.settings.BatchSize, a.store, c.Sample.Rand)
	a.batch.oldest, a.batch.end = a.store.Window()
	a.pool.Start(a.gradientJob)
}

func (a *Agent) computeGradient() {
	b := a.batch
	a.storeLock.Lock()
	b.load(a.store, a.counters.Drawn)
	a.storeLock.Unlock()
	b.forward(a.backend)
	a.stats = Stats{Updates: 1, Live: b.Live}
	size := float64(len(b.samples))
	a.sampler.Weigh(a.counters.Drawn, b.weights)
	for i, s := range b.samples {
		outputs, gradient := b.row(b.Outputs, i), b.row(b.dOutputs, i)
		b.samples[i].loss = a.head.Loss(outputs, a.tdTarget(s), gradient)
		for output := range gradient {
			gradient[output] *= b.weights[i]
		}
		a.stats.Loss += b.samples[i].loss / size
		a.stats.Q += float64(a.head.Value(outputs, s.action)) / size
	}
	a.backend.Backward(b.dOutputs)
}

// tdTarget gathers what a sample's target is made of.
func (a *Agent) tdTarget(s sample) nn.TDTarget {
	b := a.batch
	td := nn.TDTarget{Action: s.action, Reward: s.reward, Discount: s.discount, Huber: a.settings.Loss == huberLoss, BatchSize: len(b.samples)}
	if !s.terminal {
		// The target network values the next action. In Double DQN the online network picks it.
		td.Next = b.cache.row(s.nextSerial)
		picker := td.Next
		if b.double {
			picker = b.row(b.NextOutputs, s.nextRow)
		}
		td.NextAction = nn.Greedy(a.head, picker, b.q[:a.shape.Actions])
	}
	if a.settings.ActionGap > 0 {
		// Advantage learning keeps the best action's value, and widens its lead over the others.
		best := nn.Greedy(a.head, b.cache.row(s.serial), b.q[:a.shape.Actions])
		td.Penalty = float32(a.settings.ActionGap) * (b.q[best] - b.q[s.action])
	}
	return td
}

// finishUpdate waits for the gradient, and moves the weights against it.
func (a *Agent) finishUpdate() Stats {
	s, c := &a.settings, &a.counters
	a.pool.Wait()
	for _, drawn := range a.batch.samples {
		a.sampler.Report(drawn.serial, drawn.loss)
	}
	c.Updates++
	c.Drawn = c.Drawn[:0]
	a.backend.Apply(nn.Step{
		HeavyBall: s.Optimizer == heavyBall, LearningRate: s.LearningRate * a.learningRateShare,
		Momentum: s.Momentum, AdamEpsilon: s.AdamEpsilon, Count: c.Updates,
		EncoderGain: s.EncoderRateGain, MotionGain: float32(s.MotionRateGain),
	})
	return a.stats
}
