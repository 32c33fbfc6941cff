package train

// A late retry plays on from a saved moment of the agent's own play, and later moments are picked more
// often. Few games get that far, and then spend few steps there. Unlike a retry it goes on through
// lost lives, so that the agent also learns to start a life there. It gives no score.

import "github.com/breakout/breakout/env"

// maxLateStarts is for each emulator. It is even, so that every second start can be dropped.
const maxLateStarts = 64

// lateRetries is their part of the state. How far a game has come is counted in rewards, whatever their size.
type lateRetries struct {
	Active      bool // the emulator holds one
	Begun       int
	PlayedSteps int
	Rewards     int  // on the way to where the emulator is
	LifeLost    bool // in the latest late retry

	Starts    [][]byte // saved emulators: the ith, counted from 1, came with reward number i × spacing
	Doublings int      // of the spacing, from 1
}

func (l *lateRetries) spacing() int { return 1 << l.Doublings }

// keep stores the emulator as it is at the latest reward, whose number is a multiple of the spacing.
func (l *lateRetries) keep(saved []byte) {
	if index := l.Rewards/l.spacing() - 1; index < len(l.Starts) {
		l.Starts[index] = saved
		return
	}
	l.Starts = append(l.Starts, saved)
	if len(l.Starts) == maxLateStarts {
		for i := range maxLateStarts / 2 {
			l.Starts[i] = l.Starts[2*i+1]
		}
		l.Starts, l.Doublings = l.Starts[:maxLateStarts/2], l.Doublings+1
	}
}

// wantsStart spares the starts that there are from a retry that has lost a life. Otherwise retries
// from retries would soon leave only starts with one life.
func (l *lateRetries) wantsStart() bool {
	isNew := l.Rewards/l.spacing() > len(l.Starts)
	return l.Rewards%l.spacing() == 0 && (isNew || !l.Active || !l.LifeLost)
}

func (p *player) lateRetryDue() bool {
	return len(p.Late.Starts) > 0 && float64(p.Late.PlayedSteps) < p.config.LateRetryShare*float64(p.Steps)
}

func (p *player) beginLateRetry() error {
	l := &p.Late
	p.seeds.Restart(uint64(p.config.Seed), "late retry", p.inTurn(l.Begun))
	l.Begun++
	l.PlayedSteps++ // so that starts whose games end before their first step cannot be retried for ever
	// With the later of two draws, a start's probability grows in a straight line with its place.
	index := max(p.seeds.IntN(len(l.Starts)), p.seeds.IntN(len(l.Starts)))
	l.Rewards, l.LifeLost = (index+1)*l.spacing(), false
	if err := p.emulator.UnmarshalBinary(l.Starts[index]); err != nil {
		return err
	}
	return p.lateEnv.Reset(p.seeds.Uint64())
}

// noteForLateRetries follows a step. A retry from before a lost life does not know how far it is.
func (p *player) noteForLateRetries(step env.Step) error {
	l := &p.Late
	if p.config.LateRetryShare == 0 || p.Retries.Active {
		return nil
	}
	if l.Active {
		l.PlayedSteps++
		l.LifeLost = l.LifeLost || step.LifeLost
	}
	if step.Reward <= 0 || step.Done() {
		return nil
	}
	if l.Rewards++; !l.wantsStart() {
		return nil
	}
	saved, err := p.emulator.MarshalBinary()
	l.keep(saved)
	return err
}
