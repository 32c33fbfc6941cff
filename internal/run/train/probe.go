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

// probeProtocol is the random play that the fixed states come from. Changing it changes every q_rate.
var probeProtocol = eval.Protocol{MaxNoopFrames: 30, AutoServe: true, MaxFrames: 18_000}

// A probe is what a little random play shows of a game. It depends on the ROM alone, and comes from
// an emulator of its own, so that measuring changes nothing in a run.
type probe struct {
	romMD5            string
	states            []env.Observation // whose Q-values a run records
	sawNegativeReward bool
}

// latestProbe spares a sweep from playing the same games again for each run.
var latestProbe struct {
	sync.Mutex
	probe
}

// findProbe returns the probe of an emulator's game, whose ROM is at the given path.
func findProbe(of *ale.Emulator, rom string) (_ probe, err error) {
	latestProbe.Lock()
	defer latestProbe.Unlock()
	if latestProbe.romMD5 != of.MD5() {
		latestProbe.probe, err = playProbe(rom, of.Game())
	}
	return latestProbe.probe, err
}

func playProbe(rom, game string) (probe, error) {
	emulator, err := ale.Open(game, ale.WithROM(rom))
	if err != nil {
		return probe{}, err
	}
	defer emulator.Close()
	player, err := eval.NewPlayer(emulator, nil, probeProtocol)
	if err != nil {
		return probe{}, err
	}
	p := probe{romMD5: emulator.MD5(), states: make([]env.Observation, 0, probeStates)}
	games := 0
	for moves := 1; len(p.states) < probeStates; moves++ {
		if !player.Env().Playing() {
			if err := player.Start(games); err != nil {
				return probe{}, err
			}
			games++
		}
		move, err := player.Move()
		if err != nil {
			return probe{}, err
		}
		p.sawNegativeReward = p.sawNegativeReward || move.Reward < 0
		if moves%probeGapSteps == 0 {
			p.states = append(p.states, *player.Env().Observation())
		}
	}
	return p, nil
}
