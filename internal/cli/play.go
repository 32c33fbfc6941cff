package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/agent/pretrained"
	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/nn/backends"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/lineup"
	"github.com/breakout/breakout/internal/run/scoring"
	"github.com/breakout/breakout/internal/sys/settings"
)

const agentHelp = "An AGENT is a run folder, a model file (ours, ONNX, or a DQN from PyTorch), RL Zoo's run folder, builtin or random."

// agentFlags say what a model's file may not.
type agentFlags struct {
	lineup.Request
	pixels string
}

func addAgentFlags(cmd *cobra.Command) *agentFlags {
	f := &agentFlags{}
	cmd.Flags().StringVar(&f.Game, "game", "", "the game's `NAME` (default: what the model or its name tells, or else "+install.DefaultGame+")")
	complete(cmd, "game", install.Games())
	countFlag(cmd, &f.FrameSkip, "frame-skip", 1, eval.MaxFrameSkip, "the frames in a step, for a model whose file cannot tell (default: what its name tells, or else 4)")
	pixelsFlag(cmd, &f.pixels)
	romFlag(cmd, &f.ROM)
	return f
}

func pixelsFlag(cmd *cobra.Command, pixels *string) {
	choiceFlag(cmd, pixels, "pixels", []string{string(agent.UnitPixels), string(agent.BytePixels)}, "the scale of a network's input, for a file that cannot tell")
}

// open finds the agents. With no name, it is the built-in one.
func (f *agentFlags) open(cmd *cobra.Command, names []string) (l *lineup.Lineup, err error) {
	request := f.Request
	request.Pixels = agent.Pixels(f.pixels)
	if request.Game != "" {
		warn(cmd, install.GameNotes(request.Game)...)
		if request.Game, err = install.GameName(request.Game); err != nil {
			return nil, usage(err)
		}
	}
	if len(names) == 0 {
		names = []string{lineup.Unnamed}
	}
	return openLineup(cmd, request, names...)
}

func openLineup(cmd *cobra.Command, request lineup.Request, names ...string) (*lineup.Lineup, error) {
	request.Progress = cmd.ErrOrStderr()
	l, err := lineup.Open(cmd.Context(), request, names...)
	if errors.Is(err, lineup.ErrMismatch) {
		err = usage(err)
	}
	return l, err
}

// withWeights is the agent of a command that cannot do with random play.
func withWeights(l *lineup.Lineup) (lineup.Agent, error) {
	switch a := l.Agents[0]; {
	case a.IsRandom():
		return a, usagef("random play has no weights: name a run folder, a model file or %s", lineup.Builtin)
	case a.Weights() == nil:
		return a, usagef("%s is an ONNX file, which can be played and no more: name the model that it was made from", a.Name)
	default:
		return a, nil
	}
}

// playFlags are the flags that eval, compare, watch and record share.
type playFlags struct {
	*agentFlags
	protocol, backend               string
	seed, maxFrames, games, threads int
	rules                           rules
	variant                         ale.Variant
	showcase                        bool // with no agent and no protocol, the built-in one plays at its best
}

// rules each replace one of the protocol's, if their flag is given.
type rules struct {
	Epsilon              float64 `key:"epsilon" min:"0" max:"1" help:"the probability of a random action"`
	Temperature          float64 `key:"temperature" min:"0" max:"1000000" help:"draw each action from softmax(Q / temperature); 0 takes the best"`
	TemperatureRiseSteps int     `key:"temperature_rise_steps" min:"0" help:"the temperature grows by its first value for every N steps since a reward or a lost life"`
	Sticky               float64 `key:"sticky" min:"0" below:"1" help:"the probability that a frame repeats the action before"`
	MaxNoopFrames        int     `key:"max_noop_frames" min:"0" max:"1000" help:"a game starts with 1 to this many no-op frames; 0 for none"`
	Serve                string  `key:"serve" oneof:"auto agent" help:"who presses FIRE to start a life: auto, agent"`
}

// ruleFlag is a flag whose default is another's to give.
type ruleFlag struct {
	settings.Field
	given bool
}

func (f *ruleFlag) Set(text string) error {
	f.given = true
	return f.Field.Set(text)
}

