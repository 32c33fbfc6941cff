package agent

import (
	"errors"
	"fmt"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/nn/backends"
	"github.com/breakout/breakout/internal/replay"
	"github.com/breakout/breakout/internal/sys/errkind"
	"github.com/breakout/breakout/internal/sys/settings"
)

// Settings fix what an agent computes. Start from DefaultSettings.
type Settings struct {
	Seed    int    `key:"seed" min:"0" help:"seed of every random choice"`
	Backend string `key:"backend" help:"what computes the network"`

	Emulators int `key:"emulators" min:"1" max:"256" help:"games that are played side by side, and take the steps in turn; each can keep a core busy"`
	Shards    int `key:"shards" min:"1" max:"256" help:"parts that a batch is cut into, so that as many cores can share an update"`

	Head          string  `key:"head" help:"what the network's last layers compute"`
	HeadLayers    int     `key:"head_layers" min:"1" max:"8" help:"ReLU layers in the head, the paper's L"`
	HeadWidth     int     `key:"head_width" min:"1" max:"1024" help:"units in each of them, the paper's K"`
	MotionGain    float64 `key:"motion_gain" min:"1" max:"100" help:"the initial weights answer this many times as strongly to what moves"`
	ActionSharing float64 `key:"action_sharing" min:"0" below:"1" help:"in the paper's head, this share of an action's one-hot code is spread evenly over all the actions, so that they learn from each other"`

	BufferSize  int     `key:"buffer_size" min:"2" max:"100000000" help:"steps kept for replay, the paper's N"`
	BatchSize   int     `key:"batch_size" min:"1" max:"1024" help:"steps in one update"`
	ChainLength int     `key:"chain_length" min:"1" max:"1024" help:"a batch is drawn in chains this long, each step where the last one's return ends"`
	Gamma       float64 `key:"gamma" min:"0" max:"1" help:"discount per step"`
	ReturnSteps int     `key:"return_steps" min:"1" max:"100" help:"rewards summed before the target network's value, the n of n-step returns"`
	ActionGap   float64 `key:"action_gap" min:"0" below:"1" help:"advantage learning's α: the target falls by this share of what the action loses to the best"`
	LifePenalty int     `key:"life_penalty" min:"0" max:"25" help:"for learning, a lost life costs this much reward"`
	Target      string  `key:"target" oneof:"double max" help:"Double DQN's target, or the plain maximum"`
	Loss        string  `key:"loss" oneof:"huber squared" help:"loss on the TD error"`

	replay.Sampling

	Temperature          float64 `key:"temperature" min:"0" max:"1000" help:"in training, an action that ε leaves to the agent is drawn from softmax(Q / temperature); 0 takes the best"`
	TemperatureRiseSteps int     `key:"temperature_rise_steps" min:"0" help:"the temperature grows by its own value for every this many steps since a reward or a lost life; 0 keeps it"`

	Optimizer    string  `key:"optimizer" oneof:"adam heavy-ball" help:"how the gradient moves the weights"`
	LearningRate float64 `key:"learning_rate" above:"0" max:"1000" help:"the optimiser's step size"`
	AdamEpsilon  float64 `key:"adam_epsilon" min:"1e-20" max:"1" help:"added to Adam's denominator"`
	Momentum     float64 `key:"momentum" min:"0" below:"1" help:"heavy ball's β"`

	WeightDecay     float64 `key:"weight_decay" min:"0" max:"100" help:"each update shrinks the weights by this many times the learning rate, as in AdamW"`
	EncoderRateGain float64 `key:"front_rate_gain" min:"0" max:"100" help:"the convolutions' learning rate is this many times learning_rate; up to 1 changes nothing"`
	MotionRateGain  float64 `key:"motion_rate_gain" min:"0" max:"100" help:"the first convolution learns as if what moves were this many times as bright; up to 1 changes nothing"`

	WarmupSteps       int `key:"warmup_steps" min:"0" help:"steps before learning starts, or buffer_size if that is less"`
	UpdatePeriodSteps int `key:"update_period_steps" min:"1" max:"1000000" help:"steps between rounds of updates"`
	UpdatesPerPeriod  int `key:"updates_per_period" min:"1" max:"100000" help:"updates in a round, the paper's M"`
	TargetPeriodSteps int `key:"target_period_steps" min:"1" help:"steps between syncs of the target network"`
	AverageCopies     int `key:"average_copies" min:"0" max:"1000000" help:"the model is a moving average of the weights over about this many syncs of the target network; 0 makes it the latest"`
}

// The choices that the algorithm asks for by name.
const (
	doubleTarget = "double"
	huberLoss    = "huber"
	heavyBall    = "heavy-ball"
)

