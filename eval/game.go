package eval

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"hash/fnv"

	"github.com/breakout/breakout/internal/nn"
)

// game is the record of one whole game.
type game struct {
	score, steps int
	truncated    bool
	fingerprint  uint64 // of its actions and rewards
	chosen       [nn.MaxActions]int
	serves       serveCount
	trace        bytes.Buffer
}

type traceLine struct {
	Game       int       `json:"game"`
	Frame      int       `json:"frame"`
	Action     int       `json:"action"`
	Reward     int       `json:"reward"`
	NoopReward int       `json:"noop_reward,omitempty"`
	Lives      int       `json:"lives"`
	Q          []float32 `json:"q,omitempty"`
}

// reportPeriodSteps is how often a game tells how far it is.
const reportPeriodSteps = 256

func play(ctx context.Context, player *Player, index int, traced bool, advance func(steps int, share float64)) (*game, error) {
	if err := player.Start(index); err != nil {
		return nil, err
	}
	g := &game{}
	trace := json.NewEncoder(&g.trace)
	fingerprint := fnv.New64a()
	encoded := make([]byte, 0, 1+binary.MaxVarintLen64)
	noopReward := 0 // since the last line
	var reportedSteps int
	var reportedShare float64
	for player.Env().Playing() {
		move, err := player.Move()
		switch {
		case err != nil:
			return nil, err
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case !nn.Finite(move.Q):
			return nil, ErrNotFinite
		}
		g.truncated = move.Truncated
		noopReward += move.NoopReward
		pressed := move.Action >= 0
		if pressed {
			g.steps++
			fingerprint.Write(binary.AppendVarint(append(encoded, byte(move.Action)), int64(move.Reward)))
		}
		if move.Source != Serve {
			g.chosen[move.Action]++
		}
		g.serves.watch(move, pressed && isFire(player.actions[move.Action]))
		// A serve that pressed nothing has no line, unless the game ends there with a reward to tell.
		if traced && (pressed || move.Done() && noopReward != 0) {
			if err := trace.Encode(traceLine{index, move.Frame, move.Action, move.Reward, noopReward, move.Lives, move.Q}); err != nil {
				return nil, err
			}
			noopReward = 0
		}
		if g.steps-reportedSteps >= reportPeriodSteps || move.Done() {
			share := max(player.ShareDone(), reportedShare)
			advance(g.steps-reportedSteps, share-reportedShare)
			reportedSteps, reportedShare = g.steps, share
		}
	}
	g.score = player.Env().Score()
	g.fingerprint = fingerprint.Sum64()
	return g, nil
}
