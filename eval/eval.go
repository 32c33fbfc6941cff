// Package eval scores any policy over whole games, under a stated protocol.
//
// Run plays a protocol's games and sums them up. A Player plays the same games one move at a time.
package eval

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/sys/machine"
)

// The kinds of error, for errors.Is. Those of packages ale and env pass through.
var (
	// ErrProtocol means that a protocol is unknown, or has a rule that cannot be played.
	ErrProtocol = errors.New("bad protocol")
	// ErrNotFinite means that a policy gave a Q-value that is not a number.
	ErrNotFinite = errors.New("the model's Q-values are not finite: its training diverged")
)

// Options say what to play.
type Options struct {
	Game     string // empty for the ROM's only game, or else Breakout
	ROM      string // a file, folder or zip; empty for the installed one
	Protocol Protocol

	Trace      io.Writer      // if not nil, it gets every move as a line of JSON
	OnProgress func(Progress) // if not nil, it is called now and then, never twice at once
	// If not nil, each policy takes a place in Cores while it plays. Runs that share it keep that many cores busy, and no more.
	Cores chan struct{}
}

// Progress is how far Run has got.
type Progress struct {
	Games, Steps int     // finished games, and the steps of all
	Share        float64 // a rough estimate, from 0 to 1
}

// Run plays the protocol's games. Each of the policies plays on a goroutine of its own, so they must
// be copies of one policy; how many does not change the result. A nil Policy plays at random.
func Run[P Policy](ctx context.Context, o Options, policies ...P) (*Result, error) {
	if err := o.Protocol.Validate(); err != nil {
		return nil, err
	}
	if len(policies) == 0 {
		return nil, errors.New("there is no policy to play: pass one, or a nil Policy for random play")
	}
	t := &tournament{Options: o, games: make([]*game, o.Protocol.Games)}
	group, ctx := errgroup.WithContext(ctx)
	for _, policy := range policies[:min(len(policies), len(t.games))] {
		group.Go(func() error { return t.enter(ctx, policy) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	result := summarize(t.games, t.emulator.Actions(), o.Protocol)
	result.Game = t.emulator.Game()
	result.ROM = t.emulator.MD5()
	result.Version = machine.Version()
	result.HumanNormalised = humanNormalised(result)
	result.Warnings = append(result.Warnings, install.ROMWarnings(result.ROM)...)
	result.Policy = "random"
	if Policy(policies[0]) != nil {
		result.Policy = "model"
	}
	mustServe := !o.Protocol.AutoServe && o.Protocol.Epsilon < 1 && slices.Contains(t.emulator.Actions(), "FIRE")
	if warning := serveWarning(t.games); warning != "" && mustServe && Policy(policies[0]) != nil {
		result.Warnings = append(result.Warnings, warning)
	}
	return result, nil
}

// A tournament hands out games and collects them in order.
type tournament struct {
	Options
	handedOut atomic.Int64

	mu       sync.Mutex
	emulator *ale.Emulator // any one, for its names, which outlast Close
	games    []*game
	traced   int
	progress Progress
}

// enter has a policy play games on an emulator of its own, until none is left.
func (t *tournament) enter(ctx context.Context, policy Policy) error {
	if t.Cores != nil {
		select {
		case t.Cores <- struct{}{}:
			defer func() { <-t.Cores }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if int(t.handedOut.Load()) >= len(t.games) {
		return nil
	}
	emulator, err := ale.Open(t.Game, ale.WithROM(t.ROM), ale.WithVariant(t.Protocol.Variant))
	if err != nil {
		return err
	}
	defer emulator.Close()
	t.mu.Lock()
	t.emulator = emulator
	t.mu.Unlock()

	player, err := NewPlayer(emulator, policy, t.Protocol)
	if err != nil {
		return err
	}
	for {
		index := int(t.handedOut.Add(1)) - 1
		if index >= len(t.games) {
			return nil
		}
		g, err := play(ctx, player, index, t.Trace != nil, t.advance)
		if err != nil {
			return err
		}
		if err := t.collect(index, g); err != nil {
			return err
		}
	}
}

// advance notes some more steps, and the share of their game that they were.
func (t *tournament) advance(steps int, share float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.progress.Steps += steps
	t.progress.Share += share / float64(len(t.games))
	if t.OnProgress != nil {
		t.OnProgress(t.progress)
	}
}

func (t *tournament) collect(index int, g *game) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.games[index] = g
	t.progress.Games++
	for t.Trace != nil && t.traced < len(t.games) && t.games[t.traced] != nil {
		if _, err := t.games[t.traced].trace.WriteTo(t.Trace); err != nil {
			return err
		}
		t.games[t.traced].trace = bytes.Buffer{}
		t.traced++
	}
	return nil
}
