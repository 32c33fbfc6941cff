package config

import (
	"fmt"
	"slices"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/replay"
)

// negativeRewards are the games known to take points away.
var negativeRewards = []string{
	"boxing", "carnival", "double_dunk", "fishing_derby", "ice_hockey", "journey_escape", "pitfall", "pong", "private_eye", "skiing", "surround", "tennis",
}

// CheckRewards refuses to start the paper's head on a game that is known to take points away.
func (c Config) CheckRewards() error {
	if c.Head == nn.PaperHead && slices.Contains(negativeRewards, c.Game) {
		return fmt.Errorf("%s gives negative rewards, and the paper's head has no negative Q-values: use --head linear", c.Game)
	}
	return nil
}

// FitsIn refuses settings that need more than the given memory.
func (c Config) FitsIn(memoryBytes int) error {
	if need := c.MemoryBytes(nn.MaxActions); memoryBytes > 0 && need > memoryBytes {
		return fmt.Errorf("these settings need about %.2f GB of memory, and the machine, its job or `ulimit` leaves %.2f GB: lower buffer_size or batch_size, or raise that limit",
			float64(need)/1e9, float64(memoryBytes)/1e9)
	}
	return nil
}

// MaxCheckpointBytes is more than any checkpoint of these settings holds after its header, whatever
// its frames show.
func (c Config) MaxCheckpointBytes(actions int) int {
	return c.MemoryBytes(actions) + (c.BufferSize+c.Emulators*(replay.Slots(1, c.UpdatePeriodSteps)+replay.ExtraSlots))*replay.MaxSavedSlotBytes
}

// ReplayRoom is how many bytes of a machine's memory are left for the replay buffer.
func (c Config) ReplayRoom(memoryBytes, actions int) int {
	return memoryBytes - c.MemoryBytes(actions) + c.BufferSize*replay.StepBytes
}

// DiskBytes estimates what a run's folder takes at its peak, when a new checkpoint stands beside the
// last, and once it has finished.
func (c Config) DiskBytes(actions int) (peak, finished int) {
	const (
		logBytesPerEpisode = 36 << 10 // a sketch of the weights, Q-values, and rows
		smallBytes         = 1 << 20  // the checkpoints' headers, and the report
	)
	model := 4 * nn.Shape{Head: c.Head, Actions: actions, Layers: c.HeadLayers, Width: c.HeadWidth}.Size()
	networks := int(nn.Average) * model
	if c.AverageCopies > 0 {
		networks += model
	}
	finished = smallBytes + networks + model + c.Episodes*logBytesPerEpisode
	if c.EvalPeriodEpisodes > 0 {
		finished += model
		networks += model // the one that is being evaluated
	}
	if c.SnapshotPeriodEpisodes > 0 {
		finished += c.Episodes / c.SnapshotPeriodEpisodes * model
	}
	steps := c.BufferSize
	if c.EpisodeSteps > 0 {
		steps = min(steps, c.Episodes*c.EpisodeSteps)
	}
	return finished + networks + 2*steps*replay.StepBytes, finished
}
