package cli

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/agent/pretrained"
	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/nn/backends"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/run/scoring"
	"github.com/breakout/breakout/internal/sys/install"
	"github.com/breakout/breakout/internal/sys/outfile"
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
	choiceFlag(cmd, &p.options.Game, "game", install.Games(), "the game (default: the model's)")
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
	switch {
	case p.policy == "random" && len(args) > 0:
		return o, usagef("--policy random plays without a model: drop it or drop %s", args[0])
	case p.policy == "random":
		return o, nil
	case len(args) == 0:
		o.Model, err = builtinModel(o.Game)
		return o, err
	}
	p.modelPath = args[0]
	if info, err := os.Stat(p.modelPath); err == nil && info.IsDir() {
		if dir, err := rundir.Open(p.modelPath); err == nil && o.ROM == "" {
			o.ROM = dir.OwnROM()
		}
		p.modelPath = filepath.Join(p.modelPath, rundir.ModelFile)
	}
	o.Model, err = agent.LoadModel(p.modelPath)
	return o, err
}

// announce says who plays, where the command line does not.
func (p *playFlags) announce(o scoring.Match) {
	if o.Model != nil && p.modelPath == "" {
		fmt.Fprintln(o.Progress, "The built-in agent plays. For your own, name its run folder or model file.")
	}
}

func builtinModel(game string) (*agent.Model, error) {
	model, err := pretrained.Model()
	if err != nil {
		return nil, fmt.Errorf("the built-in agent is damaged, so build breakout again from an intact clone: %w", err)
	}
	if game != "" && game != model.Game() {
		return nil, usagef("the built-in agent plays %s, not %s: name a run folder or a model file, or pass --policy random", model.Game(), game)
	}
	return model, nil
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
		} else {
			err = outfile.Write(*trace, run)
		}
		if err != nil {
			return err
		}
		return emit(cmd, result, result.String())
	})
	return cmd
}
