// Package lineup turns the names that a user gives into agents that are ready to play: each with its
// model, its game, its ROM and its frame skip, and with all that had to be assumed about it.
package lineup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/run/scoring"
	"github.com/breakout/breakout/internal/sys/errkind"
)

// ErrMismatch is the kind of error for agents and flags that do not go together.
var ErrMismatch = errors.New("the agents do not go together")

func mismatch(format string, args ...any) error { return errkind.Errorf(ErrMismatch, format, args...) }

// Request is what the user has said, apart from the names. Any of it may be left out.
type Request struct {
	Game, ROM string
	FrameSkip int
	Pixels    agent.Pixels
	Progress  io.Writer // for what has to be fetched

	// Many allows agents of several games, and any number of them: none is held in memory.
	Many bool
}

// A Lineup is agents that are to play under one protocol.
type Lineup struct {
	Agents []Agent
	Games  []string // that they play; none if all play at random, and no game was asked for
	asked  Request
}

// Open finds the agents, and what games they play.
func Open(ctx context.Context, r Request, names ...string) (*Lineup, error) {
	l := &Lineup{Agents: make([]Agent, len(names)), asked: r}
	var told []string // the games of the agents that tell their own
	for i, name := range names {
		a := &l.Agents[i]
		a.asked = r
		if err := cmp.Or(a.open(name), ctx.Err()); err != nil {
			return nil, err
		}
		if game := a.toldGame(); game != "" && !slices.Contains(told, game) && (r.Many || len(told) == 0) {
			told = append(told, game)
		}
	}
	for i := range l.Agents {
		if a := &l.Agents[i]; a.foreign {
			if err := a.importModel(ctx, told, l.romOf); err != nil {
				return nil, err
			}
		}
	}
	l.settleFrameSkips()
	return l, l.settleGames()
}

// romOf is the user's ROM, or else that of the game's first run.
func (l *Lineup) romOf(game string) string {
	rom := l.asked.ROM
	for _, a := range l.Agents {
		if a.Run != nil && a.Game == game {
			rom = cmp.Or(rom, a.Run.rom)
		}
	}
	return rom
}

func (l *Lineup) settleGames() error {
	if l.asked.Game != "" {
		l.Games = []string{l.asked.Game}
	}
	first := map[string]Agent{} // by game, where there may be several
	for _, a := range l.Agents {
		key := map[bool]string{true: a.Game}[l.asked.Many]
		other, seen := first[key]
		switch {
		case a.IsRandom():
		case a.Path == "" && l.asked.Game != "" && l.asked.Game != a.Game:
			return mismatch("the built-in agent plays %s, not %s: name a run folder, a model file or %s", a.Game, l.asked.Game, Random)
		case l.asked.Game != "" && l.asked.Game != a.Game:
			return mismatch("%s was trained on %s, not on %s: drop --game or name another model", a.Name, a.Game, l.asked.Game)
		case !seen:
			first[key] = a
			l.Games = slices.Compact(append(l.Games, a.Game))
		case a.Game != other.Game || a.actions != other.actions:
			return mismatch("%s plays %s with %d actions, and %s plays %s with %d: name agents of one game and action set",
				other.Name, other.Game, other.actions, a.Name, a.Game, a.actions)
		}
	}
	// Random play is there to be compared with, so it plays every game.
	for i := range l.Agents {
		if l.Agents[i].IsRandom() && len(l.Games) > 0 {
			l.Agents[i].Game = l.Games[0]
			for _, game := range l.Games[1:] {
				l.Agents = append(l.Agents, l.Agents[i])
				l.Agents[len(l.Agents)-1].Game = game
			}
		}
	}
	roms := map[string]string{"": l.asked.ROM}
	for _, game := range l.Games {
		roms[game] = l.romOf(game)
	}
	for i := range l.Agents {
		l.Agents[i].ROM = roms[l.Agents[i].Game]
	}
	return nil
}

// settleFrameSkips has each agent play at the speed that it learnt at. The user's frame skip is for
// the files that cannot tell theirs or, if there are none, for all.
func (l *Lineup) settleFrameSkips() {
	forAll := !slices.ContainsFunc(l.Agents, Agent.needsFrameSkip)
	for i := range l.Agents {
		a := &l.Agents[i]
		switch {
		case l.asked.FrameSkip > 0 && (forAll || a.needsFrameSkip()):
			a.FrameSkip = l.asked.FrameSkip
			a.setFrameSkip()
		case a.IsRandom():
			a.FrameSkip = env.FramesPerStep
		case !a.needsFrameSkip():
			a.FrameSkip = a.ownFrameSkip
		default:
			a.inferFrameSkip()
		}
	}
}

// DefaultProtocol is for agents that come with none of their own.
const DefaultProtocol = "nature"

// Protocol names the protocol that suits every model: a run's own is its test_protocol.
func (l *Lineup) Protocol() string {
	var own []string
	for _, a := range l.Agents {
		switch {
		case a.Run != nil:
			own = append(own, a.Run.Config.TestProtocol)
		case !a.IsRandom():
			own = append(own, DefaultProtocol)
		}
	}
	if own = slices.Compact(own); len(own) != 1 {
		return DefaultProtocol
	}
	return own[0]
}

// CheckROM keeps a run from being played on another release of its game, unless the user named that one.
func (l *Lineup) CheckROM() error {
	found := map[string]install.ROM{} // by game
	find := func(a Agent) (_ install.ROM, err error) {
		if found[a.Game].MD5 == "" {
			found[a.Game], err = install.FindROM(a.ROM, a.Game)
		}
		return found[a.Game], err
	}
	for i, a := range l.Agents {
		if a.Run == nil {
			continue
		}
		rom, err := find(a)
		switch {
		case err != nil || rom.MD5 == a.Run.romMD5: // opening the emulator explains an error
		case l.asked.ROM == "":
			return fmt.Errorf("%s was trained on the ROM with MD5 %s, and would play the one with %s: name with --rom the one that you mean", a.Name, a.Run.romMD5, rom.MD5)
		default:
			l.Agents[i].Warnings = append(l.Agents[i].Warnings, fmt.Sprintf("it was trained on another release of %s, with MD5 %s", a.Game, a.Run.romMD5))
		}
	}
	return nil
}

// Join puts the agent into a match.
func (a Agent) Join(match scoring.Match) scoring.Match {
	match.Model, match.Game, match.ROM = a.Model, cmp.Or(a.Game, match.Game), cmp.Or(a.ROM, match.ROM)
	match.Protocol.FrameSkip = cmp.Or(a.FrameSkip, match.Protocol.FrameSkip)
	return match
}

// Annotate adds what is known and assumed about the agent to a result of its model.
func (a Agent) Annotate(result eval.Result) *eval.Result {
	result.Assumptions, result.ModelSteps = a.Assumptions, a.Steps()
	for _, warning := range a.Warnings {
		if !slices.Contains(result.Warnings, warning) {
			result.Warnings = append(slices.Clip(result.Warnings), warning)
		}
	}
	return &result
}
