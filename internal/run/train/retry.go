package train

// A retry is play from a saved moment shortly before a life was lost, until the next one is. Games
// reach what the agent finds hard only now and then, and a retry starts there. It gives no score.

import (
	"cmp"

	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/run/config"
)

const (
	// markPeriodSteps is how often the emulator is saved. A retry starts one to two periods before the loss.
	markPeriodSteps = 16
	// maxStarts keeps the saved moments within a checkpoint's header.
	maxStarts = 32
)

// retries is their part of the state. The byte slices are saved emulators, oldest first.
type retries struct {
	Active      bool // the emulator holds a retry, and not a game
	Begun       int
	PlayedSteps int
	Marks       [][]byte // the last two of the current life
	Starts      [][]byte // from before the latest lost lives
}

// asItStands is an emulator that Reset leaves where it is.
type asItStands struct{ *ale.Emulator }

func (asItStands) Reset() error { return nil }

func newRetryEnv(emulator *ale.Emulator, c config.Config) (*env.Env, error) {
	rules := env.Options{Sticky: c.Sticky, MaxNoopFrames: config.RetryNoopFrames, MaxFrames: cmp.Or(c.RetryFrames, c.MaxGameFrames), AgentServes: true}
	return env.New(asItStands{emulator}, rules)
}

func (r *run) retryDue() bool {
	return len(r.Retries.Starts) > 0 && float64(r.Retries.PlayedSteps) < r.config.RetryShare*float64(r.Steps)
}

func (r *run) beginRetry() error {
	r.seeds.Restart(uint64(r.config.Seed), "retry", r.Retries.Begun)
	r.Retries.Begun++
	start := r.Retries.Starts[r.seeds.IntN(len(r.Retries.Starts))]
	if err := r.emulator.UnmarshalBinary(start); err != nil {
		return err
	}
	return r.retryEnv.Reset(r.seeds.Uint64())
}

// noteForRetries follows a step of a game or of a retry.
func (r *run) noteForRetries(step env.Step) error {
	if r.config.RetryShare == 0 {
		return nil
	}
	t := &r.Retries
	if t.Active {
		t.PlayedSteps++
	}
	switch {
	case step.LifeLost && len(t.Marks) == 2:
		t.Starts = keepLast(append(t.Starts, t.Marks[0]), maxStarts)
	case !step.LifeLost && !step.Done() && r.Steps%markPeriodSteps == 0:
		mark, err := r.emulator.MarshalBinary()
		t.Marks = keepLast(append(t.Marks, mark), 2)
		return err
	}
	return nil
}

func keepLast[T any](all []T, n int) []T { return all[max(0, len(all)-n):] }
