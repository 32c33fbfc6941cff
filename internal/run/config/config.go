// Package config holds the settings of a run: their presets, their checks and their file.
package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/backends"
	"github.com/breakout/breakout/internal/sys/settings"
)

// Config fixes everything that a run computes. Threads and paths are not part of it.
type Config struct {
	Game string `key:"game" help:"the game, by ALE's name"`
	agent.Settings
	Whitening float64 `key:"whitening" min:"0" max:"100" help:"the first convolution starts and learns as if its patches were whitened to this scale; 0 leaves them"`

	Episodes        int     `key:"episodes" min:"1" max:"100000" help:"the most episodes to train for"`
	EpisodeSteps    int     `key:"episode_steps" min:"0" max:"1000000000" help:"steps in an episode; 0 makes it one whole game"`
	EpsilonStart    float64 `key:"epsilon_start" above:"0" max:"1" help:"ε in the first episode"`
	EpsilonEnd      float64 `key:"epsilon_end" above:"0" max:"1" help:"ε in the last; it moves by a fixed ratio between"`
	EpsilonEpisodes int     `key:"epsilon_episodes" min:"0" max:"100000" help:"ε reaches its end in this episode; 0 means the last"`
	FinalRateShare  float64 `key:"final_rate_share" min:"0" max:"1" help:"the learning rate falls in a straight line to this share of learning_rate"`
	DecaySpan       float64 `key:"decay_span" min:"0" max:"1" help:"weight_decay falls in a straight line to 0 over this share of the episodes; 0 keeps it"`
	WindowEpisodes  int     `key:"window_episodes" min:"1" max:"10000" help:"episodes in the mean score that the early stop watches"`
	Patience        int     `key:"patience" min:"0" help:"stop after this many episodes with no new best mean; 0 never does"`

	Sticky        float64 `key:"sticky" min:"0" below:"1" help:"probability in training that a frame repeats the action before"`
	NoiseSpread   float64 `key:"noise_spread" min:"0" max:"1" help:"from the first emulator to the last, sticky and epsilon_end run from this share less to this share more"`
	MaxNoopFrames int     `key:"max_noop_frames" min:"0" max:"1000" help:"a training game starts with 1 to this many no-op frames"`
	MaxGameFrames int     `key:"max_game_frames" min:"1" max:"1000000000" help:"a training game is truncated at this frame"`
	Serve         string  `key:"serve" oneof:"auto agent" help:"who presses FIRE to start a life in training"`

	RetryShare  float64 `key:"retry_share" min:"0" below:"1" help:"share of the steps that retry from a saved moment shortly before a lost life"`
	RetryFrames int     `key:"retry_frames" min:"0" help:"a retry is truncated at this frame; 0 means max_game_frames"`

	LateRetryShare  float64 `key:"late_retry_share" min:"0" below:"1" help:"share of the steps that play on from a saved moment late in one of the agent's games"`
	LateRetryFrames int     `key:"late_retry_frames" min:"0" help:"a late retry is truncated at this frame; 0 means max_game_frames"`

	TestProtocol string `key:"test_protocol" help:"protocol of the final test"`
	TestGames    int    `key:"test_games" min:"1" max:"100000" help:"games in the final test"`

	EvalPeriodEpisodes int `key:"eval_period_episodes" min:"0" help:"episodes between evaluations, which keep the best model; 0 makes none"`
	EvalGames          int `key:"eval_games" min:"1" max:"100000" help:"games in each of them, under test_protocol"`

	SnapshotPeriodEpisodes int `key:"snapshot_period_episodes" min:"0" help:"episodes between snapshots, which are model files in the run's snapshots folder; 0 makes none"`
}

// The values of Serve.
const (
	AutoServe  = "auto"
	AgentServe = "agent"
)

// DefaultPreset is used when none is named.
const DefaultPreset = "appendix-f"

var presets = map[string]func(*Config){
	DefaultPreset:      func(*Config) {},
	"appendix-f-games": func(c *Config) { c.EpisodeSteps = 0 },
	"algorithm-1": func(c *Config) {
		c.UpdatePeriodSteps = c.EpisodeSteps
		c.UpdatesPerPeriod = 500
		c.Target = "max"
		c.Loss = "squared"
		c.Optimizer, c.LearningRate = "heavy-ball", 0.45
		// These are fixed linear maps of the feature x(s,a), so the update stays plain heavy ball.
		c.Whitening, c.ActionSharing = 0.25, 0.75
		c.Patience = 0
	},
	"strong": func(c *Config) {
		c.Head, c.HeadLayers, c.HeadWidth = nn.CategoricalHead, 2, 256
		c.Whitening, c.EncoderRateGain = 0.25, 3
		c.BufferSize = 1_000_000
		c.Emulators, c.Shards = 8, 2
		c.BatchSize, c.ChainLength = 64, 4
		c.UpdatePeriodSteps, c.TargetPeriodSteps = 32, 256
		c.ReturnSteps, c.LifePenalty = 2, 2
		c.LearningRate, c.FinalRateShare = 5e-4, 0.1
		c.WeightDecay = 0.25
		c.AverageCopies = 200
		c.Episodes, c.EpisodeSteps = 150, 10_000
		c.EpsilonEnd, c.EpsilonEpisodes, c.Temperature = 0.05, 8, 0.02
		c.Patience = 0
		c.MaxGameFrames, c.Serve = 36_000, AgentServe
		c.RetryShare, c.RetryFrames = 0.5, 240
		c.LateRetryShare, c.LateRetryFrames = 0.15, 1000
		c.TestProtocol = "nature"
		c.EvalPeriodEpisodes, c.EvalGames = 50, 20
	},
}

