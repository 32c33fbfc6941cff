package train

import (
	"sync"

	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/eval"
)

const (
	probeStates = 256
	// probeGapSteps keeps any two of the states from sharing a frame.
	probeGapSteps = len(env.Observation{})
)

// probeProtocol is the random play that the fixed states come from. Changing it changes every q_rate.
var probeProtocol = eval.Protocol{MaxNoopFrames: 30, MaxFrames: 18_000}

// latestProbe spares a sweep from playing the same games again for each run.
var latestProbe struct {
	sync.Mutex
	romMD5 string
	states []env.Observation
}

// fixedStates returns the states whose Q-values a run records. They depend on the ROM alone, and
// come from an emulator of their own, so that measuring changes nothing in the run.
func (r *run) fixedStates() ([]env.Observation, error) {
	latestProbe.Lock()
	defer latestProbe.Unlock()
	if latestProbe.romMD5 != r.emulator.MD5() {
		states, err := playFixedStates(r.options.ROM, r.config.Game)
		if err != nil {
			return nil, err
		}
		latestProbe.romMD5 = r.emulator.MD5()
		latestProbe.states = states
	}
	return latestProbe.states, nil
}

func playFixedStates(rom, game string) ([]env.Observation, error) {
	emulator, err := ale.OpenFile(rom, game)
	if err != nil {
		return nil, err
	}
	defer emulator.Close()
	player, err := eval.NewPlayer(emulator, nil, probeProtocol)
	if err != nil {
		return nil, err
	}
	states := make([]env.Observation, 0, probeStates)
	games := 0
	for moves := 1; len(states) < probeStates; moves++ {
		if !player.Env().Playing() {
			if err := player.Start(games); err != nil {
				return nil, err
			}
			games++
		}
		if _, err := player.Move(); err != nil {
			return nil, err
		}
		if moves%probeGapSteps == 0 {
			states = append(states, *player.Env().Observation())
		}
	}
	return states, nil
}
