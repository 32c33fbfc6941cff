package cli

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/lineup"
)

// configFromInit opens the agent of --init, and gives the settings with which a run goes on from it.
func (f *trainFlags) configFromInit(cmd *cobra.Command, values config.Values) (c config.Config, err error) {
	request := lineup.Request{ROM: f.ROM, Pixels: agent.Pixels(f.pixels)}
	if game, named := values["game"]; named {
		if request.Game, err = install.GameName(game); err != nil {
			return c, usage(err)
		}
	}
	l, err := openLineup(cmd, request, f.init)
	if err != nil {
		return c, err
	}
	if err := l.CheckROM(); err != nil {
		return c, err
	}
	source, err := withWeights(l)
	if err != nil {
		return c, err
	}
	if source.FrameSkip != env.FramesPerStep {
		return c, usagef("%s learnt with a frame skip of %d, and training has %d, so it would lose its skill. If that number is wrong, make a copy with `breakout export --frame-skip %[3]d`, and start from that",
			source.Name, source.FrameSkip, env.FramesPerStep)
	}
	warn(cmd, source.Warnings...)
	f.Init, f.InitAssumptions = source.Weights(), source.Assumptions
	f.ROM = cmp.Or(f.ROM, source.ROM)

	head, layers, width := source.Weights().Head()
	fixed := config.Values{"game": source.Weights().Game(), "head": head, "head_layers": strconv.Itoa(layers), "head_width": strconv.Itoa(width)}
	if _, named := values[config.PresetKey]; !named && source.Run == nil {
		values = config.Merge(source.Weights().Targets(), values)
	}
	if c, err = config.BuildOnward(onwardConfig(source), config.Merge(fixed, values)); err != nil {
		return c, usage(err)
	}
	for key, value := range c.Values() {
		if own, ok := fixed[key]; ok && value != own {
			return c, usage(fmt.Errorf("%s is set to %s, and the model of --init has %s: drop that setting", key, value, own))
		}
	}
	return c, nil
}

func onwardConfig(source lineup.Agent) config.Config {
	switch run := source.Run; {
	case run != nil && run.Stage != nil:
		return run.Config.Onward(run.Stage.Episodes)
	case run != nil:
		return run.Config.Onward(run.Config.Episodes)
	}
	c := config.FineTuning()
	if source.Path == "" {
		c.Serve = config.AgentServe // the built-in agent would forget how to
	}
	return c
}