func (f *ruleFlag) String() string {
	if !f.given {
		return ""
	}
	return f.Field.String()
}

func (f *ruleFlag) Type() string { return (&setting{isName: f.IsText()}).Type() }

func addPlayFlags(cmd *cobra.Command) *playFlags {
	p := &playFlags{backend: backends.Fast}
	cmd.Flags().SortFlags = false
	choiceFlag(cmd, &p.protocol, "protocol", eval.Protocols(), "the rules of play (default: a run's test_protocol, or else "+lineup.DefaultProtocol+")")
	countFlag(cmd, &p.seed, "seed", 0, math.MaxInt, "seed of the games")
	for _, rule := range settings.Fields(&p.rules, nil) {
		cmd.Flags().Var(&ruleFlag{Field: rule}, flagName(rule.Key), rule.Help+" (default: the protocol's)")
		complete(cmd, flagName(rule.Key), rule.Choices)
	}
	countFlag(cmd, &p.maxFrames, "max-frames", 1, 1e9, "cut a game at N emulator frames (default: the protocol's cap)")
	countFlag(cmd, &p.variant.Mode, "mode", 0, math.MaxInt32, "ALE's game mode; 0 is the game's default")
	countFlag(cmd, &p.variant.Difficulty, "difficulty", 0, math.MaxInt32, "ALE's difficulty")
	cmd.Flags().BoolVar(&p.variant.FullActions, "full-actions", false, "play with all 18 actions, for a model that has them")
	p.agentFlags = addAgentFlags(cmd)
	choiceFlag(cmd, &p.backend, "backend", backends.Names, "what computes the network")
	threadsFlag(cmd, &p.threads)
	jsonFlag(cmd)
	return p
}

func (p *playFlags) addGamesFlag(cmd *cobra.Command) {
	countFlag(cmd, &p.games, "games", 1, eval.MaxGames, "games to play (default: the protocol's)")
}

// resolve turns the flags and the AGENT arguments into agents, and the match that each is to play.
func (p *playFlags) resolve(cmd *cobra.Command, names []string) (*lineup.Lineup, scoring.Match, error) {
	match := scoring.Match{Backend: p.backend, Threads: p.threads, Progress: cmd.ErrOrStderr()}
	l, err := p.open(cmd, names)
	if err != nil {
		return nil, match, err
	}
	match.Protocol, _ = eval.Named(cmp.Or(p.protocol, l.Protocol())) // the flag and the run have been checked
	if p.showcase && len(names) == 0 && p.protocol == "" {
		match.Protocol, _ = eval.Named("dqn-zoo") // it exists
		match.Protocol.Temperature, match.Protocol.TemperatureRiseSteps = pretrained.Temperature, pretrained.TemperatureRiseSteps
	}
	p.changeRules(&match.Protocol, cmd.Flags().Changed)
	if err := match.Protocol.Validate(); err != nil {
		return nil, match, usage(err)
	}
	return l, match, l.CheckROM()
}

func (p *playFlags) changeRules(protocol *eval.Protocol, given func(flag string) bool) {
	protocol.Seed = p.seed
	protocol.Variant = p.variant
	protocol.Games = cmp.Or(p.games, protocol.Games)
	protocol.MaxFrames = cmp.Or(p.maxFrames, protocol.MaxFrames)
	if given("epsilon") {
		protocol.Epsilon = p.rules.Epsilon
	}
	if given("temperature") {
		protocol.Temperature = p.rules.Temperature
	}
	if given("temperature-rise-steps") || protocol.Temperature == 0 {
		protocol.TemperatureRiseSteps = p.rules.TemperatureRiseSteps
	}
	if given("sticky") {
		protocol.Sticky = p.rules.Sticky
	}
	if given("max-noop-frames") {
		protocol.MaxNoopFrames = p.rules.MaxNoopFrames
	}
	if given("serve") {
		protocol.AutoServe = p.rules.Serve == config.AutoServe
	}
}

// announce says who plays, where the command line does not.
func announce(cmd *cobra.Command, names []string) {
	if len(names) == 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), "The built-in agent plays. For your own, name its run folder or model file.")
	}
}
