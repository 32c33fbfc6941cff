// Package eval plays whole games under a stated protocol and sums them up.
package eval

import (
	"fmt"
	"slices"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/sys/settings"
)

// Protocol is everything about how games are played that affects their scores.
type Protocol struct {
	Name           string  `json:"name"`
	Epsilon        float64 `json:"epsilon"`
	Sticky         float64 `json:"sticky"`
	MaxNoopFrames  int     `json:"max_noop_frames"`
	NoopEveryServe bool    `json:"noop_every_serve"`
	MaxFrames      int     `json:"max_frames"`
	FrameSkip      int     `json:"frame_skip"`
	AutoServe      bool    `json:"auto_serve"`
	Games          int     `json:"games"`
	Seed           int     `json:"seed"`
}

// Protocols names the protocols, the default first.
var Protocols = []string{"paper", "nature", "sticky"}

var protocols = []Protocol{
	// No-ops at the start alone give only four different serves, so greedy games would repeat.
	{MaxNoopFrames: 30, NoopEveryServe: true, MaxFrames: 108_000, Games: 30},
	{Epsilon: 0.05, MaxNoopFrames: 30, MaxFrames: 18_000, Games: 30},
	{Epsilon: 0.001, Sticky: 0.25, MaxFrames: 108_000, Games: 100},
}

// Named returns a protocol with seed 0.
func Named(name string) (Protocol, error) {
	name, err := settings.Choose("protocol", name, Protocols)
	if err != nil {
		return Protocol{}, err
	}
	p := protocols[slices.Index(Protocols, name)]
	p.Name, p.FrameSkip, p.AutoServe = name, env.FramesPerStep, true
	return p, nil
}

func (p Protocol) String() string {
	noops := "no no-ops"
	if p.MaxNoopFrames > 0 {
		noops = fmt.Sprintf("1–%d no-op frames at the start", p.MaxNoopFrames)
	}
	if p.NoopEveryServe {
		noops = fmt.Sprintf("1–%d no-op frames before every serve", p.MaxNoopFrames)
	}
	return fmt.Sprintf("%s (ε %g, sticky %g, %s, automatic serve, cap %d frames, seed %d)", p.Name, p.Epsilon, p.Sticky, noops, p.MaxFrames, p.Seed)
}
