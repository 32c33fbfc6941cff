package eval

import (
	"fmt"
	"slices"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/sys/errkind"
	"github.com/breakout/breakout/internal/sys/settings"
)

// Protocol is everything about how games are played that affects their scores. Start from Named.
type Protocol struct {
	Name           string  `json:"name"`
	Epsilon        float64 `json:"epsilon"`          // the chance of a random action
	Sticky         float64 `json:"sticky"`           // the chance that a frame repeats the action before
	MaxNoopFrames  int     `json:"max_noop_frames"`  // a game starts with 1 to this many frames of doing nothing
	NoopEveryServe bool    `json:"noop_every_serve"` // and so does every later life
	MaxFrames      int     `json:"max_frames"`       // a game is truncated at this frame; 0 for never
	FrameSkip      int     `json:"frame_skip"`       // always env.FramesPerStep
	AutoServe      bool    `json:"auto_serve"`       // the program presses FIRE at each life; always true
	Games          int     `json:"games"`
	Seed           int     `json:"seed"`
}

// MaxGames is the most games in one evaluation.
const MaxGames = 100_000

var protocols = []Protocol{
	// No-ops at the start alone give only four different serves, so greedy games would repeat.
	{Name: "paper", MaxNoopFrames: 30, NoopEveryServe: true, MaxFrames: 108_000, Games: 30},
	{Name: "nature", Epsilon: 0.05, MaxNoopFrames: 30, MaxFrames: 18_000, Games: 30},
	{Name: "sticky", Epsilon: 0.001, Sticky: 0.25, MaxFrames: 108_000, Games: 100},
}

// Protocols names the protocols, the default first.
func Protocols() (names []string) {
	for _, p := range protocols {
		names = append(names, p.Name)
	}
	return names
}

// Named returns a protocol with seed 0.
func Named(name string) (Protocol, error) {
	name, err := settings.Choose("protocol", name, Protocols())
	if err != nil {
		return Protocol{}, errkind.Mark(ErrProtocol, err)
	}
	p := protocols[slices.Index(Protocols(), name)]
	p.FrameSkip = env.FramesPerStep
	p.AutoServe = true
	return p, nil
}

// check refuses what a result would state and the games would not do.
func (p Protocol) check() error {
	switch {
	case p.Games < 1 || p.Games > MaxGames:
		return errkind.Errorf(ErrProtocol, "the protocol has %d games: use 1 to %d", p.Games, MaxGames)
	case !(p.Epsilon >= 0 && p.Epsilon <= 1):
		return errkind.Errorf(ErrProtocol, "the protocol's ε is %v: use 0 to 1", p.Epsilon)
	case p.FrameSkip != env.FramesPerStep || !p.AutoServe:
		return errkind.Errorf(ErrProtocol, "the protocol's FrameSkip and AutoServe must stay as Named sets them")
	}
	return nil
}

func (p Protocol) String() string {
	noops := "no no-ops"
	if p.MaxNoopFrames > 0 {
		noops = fmt.Sprintf("1–%d no-op frames at the start", p.MaxNoopFrames)
	}
	if p.MaxNoopFrames > 0 && p.NoopEveryServe {
		noops = fmt.Sprintf("1–%d no-op frames before every serve", p.MaxNoopFrames)
	}
	return fmt.Sprintf("%s (ε %g, sticky %g, %s, automatic serve, cap %d frames, seed %d)", p.Name, p.Epsilon, p.Sticky, noops, p.MaxFrames, p.Seed)
}
