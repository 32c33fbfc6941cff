// Package lineup turns the names that a user gives into agents that are ready to play: each with its
// model, its game, its ROM and its frame skip, and with all that had to be assumed about it.
package lineup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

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
}

// A Lineup is agents of one game.
type Lineup struct {
	Agents []Agent
	Game   string // empty if all play at random, and none was asked for
	ROM    string // empty for the installed one

	asked Request
}

// Open finds the agents, and what game they play.
func Open(r Request, names ...string) (*Lineup, error) {
	l := &Lineup{Agents: make([]Agent, len(names)), Game: r.Game, ROM: r.ROM, asked: r}
	var known string // the game of the first agent that tells its own
	for i, name := range names {
		a := &l.Agents[i]
		if err := a.open(name); err != nil {
			return nil, err
		}
		known = cmp.Or(known, a.toldGame())
		if a.Run != nil {
			l.ROM = cmp.Or(l.ROM, a.Run.rom)
		}
	}
	for i := range l.Agents {
		if a := &l.Agents[i]; a.foreign {
			if err := a.importModel(r.Game, known, l.ROM); err != nil {
				return nil, err
			}
		}
	}
	l.settleFrameSkips()
	return l, l.settleGame()
}

func (l *Lineup) settleGame() error {
	var first *Agent
	for i, a := range l.Agents {
		switch {
		case a.Model == nil:
			continue
		case a.Path == "" && l.asked.Game != "" && l.asked.Game != a.Model.Game():
			return mismatch("the built-in agent plays %s, not %s: name a run folder, a model file or %s", a.Model.Game(), l.asked.Game, Random)
		case l.asked.Game != "" && l.asked.Game != a.Model.Game():
			return mismatch("%s was trained on %s, not on %s: drop --game or name another model", a.Name, a.Model.Game(), l.asked.Game)
		case first == nil:
			first = &l.Agents[i]
			l.Game = a.Model.Game()
		case a.Model.Game() != first.Model.Game() || a.Model.Actions() != first.Model.Actions():
			return mismatch("%s plays %s with %d actions, and %s plays %s with %d: name agents of one game and action set",
				first.Name, first.Model.Game(), first.Model.Actions(), a.Name, a.Model.Game(), a.Model.Actions())
		}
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
		case a.Model == nil:
			a.FrameSkip = env.FramesPerStep
		case !a.needsFrameSkip():
			a.FrameSkip, _ = a.Model.FrameSkip()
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
		case a.Model != nil:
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
	for i, a := range l.Agents {
		if a.Run == nil {
			continue
		}
		rom, err := install.FindROM(l.ROM, l.Game)
		switch {
		case err != nil || rom.MD5 == a.Run.romMD5: // opening the emulator explains an error
		case l.asked.ROM == "":
			return fmt.Errorf("%s was trained on the ROM with MD5 %s, and would play the one with %s: name with --rom the one that you mean", a.Name, a.Run.romMD5, rom.MD5)
		default:
			l.Agents[i].Warnings = append(l.Agents[i].Warnings, fmt.Sprintf("it was trained on another release of %s, with MD5 %s", l.Game, a.Run.romMD5))
		}
	}
	return nil
}

// Join puts the agent into a match.
func (a Agent) Join(match scoring.Match) scoring.Match {
	match.Model = a.Model
	match.Protocol.FrameSkip = cmp.Or(a.FrameSkip, match.Protocol.FrameSkip)
	return match
}

// Play scores the agent, and adds what is known and assumed about it to the result.
func (a Agent) Play(ctx context.Context, match scoring.Match) (*eval.Result, error) {
	result, err := a.Join(match).Run(ctx)
	if err != nil {
		return nil, err
	}
	result.Assumptions = a.Assumptions
	result.Warnings = append(result.Warnings, a.Warnings...)
	result.ModelSteps = a.Steps()
	return result, nil
}
