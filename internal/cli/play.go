package cli

import (
	"cmp"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/nn/backends"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/scoring"
	"github.com/breakout/breakout/internal/sys/install"
	"github.com/breakout/breakout/internal/sys/settings"
)

// playFlags are the flags that eval, compare, watch and record share.
type playFlags struct {
	options                scoring.Match
	protocol, policy       string
	seed, maxFrames, games int
	rules                  rules
	variant                ale.Variant
}

// rules each replace one of the protocol's, if their flag is given.
type rules struct {
	Epsilon       float64 `key:"epsilon" min:"0" max:"1" help:"the chance of a random action"`
	Sticky        float64 `key:"sticky" min:"0" below:"1" help:"the chance that a frame repeats the action before"`
	MaxNoopFrames int     `key:"max_noop_frames" min:"0" max:"1000" help:"a game starts with 1 to this many no-op frames; 0 for none"`
	Serve         string  `key:"serve" oneof:"auto agent" help:"who presses FIRE to start a life: auto, agent"`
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
	p := &playFlags{protocol: eval.Protocols()[0], policy: "model", options: scoring.Match{Backend: backends.Fast}}
	cmd.Flags().SortFlags = false
	choiceFlag(cmd, &p.protocol, "protocol", eval.Protocols(), "the rules of play")
	countFlag(cmd, &p.seed, "seed", 0, math.MaxInt, "seed of the games")
	for _, rule := range settings.Fields(&p.rules, nil) {
		cmd.Flags().Var(&ruleFlag{Field: rule}, flagName(rule.Key), rule.Help+" (default: the protocol's)")
		complete(cmd, flagName(rule.Key), rule.Choices)
	}
	countFlag(cmd, &p.maxFrames, "max-frames", 1, 1e9, "cut a game at N emulator frames (default: the protocol's cap)")
	countFlag(cmd, &p.variant.Mode, "mode", 0, math.MaxInt32, "ALE's game mode; 0 is the game's default")
	countFlag(cmd, &p.variant.Difficulty, "difficulty", 0, math.MaxInt32, "ALE's difficulty")
	cmd.Flags().BoolVar(&p.variant.FullActions, "full-actions", false, "play with all 18 actions, for a model that has them")
	gameFlag(cmd, &p.options.Game)
	romFlag(cmd, &p.options.ROM)
	choiceFlag(cmd, &p.options.Backend, "backend", backends.Names, "what computes the network")
	threadsFlag(cmd, &p.options.Threads)
	jsonFlag(cmd)
	return p
}

func (p *playFlags) addPolicyFlag(cmd *cobra.Command) {
	choiceFlag(cmd, &p.policy, "policy", []string{"model", randomName}, "who plays")
}

func (p *playFlags) addGamesFlag(cmd *cobra.Command) {
	countFlag(cmd, &p.games, "games", 1, eval.MaxGames, "games to play (default: the protocol's)")
}

func gameFlag(cmd *cobra.Command, game *string) {
	cmd.Flags().StringVar(game, "game", "", "the game's `NAME` (default: the model's, or else "+install.DefaultGame+")")
	complete(cmd, "game", install.Games())
}

// gameName is ALE's name for the value of --game, if there is one.
func gameName(cmd *cobra.Command, spelt string) (string, error) {
	if spelt == "" {
		return "", nil
	}
	warn(cmd, install.GameNotes(spelt)...)
	game, err := install.GameName(spelt)
	return game, usage(err)
}

func (p *playFlags) buildProtocol(cmd *cobra.Command) (eval.Protocol, error) {
	protocol, err := eval.Named(p.protocol)
	protocol.Seed = p.seed
	protocol.Variant = p.variant
	protocol.Games = cmp.Or(p.games, protocol.Games)
	protocol.MaxFrames = cmp.Or(p.maxFrames, protocol.MaxFrames)
	given := cmd.Flags().Changed
	if given("epsilon") {
		protocol.Epsilon = p.rules.Epsilon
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
	return protocol, usage(err)
}

// A lineup is some agents, and the match that each of them is to play.
type lineup struct {
	agents  []namedAgent
	match   scoring.Match // with no model
	unnamed bool          // the built-in agent plays, since the command line names none
}

// resolve turns the flags and the AGENT arguments into a lineup.
func (p *playFlags) resolve(cmd *cobra.Command, names []string) (l lineup, err error) {
	l.match = p.options
	l.match.Progress = cmd.ErrOrStderr()
	if l.match.Protocol, err = p.buildProtocol(cmd); err != nil {
		return l, err
	}
	if l.match.Game, err = gameName(cmd, l.match.Game); err != nil {
		return l, err
	}
	switch {
	case p.policy == randomName && len(names) > 0:
		return l, usagef("--policy random plays without a model: drop it or drop %s", names[0])
	case p.policy == randomName:
		l.agents = []namedAgent{{name: randomName}}
	case len(names) == 0:
		l.unnamed = true
		l.agents = make([]namedAgent, 1)
		l.agents[0], err = openBuiltin()
	default:
		l.agents, err = agentOpener{l.match.Game, l.match.ROM, l.match.Progress}.openAll(names...)
	}
	if err != nil {
		return l, err
	}
	return l, l.settleGame()
}

// settleGame has all the agents play one game, on one ROM.
func (l *lineup) settleGame() error {
	asked := l.match.Game
	var first *namedAgent
	for i, a := range l.agents {
		switch {
		case a.model == nil:
			continue
		case a.path == "" && asked != "" && asked != a.model.Game():
			return usagef("the built-in agent plays %s, not %s: name a run folder or a model file, or pass --policy random", a.model.Game(), asked)
		case first == nil:
			first = &l.agents[i]
		case a.model.Game() != first.model.Game() || a.model.Actions() != first.model.Actions():
			return usagef("%s plays %s with %d actions, and %s plays %s with %d: name agents of one game and action set",
				first.name, first.model.Game(), first.model.Actions(), a.name, a.model.Game(), a.model.Actions())
		}
		l.match.Game = cmp.Or(l.match.Game, a.model.Game())
		l.match.ROM = cmp.Or(l.match.ROM, a.rom)
	}
	return nil
}

func (l *lineup) matchOf(a namedAgent) scoring.Match {
	match := l.match
	match.Model = a.model
	return match
}

// checkOutput is the function of that name, for the files that the lineup reads.
func (l *lineup) checkOutput(flag, path string) error {
	inputs := []string{l.match.ROM}
	for _, a := range l.agents {
		inputs = append(inputs, a.path)
	}
	return checkOutput(flag, path, inputs...)
}

// announce says who plays, where the command line does not.
func (l *lineup) announce() {
	if l.unnamed {
		fmt.Fprintln(l.match.Progress, "The built-in agent plays. For your own, name its run folder or model file.")
	}
}
