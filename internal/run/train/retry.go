package train

// A retry is play from a saved moment shortly before a life was lost, until the next one is. Games
// reach what the agent finds hard only now and then, and a retry starts there. It gives no score.

import (
	"cmp"
	"slices"

	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/run/config"
)

const (
	// markPeriodSteps is how often the emulator is saved. A retry starts one to two periods before
	// the agent lost control: in many games a life is counted as lost only after a long death scene.
	markPeriodSteps = 16
	// maxMarks outlasts any such scene.
	maxMarks = 16
	// maxStarts is for each emulator.
	maxStarts = 32
)

// retries is their part of the state. The byte slices are saved emulators, oldest first.
type retries struct {
	Active      bool // the emulator holds one
	Begun       int
	PlayedSteps int
	Marks       [][]byte // the latest of the current life
	Starts      [][]byte // from before the latest lost lives
	DeadMarks   int      `json:",omitempty"` // the marks after control was lost, in the latest life that a game lost
}

// asItStands is an emulator that Reset leaves where it is.
type asItStands struct{ *ale.Emulator }

func (asItStands) Reset() error { return nil }

// newRetryEnv plays on from wherever the emulator is, by a game's rules but with a cap of its own, unless that is 0.
func newRetryEnv(emulator *ale.Emulator, rules env.Options, maxFrames int) (*env.Env, error) {
	rules.MaxNoopFrames, rules.MaxFrames = config.RetryNoopFrames, cmp.Or(maxFrames, rules.MaxFrames)
	return env.New(asItStands{emulator}, rules)
}

func (p *player) retryDue() bool {
	return len(p.Retries.Starts) > 0 && float64(p.Retries.PlayedSteps) < p.config.RetryShare*float64(p.Steps)
}

func (p *player) beginRetry() error {
	p.seeds.Restart(uint64(p.config.Seed), "retry", p.inTurn(p.Retries.Begun))
	p.Retries.Begun++
	start := p.Retries.Starts[p.seeds.IntN(len(p.Retries.Starts))]
	if err := p.emulator.UnmarshalBinary(start); err != nil {
		return err
	}
	return p.retryEnv.Reset(p.seeds.Uint64())
}

// noteForRetries follows a step of a game or of a retry.
func (p *player) noteForRetries(step env.Step) error {
	if p.config.RetryShare == 0 {
		return nil
	}
	t := &p.Retries
	if t.Active {
		t.PlayedSteps++
	}
	switch {
	case step.LifeLost:
		return p.keepStart()
	case !step.Done() && p.Steps%markPeriodSteps == 0:
		mark, err := p.emulator.MarshalBinary()
		t.Marks = keepLast(append(t.Marks, mark), maxMarks)
		return err
	}
	return nil
}

// keepStart keeps the earlier of the last two marks at which the agent was in control.
func (p *player) keepStart() error {
	t := &p.Retries
	marks := t.Marks
	if t.Active {
		marks = marks[:max(0, len(marks)-t.DeadMarks)] // finding that a mark is dead takes a whole period
	}
	laterInControl := false
	// A mark from the life's last few steps leaves no time for an action to show.
	if len(marks) == len(t.Marks) && len(marks) > 0 && (p.Steps-1)%markPeriodSteps < markPeriodSteps/4 {
		marks, laterInControl = marks[:len(marks)-1], true
	}
	for i, mark := range slices.Backward(marks) {
		inControl, err := p.control.matters(mark)
		if err != nil {
			return err
		}
		if inControl && laterInControl {
			t.Starts = keepLast(append(t.Starts, mark), maxStarts)
			if !t.Active {
				t.DeadMarks = len(t.Marks) - i - 2
			}
			return nil
		}
		laterInControl = inControl
	}
	return nil
}

func keepLast[T any](all []T, n int) []T { return all[max(0, len(all)-n):] }
