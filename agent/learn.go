package agent

// This file is the second half of the algorithm, in its order: sample, target, loss, step.

import (
	"math"
	"slices"

	"github.com/breakout/breakout/internal/nn"
)

// Learn makes the updates and the sync of the target network that are due. Call it after every Observe,
// or at least whenever the actors' steps add up to a multiple of UpdatePeriodSteps.
func (a *Agent) Learn() (stats Stats) {
	s, c := &a.settings, &a.counters
	steps, fewestSteps := a.steps()
	lastPeriod := c.Periods
	c.Periods = steps / s.UpdatePeriodSteps
	if c.Periods == lastPeriod {
		return stats
	}
	warm := steps >= min(s.WarmupSteps, s.BufferSize) && fewestSteps >= s.ReturnSteps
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
		a.syncTarget(warm, periodsPerSync*s.UpdatesPerPeriod)
	}
	if warm && drawsEarly {
		a.startUpdate()
	}
	return stats
}

// syncTarget also shrinks the weights for many updates at once, which spares each a pass over them.
func (a *Agent) syncTarget(warm bool, updates int) {
	s, c := &a.settings, &a.counters
	var sync nn.Sync
	if decay := s.WeightDecay * a.decayShare; warm && decay > 0 {
		sync.Kept = max(float32(math.Exp(-decay*s.LearningRate*a.learningRateShare*float64(updates))), math.SmallestNonzeroFloat32)
	}
	// The average starts after the first update, and is a plain mean at first, so that the initial weights leave no trace.
	if s.AverageCopies > 0 && c.Updates > 0 {
		c.Averaged++
		sync.AverageShare = 1 / float32(min(c.Averaged, s.AverageCopies))
	}
	a.backend.SyncTarget(sync)
	for _, shard := range a.shards {
		shard.cache.clear()
	}
}

// startUpdate draws a batch, unless one was restored, and computes its gradient in the background.
func (a *Agent) startUpdate() {
	c := &a.counters
	c.Drawn = a.sampler.Fill(c.Drawn, a.settings.BatchSize, a.buffer, c.Sample.Rand)
	// A shard reads fastest from few stores.
	slices.SortStableFunc(c.Drawn, func(first, second int) int { return first%len(a.buffer) - second%len(a.buffer) })
	for _, actor := range a.actors {
		actor.drawnWindow.oldest, actor.drawnWindow.end = actor.store.Window()
		actor.stepsAtDraw = actor.counters.Steps
	}
	a.pool.Start(a.gradientJob)
}

func (a *Agent) computeGradient() {
	a.sampler.Weigh(a.counters.Drawn, a.sampleWeights)
	a.pool.Run(len(a.shards), a.shardTask)
}

func (a *Agent) computeShard(index int) {
	b := a.shards[index]
	b.load(a.actors, a.counters.Drawn[b.first:b.end])
	b.forward()
	b.stats = Stats{Live: b.Live / float64(len(a.shards))}
	size := float64(a.settings.BatchSize)
	for i, s := range b.samples {
		outputs, gradient := b.row(b.Outputs, i), b.row(b.dOutputs, i)
		b.samples[i].loss = a.head.Loss(outputs, a.tdTarget(b, s), gradient)
		for output := range gradient {
			gradient[output] *= a.sampleWeights[b.first+i]
		}
		b.stats.Loss += b.samples[i].loss / size
		b.stats.Q += float64(a.head.Value(outputs, s.action)) / size
	}
	b.network.Backward(b.dOutputs)
}

// tdTarget gathers what a sample's target is made of.
func (a *Agent) tdTarget(b *shard, s sample) nn.TDTarget {
	settings, q := &a.settings, b.q[:a.shape.Actions]
	td := nn.TDTarget{
		Action: s.action, Reward: s.reward, Discount: s.discount,
		Huber: settings.Loss == huberLoss, BatchSize: settings.BatchSize,
	}
	if settings.ActionGap > 0 {
		// Advantage learning keeps the best action's value, and widens its lead over the others.
		best := nn.Greedy(a.head, b.cache.row(s.id), q)
		td.Penalty = float32(settings.ActionGap) * (q[best] - q[s.action])
	}
	if !s.terminal {
		// The target network values the next action. In Double DQN the online network picks it.
		td.Next = b.cache.row(s.nextID)
		picker := td.Next
		if b.double {
			picker = b.row(b.NextOutputs, s.nextRow)
		}
		td.NextAction = nn.Greedy(a.head, picker, q)
	}
	return td
}

// finishUpdate waits for the gradient, and moves the weights against it.
func (a *Agent) finishUpdate() Stats {
	s, c := &a.settings, &a.counters
	a.pool.Wait()
	stats := Stats{Updates: 1}
	for _, shard := range a.shards {
		stats.Add(shard.stats)
		for _, drawn := range shard.samples {
			a.sampler.Report(drawn.id, drawn.loss)
		}
	}
	c.Updates++
	c.Drawn = c.Drawn[:0]
	a.backend.Apply(nn.Step{
		HeavyBall: s.Optimizer == heavyBall, LearningRate: s.LearningRate * a.learningRateShare,
		Momentum: s.Momentum, AdamEpsilon: s.AdamEpsilon, Count: c.Updates,
		EncoderGain: s.EncoderRateGain, MotionGain: float32(s.MotionRateGain), Whitening: a.whitening, ActionGain: s.actionGain(),
	})
	return stats
}