// DefaultSettings are those of the appendix-f preset.
func DefaultSettings() Settings {
	return Settings{
		Backend: backends.Fast, Emulators: 1, Shards: 1, Head: nn.PaperHead, HeadLayers: 1, HeadWidth: 128, MotionGain: 1,
		BufferSize: 2000, BatchSize: 32, ChainLength: 1, Gamma: 0.99, ReturnSteps: 1, Target: doubleTarget, Loss: huberLoss,
		Optimizer: "adam", LearningRate: 2.5e-4, AdamEpsilon: 1e-6, Momentum: 0.9, EncoderRateGain: 1, MotionRateGain: 1,
		WarmupSteps: 2000, UpdatePeriodSteps: 4, UpdatesPerPeriod: 1, TargetPeriodSteps: 2000,
	}
}

// Validate names the first setting that is out of range.
func (s Settings) Validate() error { return errkind.Mark(ErrSettings, s.check()) }

func (s Settings) check() error {
	if err := settings.Check(settings.Fields(&s, settings.Choices{"backend": backends.Names, "head": nn.HeadNames()})); err != nil {
		return err
	}
	if s.TargetPeriodSteps%s.UpdatePeriodSteps != 0 {
		return fmt.Errorf("target_period_steps is %d: it must be a multiple of update_period_steps, which is %d",
			s.TargetPeriodSteps, s.UpdatePeriodSteps)
	}
	if s.BufferSize <= s.ReturnSteps {
		return fmt.Errorf("buffer_size is %d: it must be more than return_steps, which is %d", s.BufferSize, s.ReturnSteps)
	}
	if s.storeSize() <= s.ReturnSteps {
		return fmt.Errorf("buffer_size is %d, which leaves each of %d emulators no more than return_steps: raise it, or lower emulators", s.BufferSize, s.Emulators)
	}
	if s.LifePenalty > 0 && s.Head == nn.PaperHead {
		return errors.New("life_penalty needs negative Q-values, and the paper's head has none: use --head linear")
	}
	if s.Temperature == 0 && s.TemperatureRiseSteps > 0 {
		return errors.New("a temperature of 0 cannot rise: set one above 0, such as 0.01, or set temperature_rise_steps to 0")
	}
	if s.PriorityExponent > 0 && s.ChainLength > 1 {
		return fmt.Errorf("priority_exponent draws single steps, and chain_length is %d: set that to 1", s.ChainLength)
	}
	return nil
}

// MemoryBytes estimates the most memory that an agent takes once its buffer is full. A game whose
// screen is very busy can take more: see Agent.ReplayBytes.
func (s Settings) MemoryBytes(actions int) int {
	shape := s.shape(actions)
	if nn.Heads[s.Head] == nil {
		shape.Head = nn.LinearHead // an estimate has no error to give
	}
	const (
		weightCopies  = 9       // the backend's five, and those made while saving and testing
		emulatorBytes = 8 << 20 // with its actor, and the saved states of its retries
	)
	stepBytes := replay.StepBytes + s.Sampling.Kind().StepBytes
	shardBytes := s.cacheRows()*(cacheRowBytes+4*shape.Outputs()) + backends.ShardBytes(s.Backend, shape)
	return s.Emulators*(replay.Slots(s.storeSize(), s.lagSteps())*stepBytes+emulatorBytes) + 4*weightCopies*shape.Size() +
		s.shards()*shardBytes + s.BatchSize*backends.SampleBytes(s.Backend)
}

// UsefulThreads is the most that training can keep busy.
func (s Settings) UsefulThreads() int {
	const threadsPerShard = 3
	return s.Emulators + threadsPerShard*s.shards()
}

// actionGain is the nn.Step's.
func (s Settings) actionGain() float32 {
	if s.ActionSharing == 0 || s.Head != nn.PaperHead {
		return 0
	}
	return float32(1 - s.ActionSharing)
}

// storeSize is each emulator's share of the replay buffer.
func (s Settings) storeSize() int { return (s.BufferSize-1)/max(s.Emulators, 1) + 1 }

func (s Settings) shards() int { return max(1, min(s.Shards, s.BatchSize)) }

// cacheRows is how many states' values a shard keeps: those that it can ask the target network for
// between two syncs, unless that is more than a buffer's worth.
func (s Settings) cacheRows() int {
	states := s.BufferSize + 2*s.lagSteps() + nn.History*s.Emulators
	periods := min(s.TargetPeriodSteps/max(s.UpdatePeriodSteps, 1), states)
	perUpdate := targetStatesPerSample * (s.BatchSize/s.shards() + 1)
	return min(periods*s.UpdatesPerPeriod*perUpdate, 2*states) + perUpdate
}

func (s Settings) shape(actions int) nn.Shape {
	return nn.Shape{Head: s.Head, Actions: actions, Layers: s.HeadLayers, Width: s.HeadWidth}
}

// lagSteps is how long before its update a batch is drawn. A lone update is drawn a period early,
// so that its gradient is computed while the emulator plays.
func (s Settings) lagSteps() int {
	if s.UpdatesPerPeriod == 1 {
		return s.UpdatePeriodSteps
	}
	return 0
}
