package eval

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/sys/errkind"
	"github.com/breakout/breakout/internal/sys/settings"
)

// Protocol is everything about how games are played that affects their scores. Start from Named.
type Protocol struct {
	Name           string  `json:"name"`
	Epsilon        float64 `json:"epsilon"`          // the probability of a random action
	Sticky         float64 `json:"sticky"`           // the probability that a frame repeats the action before
	MaxNoopFrames  int     `json:"max_noop_frames"`  // a game starts with 1 to this many frames of doing nothing
	NoopEveryServe bool    `json:"noop_every_serve"` // and so does every later life
	MaxFrames      int     `json:"max_frames"`       // a game is truncated at this frame; 0 for never
	FrameSkip      int     `json:"frame_skip"`       // the frames that an action lasts
	AutoServe      bool    `json:"auto_serve"`       // the program presses FIRE at each life, and does not leave that to the agent
	Games          int     `json:"games"`
	Seed           int     `json:"seed"`
	ale.Variant

	// Above 0, each action is drawn from softmax(Q / Temperature). No named protocol has one.
	Temperature float64 `json:"temperature"`
	// Above 0, the temperature grows by Temperature for every this many steps since the last reward or lost life.
	TemperatureRiseSteps int `json:"temperature_rise_steps"`
}

// The limits of a Protocol.
const (
	MaxGames     = 100_000
	MaxFrameSkip = 64
)

var protocols = []Protocol{
	// No-ops at the start alone give only four different serves, so greedy games would repeat.
	{Name: "paper", MaxNoopFrames: 30, NoopEveryServe: true, AutoServe: true, MaxFrames: 108_000, Games: 30},
	{Name: "nature", Epsilon: 0.05, MaxNoopFrames: 30, AutoServe: true, MaxFrames: 18_000, Games: 30},
	{Name: "sticky", Epsilon: 0.001, Sticky: 0.25, AutoServe: true, MaxFrames: 108_000, Games: 100},
	// Mnih et al. (2015), "Evaluation procedure".
	{Name: "dqn-2015", Epsilon: 0.05, MaxNoopFrames: 30, MaxFrames: 18_000, Games: 30},
	// Castro et al. (2018), as in Dopamine's dqn.gin.
	{Name: "dopamine", Epsilon: 0.001, Sticky: 0.25, MaxFrames: 108_000, Games: 100},
	// DeepMind's dqn_zoo, as its C51, QR-DQN and IQN are evaluated.
	{Name: "dqn-zoo", Epsilon: 0.001, MaxNoopFrames: 30, MaxFrames: 108_000, Games: 100},
}

// Protocols names the protocols.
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
	return p, nil
}

// Validate refuses what a result would state and the games would not do.
func (p Protocol) Validate() error {
	switch {
	case p.Games < 1 || p.Games > MaxGames:
		return errkind.Errorf(ErrProtocol, "the protocol has %d games: use 1 to %d", p.Games, MaxGames)
	case !(p.Epsilon >= 0 && p.Epsilon <= 1):
		return errkind.Errorf(ErrProtocol, "the protocol's ε is %v: use 0 to 1", p.Epsilon)
	case p.FrameSkip < 1 || p.FrameSkip > MaxFrameSkip:
		return errkind.Errorf(ErrProtocol, "the protocol's frame skip is %d: use 1 to %d", p.FrameSkip, MaxFrameSkip)
	case !(p.Temperature >= 0) || math.IsInf(p.Temperature, 0) || p.TemperatureRiseSteps < 0:
		return errkind.Errorf(ErrProtocol, "the protocol's temperature is %v, rising over %d steps: use numbers from 0 up", p.Temperature, p.TemperatureRiseSteps)
	case p.Temperature == 0 && p.TemperatureRiseSteps > 0:
		return errkind.Errorf(ErrProtocol, "a temperature of 0 cannot rise: set one above 0, such as 0.01")
	}
	return nil
}

// String states every rule, and says which ones are not those of the protocol's name.
func (p Protocol) String() string {
	rules := p.rules()
	stated := slices.DeleteFunc(slices.Clone(rules), func(rule string) bool { return rule == "" })
	text := fmt.Sprintf("%s (%s, seed %d)", p.Name, strings.Join(stated, ", "), p.Seed)
	named, err := Named(p.Name)
	if err != nil {
		return text
	}
	var changed []string
	for i, usual := range named.rules() {
		if rules[i] != usual {
			changed = append(changed, rules[i])
		}
	}
	if len(changed) > 0 {
		text += fmt.Sprintf("; unlike %s: %s", p.Name, strings.Join(changed, ", "))
	}
	return text
}

// rules words each rule in a place of its own. One that goes without saying is empty.
func (p Protocol) rules() []string {
	noops, serve, limit := "no no-ops", "the agent serves", "no cap"
	if p.MaxNoopFrames > 0 {
		noops = fmt.Sprintf("1–%d no-op frames at the start", p.MaxNoopFrames)
	}
	if p.MaxNoopFrames > 0 && p.NoopEveryServe {
		noops = fmt.Sprintf("1–%d no-op frames before every serve", p.MaxNoopFrames)
	}
	if p.AutoServe {
		serve = "automatic serve"
	}
	if p.MaxFrames > 0 {
		limit = fmt.Sprintf("cap %d frames", p.MaxFrames)
	}
	var frameSkip, mode, difficulty, actions string
	if p.FrameSkip != env.FramesPerStep {
		frameSkip = fmt.Sprint("frame skip ", p.FrameSkip)
	}
	if p.Mode != 0 {
		mode = fmt.Sprint("mode ", p.Mode)
	}
	if p.Difficulty != 0 {
		difficulty = fmt.Sprint("difficulty ", p.Difficulty)
	}
	if p.FullActions {
		actions = "the full action set"
	}
	return []string{fmt.Sprint("ε ", p.Epsilon), p.TemperatureRule(), fmt.Sprint("sticky ", p.Sticky), noops, serve, limit, frameSkip, mode, difficulty, actions}
}

// TemperatureRule words the temperature. It is empty if there is none.
func (p Protocol) TemperatureRule() string {
	switch {
	case p.Temperature == 0:
		return ""
	case p.TemperatureRiseSteps == 0:
		return fmt.Sprint("temperature ", p.Temperature)
	}
	return fmt.Sprintf("temperature %v rising by as much every %d steps without a reward", p.Temperature, p.TemperatureRiseSteps)
}
