package cli

import (
	"cmp"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/nn/backends"
	"github.com/breakout/breakout/internal/run/scoring"
	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/sys/install"
)

// playFlags are the flags that eval, watch and record share.
type playFlags struct {
	options          scoring.Match
	protocol, policy string
	seed, maxFrames  int
	modelPath        string // set by resolve; empty for the built-in agent and the random policy
}

func addPlayFlags(cmd *cobra.Command) *playFlags {
	p := &playFlags{protocol: eval.Protocols()[0], policy: "model", options: scoring.Match{Backend: backends.Fast}}
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.Flags().SortFlags = false
	choiceFlag(cmd, &p.protocol, "protocol", eval.Protocols(), "the rules of play")
	countFlag(cmd, &p.seed, "seed", 0, math.MaxInt, "seed of the games")
	choiceFlag(cmd, &p.policy, "policy", []string{"model", "random"}, "who plays")
	countFlag(cmd, &p.maxFrames, "max-frames", 1, 1e9, "cut a game at N emulator frames (default: the protocol's cap)")
	cmd.Flags().StringVar(&p.options.Game, "game", "", "the game's `NAME` (default: the model's)")
	complete(cmd, "game", install.Games())
	romFlag(cmd, &p.options.ROM)
	choiceFlag(cmd, &p.options.Backend, "backend", backends.Names, "what computes the network")
	threadsFlag(cmd, &p.options.Threads)
	jsonFlag(cmd)
	return p
}

// resolve turns the flags and the RUN or MODEL argument into options.
func (p *playFlags) resolve(cmd *cobra.Command, args []string) (o scoring.Match, err error) {
	o = p.options
	o.Progress = cmd.ErrOrStderr()
	if o.Protocol, err = eval.Named(p.protocol); err != nil {
		return o, usage(err)
	}
	o.Protocol.Seed = p.seed
	if p.maxFrames > 0 {
		o.Protocol.MaxFrames = p.maxFrames
	}
	if o.Game != "" {
		warn(cmd, install.GameNotes(o.Game)...)
		if o.Game, err = install.GameName(o.Game); err != nil {
			return o, usage(err)
		}
	}
	var player namedAgent
	switch {
	case p.policy == "random" && len(args) > 0:
		return o, usagef("--policy random plays without a model: drop it or drop %s", args[0])
	case p.policy == "random":
		return o, nil
	case len(args) == 0:
		player, err = openBuiltin()
	default:
		player, err = openAgent(args[0])
	}
	if err != nil {
		return o, err
	}
	if player.path == "" && o.Game != "" && o.Game != player.model.Game() {
		return o, usagef("the built-in agent plays %s, not %s: name a run folder or a model file, or pass --policy random", player.model.Game(), o.Game)
	}
	p.modelPath = player.path
	o.Model = player.model
	o.ROM = cmp.Or(o.ROM, player.rom)
	return o, nil
}

// announce says who plays, where the command line does not.
func (p *playFlags) announce(o scoring.Match) {
	if o.Model != nil && p.modelPath == "" {
		fmt.Fprintln(o.Progress, "The built-in agent plays. For your own, name its run folder or model file.")
	}
}

func evalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval [RUN|MODEL]",
		Short: "Score an agent over whole games, with no display",
		Long:  "Score an agent over whole games, with no display. With no RUN or MODEL, the built-in agent plays.",
		Example: `  breakout eval --protocol nature
  breakout eval runs/first
  breakout eval runs/first/model.safetensors --protocol sticky --json
  breakout eval --policy random --games 100 --trace random.jsonl`,
	}
	play := addPlayFlags(cmd)
	var games int
	countFlag(cmd, &games, "games", 1, eval.MaxGames, "games to play (default: the protocol's)")
	trace := cmd.Flags().String("trace", "", "write every step to `FILE` as JSON Lines")
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		o, err := play.resolve(cmd, args)
		if err != nil {
			return err
		}
		play.announce(o)
		if games > 0 {
			o.Protocol.Games = games
		}
		var result *eval.Result
		run := func(trace io.Writer) (err error) {
			o.Trace = trace
			result, err = o.Run(cmd.Context())
			return err
		}
		if *trace == "" {
			err = run(nil)
		} else if err = checkOutput("--trace", *trace, play.modelPath, o.ROM); err == nil {
			err = folder.WriteFile(*trace, run)
		}
		if err != nil {
			return err
		}
		return emit(cmd, result, result.String())
	})
	return cmd
}
