package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/agent/pretrained"
	"github.com/breakout/breakout/internal/run/rundir"
)

// builtinName names the built-in agent, unless a file or a folder has that name.
const builtinName = "builtin"

// A namedAgent is what an AGENT argument stands for.
type namedAgent struct {
	model *agent.Model
	path  string // of the model's file; empty for the built-in agent
	rom   string // that its run was given; empty for the installed one
}

func openAgent(name string) (a namedAgent, err error) {
	info, err := os.Stat(name)
	if err != nil && name == builtinName {
		return openBuiltin()
	}
	a.path = name
	if err == nil && info.IsDir() {
		a.path = filepath.Join(name, rundir.ModelFile)
		if rundir.IsRun(name) && !exists(a.path) {
			return a, fmt.Errorf("the run has no model at %s: `%s` writes it again from the checkpoint", a.path, rundir.ResumeCommand(name))
		}
		if dir, err := rundir.Open(name); err == nil {
			a.rom = dir.OwnROM()
			dir.Close()
		}
	}
	a.model, err = agent.LoadModel(a.path)
	return a, err
}

func openBuiltin() (namedAgent, error) {
	model, err := pretrained.Model()
	if err != nil {
		return namedAgent{}, fmt.Errorf("the built-in agent is damaged, so build breakout again from an intact clone: %w", err)
	}
	return namedAgent{model: model}, nil
}
