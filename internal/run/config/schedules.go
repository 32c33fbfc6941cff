package config

// This file has the values that change within a run: from episode to episode, or from emulator to emulator.

import (
	"cmp"
	"math"
)

// ShareDone is how much of the way to the episode cap a run has come.
func (c Config) ShareDone(steps, episodes int) float64 {
	if c.EpisodeSteps > 0 {
		return float64(steps) / float64(c.Episodes*c.EpisodeSteps)
	}
	return float64(episodes) / float64(c.Episodes)
}

// Epsilon is ε in an episode, counted from 0.
func (c Config) Epsilon(episode int) float64 {
	last := cmp.Or(c.EpsilonEpisodes, c.Episodes) - 1
	switch {
	case episode <= 0:
		return c.EpsilonStart
	case episode >= last:
		return c.EpsilonEnd
	}
	return c.EpsilonStart * math.Pow(c.EpsilonEnd/c.EpsilonStart, float64(episode)/float64(last))
}

// noiseShift is by what share an emulator's noise differs from the settings'.
func (c Config) noiseShift(emulator int) float64 {
	return c.NoiseSpread * float64(2*emulator-(c.Emulators-1)) / float64(max(c.Emulators-1, 1))
}

// StickyOf is one emulator's probability of a sticky action.
func (c Config) StickyOf(emulator int) float64 { return c.Sticky * (1 + c.noiseShift(emulator)) }

// EpsilonOf is one emulator's ε in an episode. Only the part that stays to the end is spread, so all explore at first.
func (c Config) EpsilonOf(emulator, episode int) float64 {
	return c.Epsilon(episode) + c.EpsilonEnd*c.noiseShift(emulator)
}

// DecayShare is the share of the weight decay in an episode, counted from 0.
func (c Config) DecayShare(episode int) float64 {
	if c.DecaySpan == 0 {
		return 1
	}
	return max(0, 1-float64(episode)/(c.DecaySpan*float64(c.Episodes)))
}

// LearningRateShare is the share of the learning rate in an episode, counted from 0.
func (c Config) LearningRateShare(episode int) float64 {
	return 1 - (1-c.FinalRateShare)*float64(episode)/float64(max(c.Episodes-1, 1))
}
