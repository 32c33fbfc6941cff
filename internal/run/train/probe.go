package train

import (
	"sync"

	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/eval"
)

// probeStates is how many fixed states there are. Tests lower it.
var probeStates = 256

// probeGapSteps keeps any two of the states from sharing a frame.
const probeGapSteps = len(env.Observation{})

// probeProtocol is the random play that the fixed states come from. Changing it changes every q_rate, and every run with whitening.
var probeProtocol = eval.Protocol{MaxNoopFrames: 30, AutoServe: true, MaxFrames: 18_000}

// latestProbe spares a sweep from playing the same games again for each run.
var latestProbe struct {
	sync.Mutex
	romMD5 string
	states []env.Observation
}

// fixedStates are those whose Q-values a run records, and by which it whitens. They depend on the ROM alone, and come from an
// emulator of their own, so that measuring changes nothing in the run.
func (r *run) fixedStates() ([]env.Observation, error) {
	latestProbe.Lock()
	defer latestProbe.Unlock()
	if latestProbe.romMD5 != r.players[0].emulator.MD5() {
		states, err := playProbe(r.options.ROM, r.config.Game)
		if err != nil {
			return nil, err
		}
		latestProbe.romMD5, latestProbe.states = r.players[0].emulator.MD5(), states
	}
	return latestProbe.states, nil
}

func playProbe(rom, game string) ([]env.Observation, error) {
	emulator, err := ale.Open(game, ale.WithROM(rom))
	if err != nil {
		return nil, err
	}
	defer emulator.Close()
	player, err := eval.NewPlayer(emulator, nil, probeProtocol)
	states := make([]env.Observation, 0, probeStates)
	for games, moves := 0, 1; len(states) < probeStates && err == nil; moves++ {
		if !player.Env().Playing() {
			err = player.Start(games)
			games++
		}
		if err == nil {
			_, err = player.Move()
		}
		if moves%probeGapSteps == 0 {
			states = append(states, *player.Env().Observation())
		}
	}
	return states, err
}
