package config

// A run that starts from a model's weights must not undo what they have learnt. A new run's settings
// would: their large learning rate, on the few steps in a new buffer, ruins a good agent within minutes.

import (
	"cmp"
	"strconv"
)

// Onward gives the settings with which a run would have gone on after some episodes: its own, with
// each schedule held where it stood.
func (c Config) Onward(episodesDone int) Config {
	last := max(episodesDone-1, 0)
	epsilon := c.Epsilon(last)
	const leastShare = 0.01 // a learning rate that fell to 0 would teach nothing
	c.LearningRate *= max(c.LearningRateShare(last), leastShare)
	c.WeightDecay *= c.DecayShare(last)
	c.EpsilonStart, c.EpsilonEnd, c.EpsilonEpisodes = epsilon, epsilon, 0
	c.FinalRateShare, c.DecaySpan = 1, 0
	return c
}

// FineTuning gives settings that keep the skill of a model whose own are unknown, apart from its Targets.
func FineTuning() Config {
	c := Default()
	c.BufferSize = c.Episodes * c.EpisodeSteps
	c.LearningRate = 3e-6
	c.UpdatePeriodSteps, c.TargetPeriodSteps = 16, 256
	c.AverageCopies = 200
	c.EpsilonStart, c.EpsilonEnd = 0.05, 0.05 // with fewer mistakes to recover from, it forgets how
	c.Patience = 0
	c.MaxGameFrames = 18_000
	c.TestProtocol = "nature"
	return c
}

// BuildOnward is Build for a run that starts from a model. The base stands in for the preset, unless
// the values name one.
func BuildOnward(base Config, values Values) (Config, error) {
	if _, named := values[PresetKey]; named {
		return Build(values)
	}
	c, err := Build(Merge(base.Values(), values))
	if _, given := values["warmup_steps"]; given || err != nil {
		return c, err
	}
	// The buffer starts empty, and a few games' steps are soon learnt by heart.
	const ampleSteps, shortestGameSteps = 50_000, 100
	runSteps := c.Episodes * cmp.Or(c.EpisodeSteps, shortestGameSteps)
	return Build(Merge(c.Values(), Values{"warmup_steps": strconv.Itoa(min(max(c.WarmupSteps, ampleSteps), runSteps/4))}))
}
