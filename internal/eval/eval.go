package eval

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/sys/progress"
)

// Options say what to evaluate and how.
type Options struct {
	Model    *agent.Model // nil plays at random
	Backend  string
	Game     string // may be empty if Model or ROM settles it
	ROM      string // empty for the installed one
	Protocol Protocol
	Threads  int
	Trace    io.Writer // may be nil
	Progress io.Writer
}

// Open starts an emulator for the options, and refuses a model of another game.
func (o Options) Open() (*ale.Emulator, error) {
	game := o.Game
	if o.Model != nil {
		if game != "" && game != o.Model.Game() {
			return nil, fmt.Errorf("the model was trained on %s, not on %s: drop --game or name another model", o.Model.Game(), game)
		}
		game = o.Model.Game()
	}
	emulator, err := ale.OpenFile(o.ROM, game)
	switch {
	case err != nil && o.Model != nil && o.ROM != "":
		return nil, fmt.Errorf("the model is for %s, and %w", game, err)
	case err == nil && o.Model != nil && o.Model.Actions() != len(emulator.Actions()):
		defer emulator.Close()
		return nil, fmt.Errorf("the model has %d actions, and %s has %d: it is for another game", o.Model.Actions(), game, len(emulator.Actions()))
	}
	return emulator, err
}

// Run plays the protocol's games on several threads. The result does not depend on how many.
func Run(ctx context.Context, o Options) (*Result, error) {
	policies := make([]Policy, min(o.Threads, o.Protocol.Games))
	if o.Model != nil {
		greedy, err := o.Model.Policies(len(policies), o.Backend)
		if err != nil {
			return nil, err
		}
		for i := range policies {
			policies[i] = greedy[i]
		}
	}

	t := &tournament{games: make([]*game, o.Protocol.Games), trace: o.Trace, meter: progress.New(o.Progress, 0)}
	defer t.meter.Clear()
	var first *ale.Emulator // for its names, which outlast Close
	group, ctx := errgroup.WithContext(ctx)
	for i, policy := range policies {
		group.Go(func() error {
			emulator, err := o.Open()
			if err != nil {
				return err
			}
			defer emulator.Close()
			if i == 0 {
				first = emulator
			}
			player, err := NewPlayer(emulator, policy, o.Protocol)
			if err != nil {
				return err
			}
			return t.serve(ctx, player)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	result := summarize(t.games, first.Actions(), o.Protocol)
	result.Game, result.ROM, result.Policy = first.Game(), first.MD5(), "model"
	if o.Model == nil {
		result.Policy = "random"
	}
	return result, nil
}

// A tournament hands out games and collects them in order.
type tournament struct {
	next  atomic.Int64
	trace io.Writer
	meter *progress.Meter

	mu            sync.Mutex
	games         []*game
	done, written int
}

type game struct {
	score, steps int
	truncated    bool
	fingerprint  uint64
	chosen       [nn.MaxActions]int
	trace        bytes.Buffer
}

type traceLine struct {
	Game   int       `json:"game"`
	Frame  int       `json:"frame"`
	Action int       `json:"action"`
	Reward int       `json:"reward"`
	Lives  int       `json:"lives"`
	Q      []float32 `json:"q,omitempty"`
}

func (t *tournament) serve(ctx context.Context, player *Player) error {
	for {
		index := int(t.next.Add(1)) - 1
		if index >= len(t.games) {
			return nil
		}
		g, err := play(ctx, player, index, t.trace != nil)
		if err == nil {
			err = t.collect(index, g)
		}
		if err != nil {
			return err
		}
	}
}

func (t *tournament) collect(index int, g *game) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.games[index] = g
	if t.done++; t.meter.Due() {
		t.meter.Show(float64(t.done)/float64(len(t.games)), fmt.Sprintf("game %d/%d", t.done, len(t.games)))
	}
	for ; t.trace != nil && t.written < len(t.games) && t.games[t.written] != nil; t.written++ {
		if _, err := t.games[t.written].trace.WriteTo(t.trace); err != nil {
			return err
		}
		t.games[t.written].trace = bytes.Buffer{}
	}
	return nil
}

func play(ctx context.Context, player *Player, index int, traced bool) (*game, error) {
	if err := player.Start(index); err != nil {
		return nil, err
	}
	g, moves := &game{}, fnv.New64a()
	trace, encoded := json.NewEncoder(&g.trace), make([]byte, 0, 16)
	for player.Env.Playing() {
		move, err := player.Move()
		switch {
		case err != nil:
			return nil, err
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case !nn.Finite(move.Q):
			return nil, errors.New("the model's Q-values are not finite: its training diverged")
		}
		g.truncated = move.Truncated
		if move.Action < 0 {
			continue
		}
		if g.steps++; !move.Serve {
			g.chosen[move.Action]++
		}
		moves.Write(binary.AppendVarint(append(encoded, byte(move.Action)), int64(move.Reward)))
		if traced {
			if err := trace.Encode(traceLine{index, move.Frame, move.Action, move.Reward, move.Lives, move.Q}); err != nil {
				return nil, err
			}
		}
	}
	g.score, g.fingerprint = player.Env.Score(), moves.Sum64()
	return g, nil
}