// Presets lists the presets' names.
func Presets() []string { return slices.Sorted(maps.Keys(presets)) }

// Default is the default preset.
func Default() Config {
	return Config{
		Game: install.DefaultGame, Settings: agent.DefaultSettings(),
		Episodes: 200, EpisodeSteps: 2000, EpsilonStart: 1, EpsilonEnd: 0.01, FinalRateShare: 1, WindowEpisodes: 100, Patience: 20,
		MaxNoopFrames: 30, MaxGameFrames: 108_000, Serve: AutoServe, TestProtocol: "paper", TestGames: 30, EvalGames: 10,
	}
}

// PresetKey names a preset among Values.
const PresetKey = "preset"

// Values are settings as text, by key.
type Values map[string]string

// Merge returns one set of values, in which later layers beat earlier ones.
func Merge(layers ...Values) Values {
	merged := Values{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}

// Build applies values to the preset that they name, and checks the result.
func Build(values Values) (Config, error) {
	c := Default()
	if name, ok := values[PresetKey]; ok {
		name, err := settings.Choose(PresetKey, name, Presets())
		if err != nil {
			return c, err
		}
		presets[name](&c)
	}
	fields := c.Fields()
	given := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if key == PresetKey {
			continue
		}
		field, err := settings.Find(fields, key)
		if err == nil {
			err = field.Set(values[key])
		}
		if err != nil {
			return c, err
		}
		given[field.Key] = true
	}
	// A preset's value gives way to a setting that rules it out.
	if c.PriorityExponent > 0 && !given["chain_length"] {
		c.ChainLength = 1
	}
	if c.EpisodeSteps == 0 && !given["emulators"] {
		c.Emulators = 1
	}
	if c.Head == nn.PaperHead && !given["life_penalty"] {
		c.LifePenalty = 0
	}
	// Whoever turns retries off wants no restarts from saved states.
	if c.RetryShare == 0 && !given["late_retry_share"] {
		c.LateRetryShare = 0
	}
	var err error
	if c.Game, err = install.GameName(c.Game); err != nil {
		return c, err
	}
	return c, c.check()
}

// Fields lists the settings, bound to c.
func (c *Config) Fields() []settings.Field {
	return settings.Fields(c, settings.Choices{"backend": backends.Names, "head": nn.HeadNames(), "test_protocol": eval.Protocols()})
}

// Values gives every setting as text.
func (c Config) Values() Values {
	values := Values{}
	for _, f := range c.Fields() {
		values[f.Key] = f.String()
	}
	return values
}

// serveFrames is the most that a serve adds to its no-ops.
const serveFrames = 4

// RetryNoopFrames is the most no-op frames that start a retry. They make two from one moment differ.
const RetryNoopFrames = 4

func (c Config) check() error {
	if c.MaxGameFrames <= c.MaxNoopFrames+serveFrames {
		return fmt.Errorf("max_game_frames is %d, so a game could end before its first step: make it more than max_noop_frames + %d",
			c.MaxGameFrames, serveFrames)
	}
	const shortest = RetryNoopFrames + serveFrames
	if c.RetryShare > 0 && cmp.Or(c.RetryFrames, c.MaxGameFrames) <= shortest {
		return fmt.Errorf("a retry could end before its first step: make retry_frames more than %d", shortest)
	}
	if c.LateRetryShare > 0 && cmp.Or(c.LateRetryFrames, c.MaxGameFrames) <= shortest {
		return fmt.Errorf("a late retry could end before its first step: make late_retry_frames more than %d", shortest)
	}
	if c.RetryShare+c.LateRetryShare >= 1 {
		return fmt.Errorf("retry_share is %v and late_retry_share is %v, which leaves no steps for games: make them add up to less than 1", c.RetryShare, c.LateRetryShare)
	}
	if most := c.StickyOf(c.Emulators - 1); most >= 1 {
		return fmt.Errorf("noise_spread raises the last emulator's sticky to %.3g, so that it could never act: lower one of the two", most)
	}
	if c.EpisodeSteps == 0 && c.Emulators > 1 {
		return fmt.Errorf("episode_steps 0 makes an episode one whole game, and %d emulators play several at once: set emulators to 1, or give an episode a number of steps", c.Emulators)
	}
	return c.Validate()
}
